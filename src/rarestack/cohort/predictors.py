"""Which columns serve as predictors, and why the others cannot. No outcome is consulted."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.privacy import LEAST_PEOPLE
from rarestack.schema.cells import Cells
from rarestack.schema.indices import index_named
from rarestack.schema.inference import as_trained, describe_column
from rarestack.schema.schema import Schema
from rarestack.settings.sections import Cohort

LEAST_ROWS_TO_JUDGE = 50
ID_NAME = re.compile(r"(?i:^(.*[ _.-])?(id|uuid|key)$|^seqn$|^index$)|[a-z]I[Dd]$")
_DESIGN_NAME = re.compile(
    r"(?i)(.*[ _.])?(strat(a|um)|psu|ststr|(primary[ _.]?)?sampling[ _.]?unit)([ _.]?(id|no|\d+))?"
    r"|sdmv(stra|psu)|var(str|psu)|p(strat|psu)"
)
_SURVEY_WEIGHT_NAME = re.compile(
    r"(?i)(.*[ _.])?(sampl(e|ing)|survey|svy|design|final|fnl|per(son)?|exam|mec|llcp|p)[ _.]?"
    r"(weights?|wt|wgt|wght)|wt(mec|int|saf|dr|fa)\w*|weight[ _.](survey|sampl(e|ing))"
)


def choose_predictors(
    cells: Cells,
    cohort: Cohort,
    reserved: set[str],
    outcome: str,
    rows: pd.Index,
    person: Array | None,
) -> tuple[Schema, pd.DataFrame, dict[str, str]]:
    """The schema, the predictors of `rows`, and why other columns went unused."""

    def spelt(names: list[str]) -> list[str]:
        return [name if name in cohort.indices else cells.spelling(name) for name in names]

    table, intended = cells.table, spelt(cohort.intended)
    usual = [name for name in table.frame.columns if name not in table.on_request]
    listed = [*usual, *cohort.indices] if cohort.predictors is None else spelt(cohort.predictors)
    wanted = [*listed, *intended]
    barred = {*reserved, *spelt(cohort.drop), outcome}
    candidates = [name for name in dict.fromkeys(wanted) if name not in barred]
    indices = {name: index_named(name) for name in candidates if name in cohort.indices}
    sources = {name: indices[name].inputs if name in indices else [name] for name in candidates}
    columns = [
        replace(describe_column(cells, name, cohort, "cohort.indices"), name=name)
        for name in dict.fromkeys(name for inputs in sources.values() for name in inputs)
    ]
    schema = Schema(columns, list(indices.values()), candidates)
    values = schema.read(cells)
    if len(rows) < len(cells):
        values = {name: own.loc[rows].reset_index(drop=True) for name, own in values.items()}
    predictors = schema.predictors_from(values)
    not_ids = {*intended, *indices, *(own.name for own in columns if own.kind in ("date", "time"))}
    design, unused = _survey_design(predictors), {}
    for name in candidates:
        giveaways = {outcome, *([] if name in intended else table.derived_from_outcome)}
        if giveaways.intersection(map(cells.spelling, sources[name])):
            unused[name] = "derived from the outcome"
        elif reason := _why_uninformative(predictors[name]):
            unused[name] = reason
        elif name not in not_ids and (name in design or is_id_like(predictors[name].dropna())):
            unused[name] = "part of a survey's design" if name in design else "id-like"
    kept = [name for name in candidates if name not in unused]
    if not kept:
        why = "; ".join(f"{name!r} is {reason}" for name, reason in list(unused.items())[:10])
        raise UserError(f"{cells.table.name} has no column that can be a predictor. {why}")
    schema = schema.keeping(kept)
    columns = [as_trained(column, cells, values[column.name], person) for column in schema.columns]
    return replace(schema, columns=columns), predictors[kept], unused


def _why_uninformative(values: pd.Series) -> str | None:
    known = values.dropna()
    if len(known) < (LEAST_PEOPLE if len(values) >= LEAST_ROWS_TO_JUDGE else 1):
        return "nearly empty" if len(known) else "empty"
    return "constant" if len(known) == len(values) and (known == known.iloc[0]).all() else None


def is_id_like(known: pd.Series) -> bool:
    """Nearly all different, and text, or whole numbers that run, rise or are named as an id."""
    if len(known) < LEAST_ROWS_TO_JUDGE:
        return False
    if known.dtype.kind != "f":
        return known.nunique() > 0.95 * len(known)
    if (known.iloc[:1000] % 1).any() or known.nunique() <= 0.95 * len(known):
        return False
    # Allows for a file put together from a few sorted ones.
    steps = np.sign(np.diff(known))
    is_sorted = abs(steps.mean()) > 0.9
    return bool(ID_NAME.search(str(known.name))) or np.ptp(known) < 2 * len(known) or is_sorted


def _survey_design(predictors: pd.DataFrame) -> set[str]:
    """Strata, sampling units and weights. A bare "weight" is the body's, unless far too big."""
    design = {name for name in predictors if _DESIGN_NAME.fullmatch(name)}
    for name, values in predictors.select_dtypes("number").items():
        is_bare = name.casefold() in ("weight", "weights", "wt", "wgt")
        if _SURVEY_WEIGHT_NAME.fullmatch(name) or (is_bare and design and values.max() > 1000):
            design.add(name)
    return design
