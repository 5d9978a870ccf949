"""The one reader of table files, for training and for scoring.

It finds the header and the cells. What the cells mean is left to `rarestack.schema.cells`, so a
text file comes back as text.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.core.errors import UserError, listed
from rarestack.core.limits import check_table_size
from rarestack.settings.sections import Reading
from rarestack.sources import delimited, statistical, workbook

PARQUET_ROWS = 100_000


@dataclass(frozen=True)
class Table:
    """Cells as the file holds them, with what was noticed on the way in."""

    frame: pd.DataFrame
    name: str = "the data"
    repeated_columns: tuple[str, ...] = ()
    # Semicolons suggest a locale in which 1.200 is a whole number.
    has_semicolons: bool = False

    @property
    def notes(self) -> dict[str, Any]:
        """All but the cells, as JSON values. The name loses its folder, which is one machine's."""
        return {k: v for k, v in vars(self).items() if k != "frame"} | {
            "name": Path(self.name).name
        }


def read_table(path: Path, reading: Reading | None = None) -> Table:
    pieces, rows = [], 0
    for piece in read_pieces(path, reading):
        pieces.append(piece.frame)
        rows += len(piece.frame)
        check_table_size(str(path), rows, piece.frame.shape[1])
    frame = pd.concat(pieces, ignore_index=True)
    # Joining pieces whose categories differ forgets that the file declared them.
    frame = frame.astype(dict.fromkeys(piece.frame.select_dtypes("category"), "category"))
    return Table(frame, piece.name, piece.repeated_columns, piece.has_semicolons)


def read_pieces(path: Path, reading: Reading | None = None) -> Iterator[Table]:
    """The file's rows in order. CSV and Parquet come in pieces of bounded size."""
    if not path.is_file():
        raise UserError(f"There is no file at {path}.")
    if path.stat().st_size == 0:
        raise UserError(f"{path} is empty.")
    if path.suffix.lower() not in _READERS:
        raise UserError(f"{path} is not a kind of table that can be read: {listed(_READERS, 20)}.")
    is_empty = True
    for frame in _READERS[path.suffix.lower()](path, reading or Reading()):
        check_table_size(str(path), 0, frame.shape[1])
        if len(frame):
            is_empty = False
            yield as_table(frame, str(path))
    if is_empty:
        raise UserError(f"{path} has a header but no rows.")


def as_table(frame: pd.DataFrame, name: str = "the data") -> Table:
    """Tidy the header: trim names, name the nameless, and keep the first of a repeated name."""
    names = pd.Index(
        [tidy_name(column) or f"column_{place}" for place, column in enumerate(frame.columns, 1)]
    )
    repeats = names.duplicated()
    tidy = frame.set_axis(names, axis=1).loc[:, ~repeats].reset_index(drop=True)
    return Table(tidy, name, tuple(names[repeats]), frame.attrs.get("separator") == ";")


def tidy_name(name: object) -> str:
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", str(name))).strip()


def _read_parquet(path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            # pandas stores an unnamed index under such a name; it is no column of the user's.
            names = file.schema_arrow.names
            own = [place for place, n in enumerate(names) if not n.startswith("__index_level_")]
            for batch in file.iter_batches(PARQUET_ROWS):
                yield batch.select(own).to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from None


_READERS: dict[str, Callable[[Path, Reading], Iterator[pd.DataFrame]]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], delimited.read),
    **dict.fromkeys([".parquet", ".pq"], _read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], workbook.read),
    **{suffix: partial(statistical.read, kind) for suffix, kind in statistical.KINDS.items()},
}
