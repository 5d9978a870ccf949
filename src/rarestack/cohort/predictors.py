"""Which columns serve as predictors, and why the others cannot."""

import re

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError
from rarestack.schema.cells import Cells
from rarestack.schema.indices import index_named
from rarestack.schema.schema import Cleaning, Column
from rarestack.settings.sections import Cohort

LEAST_ROWS_TO_JUDGE = 50
_ID_NAME = re.compile(r"(?i:^(.*[ _.-])?(id|uuid|key)$|^seqn$|^index$)|[a-z]I[Dd]$")
_SUBJECT_NAME = re.compile(
    r"(patient|subject|participant|person|customer|client|user|member)?[ _.-]?id|seqn",
    re.IGNORECASE,
)


def choose_predictors(
    cells: Cells,
    cohort: Cohort,
    columns: dict[str, Column],
    reserved: set[str],
    label_column: str | None,
    outcome: pd.DataFrame,
) -> tuple[Cleaning, pd.DataFrame, dict[str, str]]:
    """The cleaning, the predictors of `outcome`'s rows, and why other columns went unused."""

    def spelt(names: list[str]) -> list[str]:
        return [name if name in cohort.indices else cells.spelling(name) for name in names]

    wanted = (
        spelt(cohort.predictors) if cohort.predictors is not None else [*columns, *cohort.indices]
    )
    barred = {*reserved, *spelt(cohort.drop), label_column}
    candidates = [name for name in dict.fromkeys(wanted) if name not in barred]
    sources = {
        name: index_named(name).inputs if name in cohort.indices else (name,) for name in candidates
    }
    needed = {
        source: columns[cells.spelling(source, "cohort.indices")].model_copy(
            update={"name": source}
        )
        for inputs in sources.values()
        for source in inputs
    }
    indices = [name for name in candidates if name in cohort.indices]
    trial = Cleaning(columns=[*needed.values()], indices=indices, predictors=candidates, id=None)
    values = trial.apply(cells)
    if len(outcome) < len(values):
        values = values.loc[outcome.index].reset_index(drop=True)
    intended, unused = spelt(cohort.intended), {}
    for name in candidates:
        is_date = name in needed and needed[name].kind == "date"
        if label_column and label_column in map(cells.spelling, sources[name]):
            unused[name] = "derived from the outcome"
        elif reason := why_unusable(values[name], is_date or name in intended):
            unused[name] = reason
        elif label_column and is_copy(values[name], outcome):
            unused[name] = "a copy of the outcome"
    kept = [name for name in candidates if name not in unused]
    if not kept:
        why = "; ".join(f"{name!r} is {reason}" for name, reason in list(unused.items())[:10])
        raise UserError(f"{cells.table.name} has no column that can be a predictor. {why}")
    cleaning = Cleaning(
        columns=[needed[source] for source in dict.fromkeys(s for n in kept for s in sources[n])],
        indices=[name for name in indices if name in kept],
        predictors=kept,
        id=None,
    )
    return cleaning, values[kept], unused


def why_unusable(values: pd.Series, is_intended: bool = False) -> str | None:
    """Judged without the outcome."""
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


def is_copy(values: pd.Series, outcome: pd.DataFrame) -> bool:
    """Whether a column is the outcome under another name, in other units or in other words."""
    both = values.notna().to_numpy()
    if both.sum() < LEAST_ROWS_TO_JUDGE / 5:
        return False
    # The first rows settle nearly every column, at no cost on a large table.
    for rows in (np.flatnonzero(both)[:5000], np.flatnonzero(both)):
        own, event = values.iloc[rows], outcome["event"].to_numpy()[rows]
        codes, levels = pd.factorize(own)
        same = len(levels) <= 2 and bool((codes == (event != event[0])).all())
        if not same and "measurement" in outcome and own.dtype.kind == "f" and len(levels) > 2:
            with np.errstate(all="ignore"):
                r = np.corrcoef(own, outcome["measurement"].to_numpy()[rows])[0, 1]
            same = bool(abs(r) > 0.9999)
        if not same:
            return False
    return len(levels) > 1
