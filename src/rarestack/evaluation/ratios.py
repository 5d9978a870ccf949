"""Intervals for ratios and differences of independent estimates, from their own intervals.

This is the method of variance estimates recovery (Zou and Donner 2008). It keeps whatever those
intervals allow for: few events, sites, a survey's design, refitting.
"""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array

ENDS = ["value", "low", "high"]


def difference(first: Array, second: Array) -> Array:
    """Each holds a value, and its low and high limits."""
    (a, a_low, a_high), (b, b_low, b_high) = first, second
    below, above = np.hypot(a - a_low, b_high - b), np.hypot(a_high - a, b - b_low)
    return np.array([a - b, a - b - below, a - b + above])


def quotient(first: Array, second: Array) -> Array:
    if second[0] == 0:
        return np.full(3, np.nan)
    with np.errstate(divide="ignore"):
        if first[0] == 0:  # which has no logarithm
            return first / second[[0, 2, 1]]
        return np.exp(difference(np.log(first), np.log(second)))


def flag_ratios(intervals: pd.DataFrame) -> pd.DataFrame:
    """The likelihood ratios, and how many are flagged for each event found."""
    shares = intervals.loc[["recall", "specificity", "precision"], ENDS]
    recall, specificity, precision = shares.to_numpy()
    ratios = {
        "lr_positive": quotient(recall, _complement(specificity)),
        "lr_negative": quotient(_complement(recall), specificity),
        "flagged_per_event": quotient(np.ones(3), precision),
    }
    return pd.DataFrame(ratios, ENDS).T.rename_axis("metric")


def _complement(share: Array) -> Array:
    return 1 - share[[0, 2, 1]]
