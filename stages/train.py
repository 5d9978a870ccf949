"""Fit one learner on the shared folds, and save its log-odds for every partition."""

from typing import Any

from rarestack.learners.out_of_fold import train_members
from rarestack.settings.sections import Preprocess, Training
from stages import store


def run(
    name: str, seed: int, training: Training, preprocess: Preprocess, block: dict[str, Any]
) -> None:
    data = store.load("folds/training.joblib")
    (trained,) = train_members({name: block}, data, training, preprocess, seed)
    scores = {
        part: trained.member.log_odds(store.load(f"folds/{part}.joblib"))
        for part in ("validation", "test")
    }
    store.save(f"learners/{name}.joblib", trained.member)
    store.save_scores(f"scores/{name}.parquet", {"train": trained.out_of_fold, **scores})
