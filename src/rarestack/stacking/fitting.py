"""Stacking trained members."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.parallel import in_blocks, run_here
from rarestack.encoding.rows import Rows
from rarestack.encoding.training_set import TrainingSet
from rarestack.learners.contract import Learner
from rarestack.learners.fitting import Prepared, fit_learner
from rarestack.learners.out_of_fold import Trained
from rarestack.scorers.member import FittedLearner
from rarestack.settings.sections import Calibration, MetaFeature
from rarestack.stacking.blender import Blender
from rarestack.stacking.calibration import fit_calibrator
from rarestack.stacking.meta_features import meta_features
from rarestack.stacking.meta_learners import Weights
from rarestack.stacking.stack import Stack


@dataclass(frozen=True)
class FittedStack:
    stack: Stack
    # For the rows scored out of fold: `event`, `weight`, `fold` and the stack's `risk`...
    out_of_fold: pd.DataFrame
    # ...and each member's log-odds.
    member_scores: pd.DataFrame
    # The predictors that were screened out, each with the reason.
    unused: dict[str, str]


def fit_stack(
    trained: list[Trained],
    data: TrainingSet,
    features: list[MetaFeature],
    meta_learner: Learner,
    calibration: Calibration,
    seed: int,
) -> FittedStack:
    scored = data.layout.loc[lambda rows: rows["fold"] >= 0]
    scores = pd.DataFrame({each.member.name: each.out_of_fold[scored.index] for each in trained})
    blender, log_odds = fit_blender(scores, scored, features, meta_learner, calibration, seed)
    stack = Stack(data.rows.columns, data.reference, [each.member for each in trained], blender)
    return FittedStack(stack, scored.assign(risk=expit(log_odds)), scores, data.unused)


def fit_blender(
    scores: pd.DataFrame,
    layout: pd.DataFrame,
    features: list[MetaFeature],
    meta_learner: Learner,
    calibration: Calibration,
    seed: int,
) -> tuple[Blender, Array]:
    """Fit on the members' out-of-fold `scores`; also return those rows' cross-fitted log-odds."""
    event, weight, fold_of = (layout[name].to_numpy() for name in ("event", "weight", "fold"))
    inputs = meta_features(scores.to_numpy(), features).astype(np.float32)
    rows = Rows.numeric(inputs, event, weight)
    if is_plain := features == ["logit"]:  # so that each input is one member
        rows = replace(rows, columns=replace(rows.columns, names=list(scores)))
    # A weighted mean of log-odds needs next to no calibration.
    is_trusted = is_plain and isinstance(meta_learner, Weights)

    def fit(rows: Rows) -> FittedLearner:
        return fit_learner(meta_learner, Prepared(rows), seed).stopped_at(None)

    folds = [fold_of == fold for fold in np.unique(fold_of)]
    whole, *by_fold = run_here(fit, [(rows,), *((rows.take(~held),) for held in folds)])
    # The calibrator must see scores that are out of fold for the meta-learner too.
    cross_fitted = np.empty(len(rows))
    for model, held in zip(by_fold, folds, strict=True):
        cross_fitted[held] = in_blocks(model.log_odds, inputs[held])
    task = (calibration.method, cross_fitted, event, weight, is_trusted)
    (calibrator,) = run_here(fit_calibrator, [task])
    return Blender(features, whole, calibrator), calibrator.apply(cross_fitted)
