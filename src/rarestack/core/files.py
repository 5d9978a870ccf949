"""Writing files so that they appear whole or not at all."""

from __future__ import annotations

import glob
import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

if TYPE_CHECKING:
    import pandas as pd

WRITTEN = ".written.json"
DIGITS = 5
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"[+-]?\d+(?:\.\d+)?"


@contextmanager
def whole(target: Path | str) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `target` on success."""
    target = Path(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}-{secrets.token_hex(4)}.partial")
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        writer = leftover.suffixes[-2][1:].partition("-")[0]
        if writer.isdigit() and not _is_running(int(writer)):
            leftover.unlink(missing_ok=True)
    try:
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.errno is None or error.filename:
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(target)) from error
    finally:
        partial.unlink(missing_ok=True)


def _is_running(pid: int) -> bool:
    """A killed process lingers as a zombie until it is reaped, which in a container may be late."""
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Replace what was last written into `folder` this way. Anything else there is left alone."""
    record = folder / WRITTEN
    earlier = json.loads(record.read_text("utf-8")) if record.exists() else {}
    digests = {name: _digest(content) for name, content in files.items()}
    for name in earlier.keys() - files.keys():
        if (folder / name).is_file() and _digest((folder / name).read_bytes()) == earlier[name]:
            (folder / name).unlink()
    for name, digest in digests.items():
        if name.endswith(".docx"):  # which authors edit where it lies
            _set_aside(folder / name, unless={digest, earlier.get(name)})
    write_json(record, digests)
    for name, content in files.items():
        with whole(folder / name) as partial:
            partial.write_bytes(content)


def _set_aside(path: Path, unless: set[str | None]) -> None:
    if path.is_file() and _digest(path.read_bytes()) not in unless:
        names = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
        path.rename(next(name for name in names if not name.exists()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def write_text(target: Path | str, text: str) -> None:
    with whole(target) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(target: Path | str, content: Any) -> None:
    write_text(target, json.dumps(content, indent=2, allow_nan=False, ensure_ascii=False) + "\n")


def write_metrics(target: Path | str, metrics: dict[str, Any]) -> None:
    """Rounded, so that another processor's last digits do not show in `dvc metrics diff`."""
    text = json.dumps(metrics)
    write_json(target, json.loads(text, parse_float=lambda n: float(f"{float(n):.{DIGITS}g}")))


def write_csv(target: Path | str, table: pd.DataFrame) -> None:
    write_text(target, csv_text(table))


def csv_text(table: pd.DataFrame) -> str:
    return without_formulas(table).to_csv(index=False, lineterminator="\n")


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "string", "category"]):
        text = table[name].astype("str")
        runs = text.str.match(_FORMULA) & ~text.str.fullmatch(_PLAIN_NUMBER)
        safe[name] = text.mask(runs, "'" + text)
    return safe.rename(columns=lambda name: re.sub(_FORMULA, r"'\1", str(name)))
