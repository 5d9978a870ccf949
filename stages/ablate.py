"""Refit the meta-learner with one part of the stack changed at a time, for the report."""

from typing import Any

from rarestack.settings.sections import Calibration, Stacking
from rarestack.stacking.ablation import ablated_risks
from rarestack.stacking.meta_learners import meta_learner_named
from stages import store


def run(seed: int, stack: Stacking, block: dict[str, Any], calibration: Calibration) -> None:
    fitted, meta_learner = store.load("stack/stack.joblib"), meta_learner_named(stack.meta, block)
    held_out = store.load_scores("learners", stack.learners).loc["validation"]
    store.save(
        "ablations.parquet", ablated_risks(fitted, held_out, meta_learner, calibration, seed)
    )
