"""Progress bars. The library is silent until a command turns them on."""

import sys
from collections.abc import Iterable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

show_progress = ContextVar("show_progress", default=False)


def tracked(steps: Iterable[T], title: str | None, total: int | None = None) -> Iterable[T]:
    if title is None or not show_progress.get():
        return steps
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(steps, escape(title), total, console=Console(stderr=True))


def announce(wait: str) -> None:
    """Say why nothing will show for a while."""
    if show_progress.get():
        print(wait, file=sys.stderr, flush=True)
