"""The types of arrays and tables, and small helpers for arrays."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Array: TypeAlias = np.ndarray
Tables: TypeAlias = dict[str, "pd.DataFrame"]

_POWERS_OF_TEN = 10.0 ** np.arange(309)


def sample_rows(count: int, most: int, seed: int) -> Array:
    """At most `most` of `count` row numbers, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def two_values(column: Array) -> Array:
    """Its values if there are two, as in a yes/no column of numbers; else none."""
    known = column[~np.isnan(column)]
    ends = np.unique([known.min(), known.max()]) if len(known) else known
    return ends if len(ends) == 2 and np.isin(known, ends).all() else ends[:0]


def round_significant(values: Array, digits: int) -> Array:
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values))).astype(int)
        # A whole power of ten is exact, and its inverse is not. One of the two is 1.
        up, down = (_POWERS_OF_TEN.take(own, mode="clip") for own in (places, -places))
        rounded = np.rint(values * up / down) / up * down
    return np.where(np.isfinite(rounded), rounded, values)
