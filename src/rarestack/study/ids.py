"""Which of a new table's columns name its rows and its people."""

import re

import numpy as np
import pandas as pd

from rarestack.cohort.predictors import ID_NAME
from rarestack.cohort.repeats import MOST_ROWS_A_VALUE, may_name_people, paired_rows
from rarestack.core.arrays import Array

MOST_PAIRS = 5000
MOST_COMPARED_COLUMNS = 100
LEAST_PAIRS = 15
LEAST_PEOPLE = 100
_PERSON_NAME = re.compile(
    r"(?i)((patient|pat|subject|participant|person|customer|client|user|member)[ _.-]?"
    r"(id|no|nbr|num|number)?|id|seqn|mrn)"
)


def row_id(columns: pd.DataFrame) -> str | None:
    """Named as an id, and different in every row."""
    named = [name for name in columns if _PERSON_NAME.fullmatch(name)]
    named += [name for name in columns if ID_NAME.search(name)]
    return next(
        (n for n in named if columns[n].dropna().is_unique and columns[n].count() > 10), None
    )


def person_id(columns: pd.DataFrame, candidates: list[str]) -> str | None:
    """The column whose repeated values best behave as people's: their rows are alike in the rest.

    `columns` are floats or text, and include the outcome.
    """
    likeness = {}
    for name in candidates:
        values = columns[name]
        is_whole = values.dtype.kind != "f" or not (values.dropna() % 1).any()
        if is_whole and _PERSON_NAME.fullmatch(name) and 10 < values.nunique() < values.count():
            return name
        if is_whole and may_name_people(values):
            likeness[name] = _likeness(values, columns.drop(columns=name))
    best = max(likeness, key=lambda name: (likeness[name], columns[name].nunique()), default=None)
    return best if best and likeness[best] else None


def _likeness(values: pd.Series, others: pd.DataFrame) -> float:
    """From 0 to 1; 0 unless rows with one value are clearly more alike than rows with the next."""
    order = np.random.default_rng(0).permutation(len(values))
    same, neighbouring = (own[:: len(own) // MOST_PAIRS + 1] for own in paired_rows(values, order))
    if len(same) < LEAST_PAIRS:
        return 0
    gains, unrelated = [], np.column_stack([same[:, 0], np.resize(order, len(same))])
    for _, column in others.iloc[:, :MOST_COMPARED_COLUMNS].items():
        within, between = _distances(column, same), _distances(column, neighbouring)
        if min(len(within), len(between)) >= LEAST_PAIRS and between.any():
            error = np.sqrt(between.var() * (1 / len(within) + 1 / len(between))) + 1e-9
            is_sure = (between.mean() - within.mean()) / error > 4
            # An age band changes slowly with age, and a department's name just restates its code.
            is_free = between.mean() > _distances(column, unrelated).mean() / 2
            is_restated = not within.any() and column.nunique() == values.nunique()
            gains.append(
                (1 - within.mean() / between.mean()) * (is_sure and is_free and not is_restated)
            )
    alike = np.array(gains) > 0.3
    # One column alone may be a function of this one, as a chapter is of a diagnosis.
    is_enough = alike.sum() >= max(2, len(gains) / 3) or (alike.any() and _is_serial_number(values))
    return float(np.mean(gains)) if is_enough else 0


def _distances(column: pd.Series, pairs: Array) -> Array:
    first, second = (column.iloc[rows].reset_index(drop=True) for rows in pairs.T)
    known = first.notna() & second.notna()
    if column.dtype.kind != "f":
        return (first != second)[known].to_numpy(float)
    sample = np.sort(column.dropna().to_numpy()[:: len(column) // MOST_PAIRS + 1])
    return np.abs(sample.searchsorted(first[known]) - sample.searchsorted(second[known])) * 1.0


def _is_serial_number(values: pd.Series) -> bool:
    """Each value has few rows, and they are named as an id or spread evenly over every ending."""
    counts = values.value_counts()
    if ID_NAME.search(str(values.name)) and counts.mean() <= MOST_ROWS_A_VALUE:
        return True
    endings = counts.index.astype(str).str.removesuffix(".0").str[-1].value_counts(normalize=True)
    return (
        len(counts) >= max(len(values) / 20, LEAST_PEOPLE)
        and counts.iloc[0] <= 100
        and endings.iloc[0] < 0.2
    )
