"""Inputs for trees: numbers as they are, levels as indicators or as risks."""

import numpy as np

from rarestack.core.arrays import Array
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.levels import cross_fit_risks, fit_indicators
from rarestack.encoding.rows import Rows
from rarestack.encoding.transforms import Select

MOST_INDICATED_LEVELS = 12


def tree_inputs(rows: Rows, seed: int) -> tuple[Encoder, Array]:
    """The encoder, and the inputs of `rows` with their risks cross-fitted."""
    is_categorical = rows.columns.is_categorical
    has_many = rows.columns.level_counts > MOST_INDICATED_LEVELS
    few = np.flatnonzero(is_categorical & ~has_many)
    plain = [
        Select(np.flatnonzero(~is_categorical)),
        fit_indicators(rows.X, few, 1, MOST_INDICATED_LEVELS + 1),  # a gap is one more level
    ]
    risks, cross_fitted = cross_fit_risks(rows, np.flatnonzero(has_many), seed)
    return Encoder([[*plain, *risks]]), np.hstack([Encoder([plain]).encode(rows.X), cross_fitted])
