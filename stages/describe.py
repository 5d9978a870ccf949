"""Describe the predictors: all rows where the outcome plays no part, else the training rows."""

from rarestack.diagnostics import describe
from rarestack.diagnostics.association import associations, correlation_matrix
from rarestack.diagnostics.selection_curve import input_table, selection_curve
from rarestack.settings.sections import Preprocess
from stages import store


def run(seed: int, preprocess: Preprocess) -> None:
    cohort, train = store.load("cohort/predictors.parquet"), store.load("split/train.parquet")
    outcomes, data = store.load("split/train_outcomes.parquet"), store.load("folds/training.joblib")
    linked = associations(train, outcomes.get("measurement", outcomes["event"]), seed)
    tables = {
        "numeric": describe.numeric_table(cohort),
        "categories": describe.category_table(cohort),
        "missingness": describe.missingness_table(cohort),
        "associations": linked,
        "distributions": describe.class_distributions(
            train[linked["column"]], outcomes["event"].to_numpy()
        ),
        "correlation_matrix": correlation_matrix(data, list(linked["column"]), preprocess),
    }
    if not preprocess.is_off:
        tables["inputs"] = input_table(data, preprocess)
    if preprocess.top_k:
        tables["selection_curve"] = selection_curve(data, preprocess)
    store.save_tables("description", tables)
