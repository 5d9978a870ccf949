"""Fit one baseline, and save its probabilities for the held-out rows."""

from rarestack.evaluation.baselines import fit_baseline
from stages import store


def run(name: str, seed: int) -> None:
    risk = fit_baseline(name, store.load("folds/training.joblib").rows, seed)
    scores = {part: risk(store.load(f"folds/{part}.joblib")) for part in ("validation", "test")}
    store.save_scores(f"baselines/{name}.parquet", scores)
