"""DeLong's test for the difference of two ROC-AUCs on the same rows."""

import math

import numpy as np

from rarestack.core.arrays import Array


def delong_p(event: Array, first: Array, second: Array, group: Array | None = None) -> float:
    """The two-sided p-value. With groups, each group's influence is summed before squaring."""
    influence: Array = np.zeros(len(event))
    for own, sign in ((event == 1, 1), (event == 0, -1)):
        gaps = sign * (_placements(first, own) - _placements(second, own))
        difference = float(gaps.mean())
        influence[own] = (gaps - difference) / math.sqrt(own.sum() * max(own.sum() - 1, 1))
    if group is not None:
        influence = np.bincount(np.unique(group, return_inverse=True)[1], influence)
    spread = math.sqrt(float(np.sum(influence**2)))
    return math.erfc(abs(difference) / spread / math.sqrt(2)) if spread else float(difference == 0)


def _placements(score: Array, own: Array) -> Array:
    """For each row of one class, the share of the other class below it; ties count half."""
    others = np.sort(score[~own])
    below = np.searchsorted(others, score[own]) + np.searchsorted(others, score[own], "right")
    return below / (2 * len(others))
