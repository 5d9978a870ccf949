"""The array type, seeded samples of rows, and rounding."""

from typing import TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray


def sample_rows(count: int, most: int, seed: int) -> Array:
    """At most `most` of `count` row numbers, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def round_significant(values: Array, digits: int) -> Array:
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.abs(places)  # a whole power of ten is exact, and its inverse is not
        small, large = np.round(values * scale) / scale, np.round(values / scale) * scale
    rounded = np.where(places >= 0, small, large)
    return np.where(np.isfinite(rounded), rounded, values)
