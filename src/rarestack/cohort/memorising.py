"""Whether outcomes can be had by recalling rows: the mark that any kind of repeat leaves.

Where a held-out row has a relative among the fitted rows, fully grown trees rank it far better
than a smooth model does, and far better than they do once relatives are held out together.
"""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here

FOLDS = 3
SURE_Z = 3.5


def recalled(points: Array, event: Array, group: Array) -> Array:
    """For each event, the share of other rows that fully grown trees rank below it out of fold."""
    from sklearn.ensemble import ExtraTreesClassifier

    return _placements(ExtraTreesClassifier(30, random_state=0), points, event, group)


def learnt(points: Array, event: Array, group: Array) -> Array:
    """Likewise for the better of two models that are too simple to recall a row."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import RidgeClassifier

    shallow = HistGradientBoostingClassifier(
        max_iter=50, learning_rate=0.25, max_depth=3, max_bins=16, l2_regularization=5
    )
    return max(
        (_placements(m, points, event, group) for m in (shallow, RidgeClassifier())), key=np.mean
    )


def sure_gain(better: Array, worse: Array) -> float:
    """The difference in ROC-AUC; 0 if it may be chance."""
    gains = better - worse
    return float(gains.mean()) if gains.mean() > SURE_Z * gains.std() / len(gains) ** 0.5 else 0


def _placements(model: Any, points: Array, event: Array, group: Array) -> Array:
    from sklearn import clone

    units, unit_of = np.unique(group, return_inverse=True)
    fold_of = np.random.default_rng(0).permutation(len(units))[unit_of] % FOLDS
    placements = np.full(len(event), 0.5)

    def rank(held: Array) -> None:
        if len(np.unique(event[held])) == len(np.unique(event[~held])) == 2:
            with threadpool_limits(1, "openmp"):
                fitted = clone(model).fit(points[~held], event[~held])
                is_linear = not hasattr(fitted, "predict_proba")
                risk = (
                    fitted.decision_function(points[held])
                    if is_linear
                    else fitted.predict_proba(points[held])[:, 1]
                )
            others = np.sort(risk[event[held] == 0])
            below = others.searchsorted(risk) + others.searchsorted(risk, "right")
            placements[held] = below / (2 * len(others))

    run_here(rank, [(fold_of == fold,) for fold in range(FOLDS)])
    return placements[event == 1]
