"""The stack's head: meta-features, meta-learner and calibrator, fitted on out-of-fold scores."""

from typing import Any

import numpy as np
import pandas as pd

from rarestack.core.parallel import run_here
from rarestack.core.stored import Array, Stored
from rarestack.learners import AnyLearner
from rarestack.learners.contract import Rows
from rarestack.scorers.member import in_blocks
from rarestack.settings.sections import Calibration, MetaFeature, Stacking
from rarestack.stacking.calibration import CALIBRATORS, Calibrator
from rarestack.stacking.meta_features import meta_features
from rarestack.stacking.meta_learners import Weights, fit_meta, meta_options


class Head(Stored):
    features: list[MetaFeature]
    weights: Weights | None
    learner: AnyLearner | None
    calibrator: Calibrator

    def log_odds(self, member_log_odds: Array) -> Array:
        return in_blocks(self._score, member_log_odds)

    def needs(self, member: int) -> bool:
        """False for a member whose weight is zero, which scoring can skip."""
        return (
            not self.weights or self.features != ["logit"] or self.weights.coefficients[member] > 0
        )

    def _score(self, member_log_odds: Array) -> Array:
        meta = self.weights or self.learner
        assert meta is not None
        return self.calibrator.apply(meta.log_odds(meta_features(member_log_odds, self.features)))


def fit_head(
    scores: Array,
    folds: pd.DataFrame,
    stack: Stacking,
    meta_learners: dict[str, dict[str, Any]],
    calibration: Calibration,
    seed: int,
) -> tuple[Head, Array]:
    """Fit on the rows that have out-of-fold `scores`; also return their cross-fitted log-odds.

    `folds` is the `TrainingSet.layout` that the scores were made on.
    """
    event, weight, fold_of = (folds[name].to_numpy() for name in ("event", "weight", "fold"))
    scored = fold_of >= 0
    rows = Rows.numeric(
        meta_features(scores[scored], stack.features), event[scored], weight[scored]
    )
    options = meta_options(stack.meta, meta_learners)
    held = [fold_of[scored] == fold for fold in np.unique(fold_of[scored])]
    tasks = [(stack.meta, options, part, seed) for part in [rows, *(rows.take(~h) for h in held)]]
    meta, *fold_metas = run_here(fit_meta, tasks)
    # The calibrator must see scores that are out of fold for the meta-learner too.
    cross_fitted = np.empty(len(rows))
    for fold_meta, in_fold in zip(fold_metas, held, strict=True):
        cross_fitted[in_fold] = in_blocks(fold_meta.log_odds, rows.X[in_fold])
    (calibrator,) = run_here(
        CALIBRATORS[calibration.method].fit, [(cross_fitted, rows.event, rows.weight)]
    )
    head = Head(
        features=stack.features,
        weights=meta if isinstance(meta, Weights) else None,
        learner=None if isinstance(meta, Weights) else meta,
        calibrator=calibrator,
    )
    return head, calibrator.apply(cross_fitted)
