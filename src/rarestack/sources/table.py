"""The one reader of table files, for training and for scoring.

It finds the header and the cells. What the cells mean is left to `rarestack.schema`, so a
text file comes back as text.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.core.errors import UserError, listed
from rarestack.core.limits import check_table_size
from rarestack.settings.sections import Reading
from rarestack.sources import delimited, statistical, workbook
from rarestack.sources.margins import MOST_CLOSING_ROWS, find_margins, without_closing_rows

PARQUET_ROWS = 100_000
PARQUET_SUFFIXES = (".parquet", ".pq")


@dataclass(frozen=True)
class Table:
    """Cells as the file holds them, with what was noticed on the way in."""

    frame: pd.DataFrame
    name: str = "the data"
    # What was left out, in words.
    remarks: list[str] = field(default_factory=list)
    # Semicolons suggest a locale in which 1.200 is a whole number.
    has_semicolons: bool = False
    # Columns whose 0.065 a workbook shows as 6.5%.
    percent_columns: list[str] = field(default_factory=list)
    # For each labelled column, the label of each code.
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    # A DataFrame has been through another reader, which may have lost something.
    is_frame: bool = False

    # What only a source that knows its data can add.
    readable_names: dict[str, str] = field(default_factory=dict)
    # For the methods.
    description: str = ""
    # Columns that are predictors only where the settings list them.
    on_request: list[str] = field(default_factory=list)
    derived_from_outcome: list[str] = field(default_factory=list)
    # For a column of weights, those of its strata and its sampling units.
    designs: dict[str, list[str]] = field(default_factory=dict)

    @property
    def notes(self) -> dict[str, Any]:
        """All but the cells, as JSON values. The name loses its folder, which is one machine's."""
        notes = {key: value for key, value in vars(self).items() if key != "frame"}
        return notes | {"name": Path(self.name).name}


def read_table(path: Path, reading: Reading | None = None) -> Table:
    pieces, rows = [], 0
    if path.suffix.lower() in PARQUET_SUFFIXES and path.is_file() and path.stat().st_size:
        with _parquet_file(path) as file:  # it states its size, and may unpack to far more
            check_table_size(str(path), file.metadata.num_rows, len(file.schema_arrow))
    for piece in read_pieces(path, reading):
        pieces.append(piece.frame)
        rows += len(piece.frame)
        check_table_size(str(path), rows, piece.frame.shape[1])
    if not rows:
        raise UserError(f"{path} has a header but no rows.")
    frame = pd.concat(pieces, ignore_index=True)
    # Joining pieces whose categories differ forgets that the file declared them.
    frame = frame.astype(dict.fromkeys(piece.frame.select_dtypes("category"), "category"))
    return replace(piece, frame=frame)


def read_pieces(path: Path, reading: Reading | None = None) -> Iterator[Table]:
    """The file's rows in order, in at least one piece. CSV and Parquet pieces are bounded."""
    suffix = delimited.inner_suffix(path)
    if not path.is_file():
        raise UserError(f"There is no file at {path}.")
    if path.stat().st_size == 0:
        raise UserError(f"{path} is empty.")
    if suffix not in _READERS:
        raise UserError(f"{path} is not a kind of table that can be read: {listed(_READERS, 20)}.")
    frames = _READERS[suffix](path, reading or Reading())
    frame = next(frames)
    check_table_size(str(path), 0, frame.shape[1])
    if _READERS[suffix] not in (delimited.read, workbook.read):
        yield from (_table(each, str(path), []) for each in chain([frame], frames))
        return
    margins = find_margins(frame, str(path))
    frame = frame.iloc[margins.unit_rows :, margins.columns]
    for following in frames:
        if len(following) <= MOST_CLOSING_ROWS:  # too few to tell which of them close the table
            frame = pd.concat([frame, following.iloc[:, margins.columns]])
        else:
            yield _table(frame, str(path), margins.notes)
            frame = following.iloc[:, margins.columns]
    frame, closing = without_closing_rows(frame)
    yield _table(frame, str(path), [*margins.notes, *closing])


def as_table(frame: pd.DataFrame, name: str = "the data") -> Table:
    return replace(_table(frame, name, []), is_frame=True)


def _table(frame: pd.DataFrame, name: str, remarks: list[str]) -> Table:
    """Tidy the header: trim names, name the nameless, and keep the first of a repeated name."""
    names = pd.Index(
        [tidy_name(column) or f"column_{place}" for place, column in enumerate(frame.columns, 1)]
    )
    found, tidy = frame.attrs, frame.set_axis(names, axis=1).reset_index(drop=True)
    tidy.attrs = {}
    if (repeats := names.duplicated()).any():
        tidy = tidy.loc[:, ~repeats]
        remarks = [*remarks, f"The header repeats {listed(names[repeats])}; the first was kept."]
    return Table(
        tidy,
        name,
        remarks,
        has_semicolons=found.get("separator") == ";",
        percent_columns=[tidy_name(column) for column in found.get("percent_columns", [])],
        value_labels=found.get("value_labels", {}),
    )


def tidy_name(name: object) -> str:
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", str(name))).strip()


def loose_name(name: str) -> str:
    """The same in any case and spacing."""
    return tidy_name(name.replace("_", " ")).casefold()


@contextmanager
def _parquet_file(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from None


def _read_parquet(path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    with _parquet_file(path) as file:
        # pandas stores an unnamed index under such a name; it is no column of the user's.
        names = file.schema_arrow.names
        own = [place for place, name in enumerate(names) if not name.startswith("__index_level_")]
        empty = [] if file.metadata.num_rows else [file.schema_arrow.empty_table()]
        for batch in chain(empty, file.iter_batches(PARQUET_ROWS)):
            yield batch.select(own).to_pandas(ignore_metadata=True, integer_object_nulls=True)


_READERS: dict[str, Callable[[Path, Reading], Iterator[pd.DataFrame]]] = {
    **dict.fromkeys(delimited.SUFFIXES, delimited.read),
    **dict.fromkeys(PARQUET_SUFFIXES, _read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], workbook.read),
    **{suffix: partial(statistical.read, kind) for suffix, kind in statistical.KINDS.items()},
}
