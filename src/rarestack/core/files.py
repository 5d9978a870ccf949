"""Writing files so that they appear whole or not at all."""

from __future__ import annotations

import glob
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"[+-]?\d+(?:\.\d+)?"


@contextmanager
def whole(target: Path | str) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, and rename it to `target` on success."""
    target = Path(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        _remove(leftover)  # from a run that was killed
    try:
        yield partial
        if partial.is_dir():
            _remove(target)
        partial.replace(target)
    except OSError as error:
        if error.errno is None or error.filename:
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def write_text(target: Path | str, text: str) -> None:
    with whole(target) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(target: Path | str, content: Any) -> None:
    write_text(target, json.dumps(content, indent=2, allow_nan=False, ensure_ascii=False) + "\n")


def write_csv(target: Path | str, table: pd.DataFrame) -> None:
    write_text(target, without_formulas(table).to_csv(index=False, lineterminator="\n"))


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "string", "category"]):
        text = table[name].astype("str")
        runs = text.str.match(_FORMULA) & ~text.str.fullmatch(_PLAIN_NUMBER)
        safe[name] = text.mask(runs, "'" + text)
    return safe.rename(columns=lambda name: re.sub(_FORMULA, r"'\1", str(name)))
