"""Scoring a file, or a folder of Parquet files, piece by piece."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.files import whole, without_formulas
from rarestack.core.parallel import stream_anywhere
from rarestack.core.progress import tracked
from rarestack.explanation.attribution import explain_stack
from rarestack.model.model import Model, unseen_notices
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Reading
from rarestack.sources.table import read_pieces

REASONS = 3
EXPLAINED_AT_ONCE = 4096
SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass
class Tally:
    rows: int = 0
    flagged: int = 0
    notices: list[str] = field(default_factory=list)


def predict_file(
    model: Model, source: Path, target: Path, reading: Reading, explain: bool
) -> Tally:
    """Write one row for each row of `source`, in order. `target` appears whole or not at all."""
    if target.suffix.lower() not in (*SEPARATORS, ".parquet"):
        raise UserError(f"The output {target} must end in .csv, .tsv or .parquet.")
    if target.exists() and source.exists() and (target.samefile(source) or target.is_dir()):
        raise UserError(f"The output {target} is the input, or a folder. Name another file.")
    if source.is_dir() and target.resolve().parent == source.resolve():
        raise UserError(f"The output {target} would join the files being scored. Put it elsewhere.")
    tally = Tally()
    if source.is_dir():
        pieces = _score_folder(model, source, reading, explain, tally)
    else:
        pieces = _score_pieces(model, source, reading, explain, tally)
    with whole(target) as partial:
        _write(tracked(pieces, "Scoring"), partial, target.suffix.lower())
    return tally


def _score_pieces(
    model: Model, source: Path, reading: Reading, explain: bool, tally: Tally
) -> Iterator[pd.DataFrame]:
    cells, unseen = None, Counter[str]()
    for piece in read_pieces(source, reading):
        cells = Cells(piece, reading, cells, model.schema.reading)
        X = model.stack.columns.matrix(model.schema.apply(cells))
        risk = expit(model.stack.log_odds(X))
        scores = pd.DataFrame({"probability": risk, "flag": (risk >= model.threshold).astype(int)})
        if model.cohort.id and cells.has(model.cohort.id):
            scores.insert(0, model.cohort.id, cells.read(model.cohort.id, "text"))
        unseen.update(model.stack.columns.unseen(X))
        tally.rows += len(scores)
        tally.flagged += int(scores["flag"].sum())
        yield scores.join(_reasons(model, X)) if explain else scores
    tally.notices += [*unseen_notices(unseen), *(cells.notes() if cells else [])]


def _score_folder(
    model: Model, folder: Path, reading: Reading, explain: bool, tally: Tally
) -> Iterator[pd.DataFrame]:
    files = sorted(folder.resolve().glob("*.parquet"))
    if not files:
        raise UserError(f"The folder {folder} holds no .parquet files.")
    tasks = [(model, file, reading, explain) for file in files]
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


def _score_whole(
    model: Model, source: Path, reading: Reading, explain: bool
) -> tuple[pd.DataFrame, Tally]:
    tally = Tally()
    return pd.concat(_score_pieces(model, source, reading, explain, tally)), tally


def _reasons(model: Model, X: Array) -> pd.DataFrame:
    """The columns that move each row's log-odds most, and by how much."""
    names, tables = np.array(model.stack.columns.names, object), []
    for start in range(0, len(X), EXPLAINED_AT_ONCE):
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
