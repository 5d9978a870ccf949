"""Graded labels: a target that rises smoothly through the limit."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from rarestack.core.arrays import Array

# In standard deviations of the measurement's normal scores.
SOFTNESS = 0.25


def graded_target(margin: Array) -> Array:
    """`margin` is how far each measurement lies past its limit, positive for an event.

    Only its ranks are used, so units, zeros, signs and skew make no difference.
    """
    ranks = pd.Series(margin).rank().to_numpy()
    at_limit = ndtri(np.mean(margin <= 0))
    return expit((ndtri((ranks - 0.5) / len(margin)) - at_limit) / SOFTNESS)
