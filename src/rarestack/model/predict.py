"""Scoring a file, or a folder of Parquet files, piece by piece."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.files import whole, without_formulas
from rarestack.core.parallel import stream_anywhere
from rarestack.core.progress import tracked
from rarestack.explanation.attribution import explain_stack
from rarestack.model.model import Model
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Reading
from rarestack.sources.table import Table, read_pieces

REASONS = 3
EXPLAINED_AT_ONCE = 4096
SEPARATORS = {".csv": ",", ".tsv": "\t"}
_OUR_COLUMNS = re.compile(r"probability|flag|zone|notices|reasons|(reason|effect)_\d")


@dataclass
class Tally:
    rows: int = 0
    flagged: int = 0
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Request:
    reading: Reading = field(default_factory=Reading)
    explain: bool = False
    allow_out_of_range: bool = False
    zones: bool = False


def predict_file(model: Model, source: Path, target: Path, request: Request) -> Tally:
    """Write one row for each row of `source`, in order. `target` appears whole or not at all."""
    if target.suffix.lower() not in (*SEPARATORS, ".parquet"):
        raise UserError(f"The output {target} must end in .csv, .tsv or .parquet.")
    if target.exists() and source.exists() and (target.samefile(source) or target.is_dir()):
        raise UserError(f"The output {target} is the input, or a folder. Name another file.")
    if source.is_dir() and target.resolve().parent == source.resolve():
        raise UserError(f"The output {target} would join the files being scored. Put it elsewhere.")
    tally = Tally()
    if source.is_dir():
        pieces = _score_folder(model, source, request, tally)
    else:
        pieces = score_tables(model, read_pieces(source, request.reading), request, tally)
    with whole(target) as partial:
        _write(tracked(pieces, "Scoring"), partial, target.suffix.lower())
    return tally


def score_tables(
    model: Model, pieces: Iterable[Table], request: Request, tally: Tally
) -> Iterator[pd.DataFrame]:
    """The scores of each piece of one table. The guards have their say after the last."""
    cells, guards = None, model.guards()
    for piece in pieces:
        cells = Cells(piece, request.reading, cells)
        _, X = model.clean(cells, guards)
        risk = model.risk(X)
        scores = pd.DataFrame({"probability": risk, "flag": (risk >= model.threshold).astype(int)})
        if request.zones:
            scores["zone"] = pd.array(model.zone(risk), dtype="str")
        if (name := model.cohort.id) and cells.has(name):
            scores.insert(
                0, f"{name}_id" if _OUR_COLUMNS.fullmatch(name) else name, cells.text(name)
            )
        tally.rows += len(scores)
        tally.flagged += int(scores["flag"].sum())
        yield scores.join(_reasons(model, X)) if request.explain else scores
    if not request.allow_out_of_range:
        guards.check_units()
    repairs = cells.notes([column.name for column in model.schema.columns]) if cells else []
    tally.notices += [*piece.remarks, *guards.notices(), *repairs]


def _score_folder(
    model: Model, folder: Path, request: Request, tally: Tally
) -> Iterator[pd.DataFrame]:
    files = sorted(folder.resolve().glob("*.parquet"))
    if not files:
        raise UserError(f"The folder {folder} holds no .parquet files.")
    tasks = [(model, file, request) for file in files]
    columns = None
    for file, (scores, own) in zip(files, stream_anywhere(_score_whole, tasks), strict=True):
        if list(scores) != (columns := columns or list(scores)):
            raise UserError(
                f"Only one of {files[0]} and {file} has the column {model.cohort.id!r}."
            )
        tally.rows += own.rows
        tally.flagged += own.flagged
        tally.notices += [f"{file.name}: {notice}" for notice in own.notices]
        yield scores


def _score_whole(model: Model, source: Path, request: Request) -> tuple[pd.DataFrame, Tally]:
    tally, pieces = Tally(), read_pieces(source, request.reading)
    return pd.concat(score_tables(model, pieces, request, tally)), tally


def _reasons(model: Model, X: Array) -> pd.DataFrame:
    """The columns that move each row's log-odds most, and by how much."""
    names, tables = np.array(model.stack.columns.names, object), []
    for start in range(0, len(X) or 1, EXPLAINED_AT_ONCE):
        block = X[start : start + EXPLAINED_AT_ONCE]
        values = explain_stack(model.stack, block).columns.values
        table = {}
        for rank, column in enumerate(np.argsort(-np.abs(values), kind="stable").T[:REASONS], 1):
            table[f"reason_{rank}"] = pd.array(names[column], dtype="str")
            table[f"effect_{rank}"] = values[np.arange(len(block)), column].round(4)
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def _write(pieces: Iterable[pd.DataFrame], path: Path, suffix: str) -> None:
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    is_text = suffix in SEPARATORS
    tables = (
        pa.Table.from_pandas(without_formulas(piece) if is_text else piece, preserve_index=False)
        for piece in pieces
    )
    first = next(tables)
    if is_text:
        options = pyarrow.csv.WriteOptions(delimiter=SEPARATORS[suffix])
        writer = pyarrow.csv.CSVWriter(str(path), first.schema, write_options=options)
    else:
        writer = pyarrow.parquet.ParquetWriter(path, first.schema)
    with writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
