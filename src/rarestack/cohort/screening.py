"""The screening of predictors that needs outcomes. It is a step of fitting, on training rows."""

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed

LEAST_ROWS = 10
# The first rows settle nearly every column, at no cost on a large table.
FIRST_ROWS = 5000


def outcome_copies(train: Dataset) -> dict[str, str]:
    """The predictors that are the outcome under another name, in other units or other words."""
    unused = {}
    for name, values in train.predictors.items():
        known = np.flatnonzero(values.notna())
        if len(known) >= LEAST_ROWS and all(
            _is_copy(values, train, rows) for rows in (known[:FIRST_ROWS], known)
        ):
            unused[name] = "a copy of the outcome"
    if len(unused) == train.predictors.shape[1]:
        raise UserError(f"The only predictors, {listed(unused)}, are copies of the outcome.")
    return unused


def _is_copy(column: pd.Series, train: Dataset, rows: Array) -> bool:
    values, event = column.iloc[rows], train.event[rows]
    codes, levels = pd.factorize(values)
    if len(levels) <= 2:
        is_too_early_to_vary = len(rows) < column.count()
        return (len(levels) == 2 or is_too_early_to_vary) and (codes == (event != event[0])).all()
    if train.measurement is None or values.dtype.kind != "f":
        return False
    with np.errstate(all="ignore"):
        return abs(np.corrcoef(values, train.measurement[rows])[0, 1]) > 0.9999
