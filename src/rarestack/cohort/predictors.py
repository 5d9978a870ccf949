"""Which columns serve as predictors, and why the others cannot. No outcome is consulted."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError
from rarestack.schema.cells import Cells
from rarestack.schema.column import describe_column
from rarestack.schema.indices import index_named
from rarestack.schema.schema import Schema
from rarestack.settings.sections import Cohort

LEAST_ROWS_TO_JUDGE = 50
_ID_NAME = re.compile(r"(?i:^(.*[ _.-])?(id|uuid|key)$|^seqn$|^index$)|[a-z]I[Dd]$")
_SUBJECT_NAME = re.compile(
    r"(patient|subject|participant|person|customer|client|user|member)?[ _.-]?id|seqn",
    re.IGNORECASE,
)


def choose_predictors(
    cells: Cells, cohort: Cohort, reserved: set[str], outcome: str, rows: pd.Index
) -> tuple[Schema, pd.DataFrame, dict[str, str]]:
    """The schema, the predictors of `rows`, and why other columns went unused."""

    def spelt(names: list[str]) -> list[str]:
        return [name if name in cohort.indices else cells.spelling(name) for name in names]

    every = [*cells.table.frame.columns, *cohort.indices]
    wanted = every if cohort.predictors is None else spelt(cohort.predictors)
    barred = {*reserved, *spelt(cohort.drop), outcome}
    candidates = [name for name in dict.fromkeys(wanted) if name not in barred]
    indices = {name: index_named(name) for name in candidates if name in cohort.indices}
    sources = {name: indices[name].inputs if name in indices else [name] for name in candidates}
    columns = [
        replace(describe_column(cells, cells.spelling(name, "cohort.indices"), cohort), name=name)
        for name in dict.fromkeys(name for inputs in sources.values() for name in inputs)
    ]
    schema = Schema(columns, list(indices.values()), candidates, cells.reading)
    values = schema.apply(cells)
    if len(rows) < len(values):
        values = values.loc[rows].reset_index(drop=True)
    dates = [column.name for column in columns if column.kind == "date"]
    intended, unused = {*spelt(cohort.intended), *dates}, {}
    for name in candidates:
        if outcome in map(cells.spelling, sources[name]):
            unused[name] = "derived from the outcome"
        elif reason := why_unusable(values[name], name in intended):
            unused[name] = reason
    kept = [name for name in candidates if name not in unused]
    if not kept:
        why = "; ".join(f"{name!r} is {reason}" for name, reason in list(unused.items())[:10])
        raise UserError(f"{cells.table.name} has no column that can be a predictor. {why}")
    return schema.keeping(kept), values[kept], unused


def why_unusable(values: pd.Series, is_intended: bool = False) -> str | None:
    known = values.dropna()
    if known.empty:
        return "empty"
    if len(known) == len(values) and (known == known.iloc[0]).all():
        return "constant"
    return "id-like" if not is_intended and is_id_like(known) else None


def is_id_like(known: pd.Series) -> bool:
    """Nearly all different, and either text, a running number, or whole numbers named as an id."""
    if len(known) < LEAST_ROWS_TO_JUDGE:
        return False
    if known.dtype.kind != "f":
        return known.nunique() > 0.95 * len(known)
    if (known.iloc[:1000] % 1).any() or known.nunique() <= 0.95 * len(known):
        return False
    return bool(_ID_NAME.search(str(known.name))) or np.ptp(known) < 2 * len(known)


def likely_id(frame: pd.DataFrame) -> str | None:
    """The column that names each row's subject, going by the header and by repeats."""
    for name in frame.columns:
        if _SUBJECT_NAME.fullmatch(name) and frame[name].nunique() > 10:
            return name
    return next((n for n in frame.columns if _ID_NAME.search(n) and frame[n].is_unique), None)
