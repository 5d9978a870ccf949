"""Variants of the stack's head, fitted on saved out-of-fold scores. No learner is retrained."""

from typing import Any

import pandas as pd

from rarestack.core.logistic import sigmoid
from rarestack.settings.sections import Calibration, Stacking
from rarestack.stacking.calibration import Platt
from rarestack.stacking.head import fit_head


def ablated_risks(
    out_of_fold: pd.DataFrame,
    folds: pd.DataFrame,
    validation: pd.DataFrame,
    stack: Stacking,
    meta_learners: dict[str, dict[str, Any]],
    calibration: Calibration,
    seed: int,
) -> pd.DataFrame:
    """Validation probabilities of each variant. Both score frames have a column per learner."""
    variants = {
        "Probabilities only": (stack.model_copy(update={"features": ["probability"]}), calibration),
        "No calibration": (stack, Calibration(method="none")),
    }
    for name in stack.learners if len(stack.learners) > 1 else []:
        rest = [other for other in stack.learners if other != name]
        variants[f"Without {name}"] = (stack.model_copy(update={"learners": rest}), calibration)
    risks = {}
    for title, (stacking, method) in variants.items():
        scores = out_of_fold[stacking.learners].to_numpy()
        head, _ = fit_head(scores, folds, stacking, meta_learners, method, seed)
        risks[title] = sigmoid(head.log_odds(validation[stacking.learners].to_numpy()))
    return pd.DataFrame(risks)


def member_risks(
    out_of_fold: pd.DataFrame, folds: pd.DataFrame, held_out: pd.DataFrame
) -> pd.DataFrame:
    """Each member alone, Platt-scaled, because graded labels and class weights shift its risks."""
    scored = folds["fold"].to_numpy() >= 0
    event, weight = (folds[name].to_numpy()[scored] for name in ("event", "weight"))
    risks = {}
    for name, scores in out_of_fold.items():
        platt = Platt.fit(scores.to_numpy()[scored], event, weight)
        risks[f"member:{name}"] = sigmoid(platt.apply(held_out[name].to_numpy()))
    return pd.DataFrame(risks)
