"""Fit the meta-learner and calibrator on out-of-fold scores."""

from typing import Any

from rarestack.settings.sections import Calibration, Stacking
from rarestack.stacking.ablation import stack_and_member_risks
from rarestack.stacking.fitting import fit_stack
from rarestack.stacking.meta_learners import meta_learner_named
from stages import store


def run(seed: int, stack: Stacking, block: dict[str, Any], calibration: Calibration) -> None:
    data, meta_learner = store.load("folds/training.joblib"), meta_learner_named(stack.meta, block)
    trained = [store.load(f"learners/{name}.joblib") for name in stack.learners]
    held_out = store.load_scores("learners", stack.learners)
    fitted = fit_stack(trained, data, stack.features, meta_learner, calibration, seed)
    store.save("stack/stack.joblib", fitted)
    store.save("stack/risks.parquet", stack_and_member_risks(fitted, held_out))
    store.save("stack/rounds.json", {each.member.name: each.rounds for each in trained})
