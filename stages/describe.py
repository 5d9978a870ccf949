"""Describe the predictors."""

from rarestack.diagnostics.description import description_tables
from rarestack.settings.sections import Preprocess
from stages import store


def run(seed: int, preprocess: Preprocess) -> None:
    cohort, train = store.load_dataset("cohort/all"), store.load_dataset("split/train")
    data = store.load("folds/training.joblib")
    store.save("description.joblib", description_tables(cohort, train, data, preprocess, seed))
