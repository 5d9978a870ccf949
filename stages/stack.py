"""Fit the meta-learner and calibrator on out-of-fold scores, and the ablations likewise."""

from typing import Any

from rarestack.core.logistic import sigmoid
from rarestack.settings.sections import Calibration, Stacking
from rarestack.stacking.ablation import ablated_risks, member_risks
from rarestack.stacking.head import fit_head
from stages import store


def run(
    seed: int, stack: Stacking, meta_learners: dict[str, dict[str, Any]], calibration: Calibration
) -> None:
    layout = store.load("folds/layout.parquet")
    train, validation, test = (
        store.gather_scores("scores", stack.learners, part)
        for part in ("train", "validation", "test")
    )
    head, _ = fit_head(train.to_numpy(), layout, stack, meta_learners, calibration, seed)
    risks = {
        "validation": member_risks(train, layout, validation),
        "test": member_risks(train, layout, test),
    }
    for part, scores in (("validation", validation), ("test", test)):
        risks[part].insert(0, "stack", sigmoid(head.log_odds(scores.to_numpy())))
    store.save("stack/head.joblib", head)
    store.save_scores("stack/risks.parquet", risks)
    ablations = ablated_risks(train, layout, validation, stack, meta_learners, calibration, seed)
    store.save("stack/ablations.parquet", ablations)
