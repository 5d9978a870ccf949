"""Every table that describes a study's data."""

import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.diagnostics import describe
from rarestack.diagnostics.association import associations, correlation_matrix
from rarestack.diagnostics.sample_size import sample_size
from rarestack.diagnostics.selection_curve import input_table, selection_curve
from rarestack.encoding.training_set import TrainingSet
from rarestack.settings.sections import Preprocess


def description_tables(
    cohort: Dataset, train: Dataset, data: TrainingSet, preprocess: Preprocess, seed: int
) -> dict[str, pd.DataFrame]:
    """Of the whole `cohort` where the outcome plays no part, else of the training rows."""
    everyone, predictors = (
        cohort.predictors[data.rows.columns.names],
        train.predictors[data.rows.columns.names],
    )
    outcome = train.event if train.measurement is None else train.measurement
    linked = associations(predictors, pd.Series(outcome), seed)
    ranked = list(linked["column"])
    tables = {
        "numeric": describe.numeric_table(everyone, cohort.person),
        "categories": describe.category_table(everyone, cohort.person),
        "sample_size": sample_size(Dataset(everyone, cohort.outcomes)),
        "missingness": describe.missingness_table(everyone),
        "associations": linked,
        "distributions": describe.class_distributions(
            predictors[ranked], train.event, train.person
        ),
        "correlation_matrix": correlation_matrix(data.rows, ranked, preprocess),
    }
    if not preprocess.is_off:
        tables["inputs"] = input_table(data, preprocess)
    if preprocess.top_k:
        tables["selection_curve"] = selection_curve(data, preprocess)
    return {name: table for name, table in tables.items() if len(table)}
