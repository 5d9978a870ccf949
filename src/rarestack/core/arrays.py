"""The array type, and seeded samples of rows."""

from typing import TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray


def sample_rows(count: int, most: int, seed: int) -> Array:
    """At most `most` of `count` row numbers, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])
