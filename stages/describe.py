"""Describe the predictors."""

from rarestack.diagnostics.description import description_tables
from rarestack.settings.sections import Preprocess
from stages import store


def run(seed: int, column: str, preprocess: Preprocess) -> None:
    cohort, partitions = store.load_dataset("cohort/all"), store.load("split/rows.joblib")
    data = store.load("folds/training.joblib")
    tables = description_tables(cohort, partitions, column, data, preprocess, seed)
    store.save("description.joblib", tables)
