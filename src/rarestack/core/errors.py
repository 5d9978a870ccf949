"""The one error that users are meant to see, and how it reaches them."""

import difflib
import io
import sys
import traceback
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


def broken_library(error: BaseException) -> UserError | None:
    """A refusal that names the library, if `error` came while one was being imported."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    importing = [f.f_globals["__name__"] for f in frames if f.f_code.co_name == "<module>"]
    importing += [error.name or "a library"] if isinstance(error, ImportError) else []
    libraries = [name.partition(".")[0] for name in importing]
    if foreign := [name for name in libraries if name not in ("rarestack", "stages", "__main__")]:
        return UserError(f"The library {foreign[0]} cannot be loaded: {error}. Install it again.")
    return None


@contextmanager
def exit_on_refusal() -> Iterator[None]:
    """End a command with one message and no traceback when the cause is not a bug."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # the console may not be UTF-8
    try:
        yield
    except Exception as error:
        refusal = error if isinstance(error, UserError) else broken_library(error)
        if not refusal and not isinstance(error, OSError):
            raise
        sys.exit(f"error: {refusal or error}")
