"""Fit one baseline, and save its probabilities for the held-out rows."""

from rarestack.baselines.classifiers import fit_baseline
from stages import store


def run(name: str, seed: int) -> None:
    risk = fit_baseline(name, store.load("folds/training.joblib").rows, seed)
    held_out = store.load("folds/held_out.joblib")
    store.save_scores("baselines", name, {part: risk(X) for part, X in held_out.items()})
