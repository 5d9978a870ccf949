"""What the meta-learner sees: equation 30 of the AST paper, for any number of learners."""

from collections.abc import Sequence

import numpy as np
from scipy.special import entr, expit, logit

from rarestack.core.arrays import Array
from rarestack.core.logistic import CLIP
from rarestack.settings.sections import MetaFeature


def meta_features(log_odds: Array, chosen: Sequence[MetaFeature], clip: float = CLIP) -> Array:
    """`log_odds` has a column for each learner."""
    risk = expit(log_odds).clip(clip, 1 - clip)
    first, second = np.triu_indices(risk.shape[1], k=1)
    recipes = {
        "probability": lambda: risk,
        "logit": lambda: logit(risk),
        "entropy": lambda: entr(risk) + entr(1 - risk),
        "mean": lambda: risk.mean(axis=1),
        "range": lambda: np.ptp(risk, axis=1),
        "differences": lambda: np.abs(risk[:, first] - risk[:, second]),
    }
    return np.column_stack([recipe() for name, recipe in recipes.items() if name in chosen])
