"""Graded labels: a target that rises smoothly through the limit."""

import numpy as np
import pandas as pd

from rarestack.core.logistic import sigmoid
from rarestack.core.stored import Array

# In standard deviations of the measurement's normal scores.
SOFTNESS = 0.25


def graded_target(margin: Array) -> Array:
    """`margin` is how far each measurement lies past its limit, positive for an event.

    Only its ranks are used, so units, zeros, signs and skew make no difference.
    """
    from scipy.special import ndtri

    ranks = pd.Series(margin).rank().to_numpy()
    at_limit = ndtri(np.mean(margin <= 0))
    return sigmoid((ndtri((ranks - 0.5) / len(margin)) - at_limit) / SOFTNESS)
