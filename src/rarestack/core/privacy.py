"""What may leave the data: no level, extreme or date that belongs to fewer than five people.

`person` numbers each row's person, and is None where each row is someone else.
"""

import hashlib
import re

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array, round_significant

LEAST_PEOPLE = 5
DIGITS = 3


def shared_levels(values: pd.Series, person: Array | None) -> pd.Index:
    """The levels that may be named."""
    if person is None:
        people = values.value_counts()
    else:
        people = pd.Series(person).groupby(values.array).nunique()
    return people.index[people >= LEAST_PEOPLE]


def digest(level: str) -> str:
    """Stands for a level that may not be named, but must still be recognised."""
    return "#" + hashlib.sha256(level.encode()).hexdigest()[:16]


def is_digest(level: str) -> bool:
    return bool(re.fullmatch("#[0-9a-f]{16}", level))


def shared_range(values: Array, person: Array | None) -> tuple[float, float] | None:
    """From the fifth lowest person to the fifth highest, roughly. None with too few people."""
    known = ~np.isnan(values)
    lowest = highest = values[known]
    if person is not None:
        by_person = pd.Series(lowest).groupby(person[known])
        lowest, highest = by_person.min().to_numpy(), by_person.max().to_numpy()
    if len(lowest) < 2 * LEAST_PEOPLE:
        return None
    low = np.partition(lowest, LEAST_PEOPLE - 1)[LEAST_PEOPLE - 1]
    high = np.partition(highest, -LEAST_PEOPLE)[-LEAST_PEOPLE]
    low, high = _rounded(np.array([low, high], float), high - low).tolist()
    return low, high


def blurred(statistics: Array, shared: tuple[float, float] | None) -> Array:
    """Quantiles, kept inside the `shared_range` and rounded so that none is one person's value."""
    if shared is None:
        return round_significant(np.asarray(statistics, float), 1)
    return _rounded(np.clip(statistics, *shared).astype(float), shared[1] - shared[0])


def _rounded(values: Array, span: float) -> Array:
    """To three digits, or more where a narrow range lies far from zero, as years do."""
    size = np.nanmax(np.abs(values), initial=0)
    extra = int(np.ceil(np.log10(size / span))) - 1 if 0 < 10 * span < size else 0
    return round_significant(values, DIGITS + extra)
