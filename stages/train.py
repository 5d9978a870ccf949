"""Fit one learner on the shared folds, and save its log-odds for every partition."""

from typing import Any

from rarestack.learners.out_of_fold import train_members
from rarestack.learners.registry import learner_named
from rarestack.settings.sections import Preprocess, Training
from stages import store


def run(
    name: str, seed: int, training: Training, preprocess: Preprocess, block: dict[str, Any]
) -> None:
    data, held_out = store.load("folds/training.joblib"), store.load("folds/held_out.joblib")
    (trained,) = train_members({name: learner_named(name, block)}, data, training, preprocess, seed)
    store.save(f"learners/{name}.joblib", trained)
    store.save_scores(
        "learners", name, {p: trained.member.log_odds(X) for p, X in held_out.items()}
    )
