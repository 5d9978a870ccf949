"""Signs that a table was balanced before it came to us. No split of such a table is honest."""

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.neighbours import coordinates, nearest
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.remedies import option

MOST_ROWS = 2000
LEAST_EVENTS = 10
SUSPECT_SHARE = 0.15
MOST_DECIMALS = 7
LINE_NEIGHBOURS = 10


def check_not_resampled(dataset: Dataset) -> None:
    is_event = dataset.event == 1
    events, others = dataset.predictors[is_event], dataset.predictors[~is_event]
    if min(len(events), len(others)) < LEAST_EVENTS:
        return
    if sign := _extra_decimals(events, others) or _copies(events, others) or _lines(events, others):
        raise UserError(
            f"The table looks resampled: {sign}. Scores on it would be far too good, and every "
            "risk too high. Use the original rows; rare events need no balancing here. If all rows "
            f"are real, say so with {option('cohort.distinct_rows')}."
        )


def _extra_decimals(events: pd.DataFrame, others: pd.DataFrame) -> str | None:
    """Interpolated rows have more decimals than anyone measured, in column after column."""
    suspects = []
    for name in events.select_dtypes("number"):
        usual, found = _decimals(others[name]), _decimals(events[name])
        if len(usual) >= 50 and len(found) and (found > usual.max()).mean() >= SUSPECT_SHARE:
            suspects.append(name)
    if len(suspects) >= min(2, max(events.select_dtypes("number").shape[1], 1)):
        return f"many events have more decimal places in {suspects[0]!r} than any other row"
    return None


def _decimals(column: pd.Series) -> Array:
    values = column.dropna().to_numpy()
    values = values[:: len(values) // MOST_ROWS + 1]
    return np.sum([values.round(places) != values for places in range(MOST_DECIMALS)], axis=0)


def _copies(events: pd.DataFrame, others: pd.DataFrame) -> str | None:
    """Chance copies are commoner among the other rows, of which there are more."""
    copied, usual = (
        pd.util.hash_pandas_object(own.head(50 * MOST_ROWS), index=False).duplicated().mean()
        for own in (events, others)
    )
    is_suspect = copied >= 2 * SUSPECT_SHARE and usual < copied / 10
    return f"{copied:.0%} of the events are exact copies of other events" if is_suspect else None


def _lines(events: pd.DataFrame, others: pd.DataFrame) -> str | None:
    """SMOTE puts each new event on the line between two real ones."""
    names = [
        name for name, own in others.select_dtypes("number").items() if own.head(500).nunique() > 20
    ]
    if len(names) < 3 or min(len(events), len(others)) <= 4 * LINE_NEIGHBOURS:
        return None
    in_line, usual = (
        _share_in_line(own[names[:50]].head(10 * MOST_ROWS)) for own in (events, others)
    )
    is_suspect = in_line >= 2 * SUSPECT_SHARE and usual < in_line / 4
    return (
        f"{in_line:.0%} of the events lie on a straight line with two others"
        if is_suspect
        else None
    )


def _share_in_line(numbers: pd.DataFrame) -> float:
    points = coordinates(numbers)
    queries = np.arange(len(points))[:: len(points) // 200 + 1]
    rows = nearest(points, queries, LINE_NEIGHBOURS).rows
    steps = (points[rows] - points[queries, None]).astype(float)
    directions = steps / (np.linalg.norm(steps, axis=2, keepdims=True) + 1e-9)
    cosines = np.einsum("qad,qbd->qab", directions, directions)
    # The more dimensions, the less straight a line must be to be no accident.
    tolerance = min(0.5 * 0.001 ** (2 / (points.shape[1] - 1)), 0.02)
    return float((cosines.min(axis=(1, 2)) < tolerance - 1).mean())
