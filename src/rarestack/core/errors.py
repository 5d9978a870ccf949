"""The one error that users are meant to see, and how it reaches them."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Bad input or settings. The message names the cause and the remedy."""


def listed(values: Iterable[object], most: int = 12) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from {listed(names, 20)}."


@contextmanager
def exit_on_refusal() -> Iterator[None]:
    """End a command with one message and no traceback when the cause is not a bug."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
