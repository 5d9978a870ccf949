"""Every table that describes a study's data."""

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, Tables
from rarestack.diagnostics import describe
from rarestack.diagnostics.association import associations, correlation_matrix
from rarestack.diagnostics.characteristics import characteristics
from rarestack.diagnostics.sample_size import sample_size
from rarestack.diagnostics.selection_curve import input_table, selection_curve
from rarestack.encoding.training_set import TrainingSet
from rarestack.settings.sections import Preprocess

MOST_CHARACTERISTICS = 60


def description_tables(
    cohort: Dataset,
    partitions: dict[str, Array],
    measured: str,
    data: TrainingSet,
    preprocess: Preprocess,
    seed: int,
) -> Tables:
    """Of the whole `cohort`; but what could guide modelling is of the training rows alone.

    `measured` names the outcome's column.
    """
    train, everyone = cohort.take(partitions["train"]), cohort.predictors[data.rows.columns.names]
    predictors = train.predictors[everyone.columns]
    measurement = {} if cohort.measurement is None else {measured: cohort.measurement}
    outcome = train.event if train.measurement is None else train.measurement
    linked = associations(predictors, pd.Series(outcome), train.person, seed)
    ranked = list(linked["column"])
    tables = {
        "numeric": describe.numeric_table(everyone.assign(**measurement), cohort.person),
        "categories": describe.category_table(everyone, cohort.person),
        "sample_size": sample_size(Dataset(everyone, cohort.outcomes)),
        "missingness": describe.missingness_table(everyone),
        "associations": linked,
        "distributions": describe.class_distributions(
            predictors[ranked], train.event, train.person
        ),
        "correlation_matrix": correlation_matrix(data.rows, ranked, preprocess),
    }
    leading = everyone.loc[:, everyone.columns.isin(ranked[:MOST_CHARACTERISTICS])]
    tables |= _table_1(cohort, leading.assign(**measurement), partitions)
    if not preprocess.is_off:
        tables["inputs"] = input_table(data, preprocess)
    if preprocess.top_k:
        tables["selection_curve"] = selection_curve(data, preprocess)
    return {name: table for name, table in tables.items() if len(table)}


def _table_1(cohort: Dataset, columns: pd.DataFrame, partitions: dict[str, Array]) -> Tables:
    """The subgroups come first, since they are usually the demographics."""
    shown = cohort.subgroups.drop(columns=columns.columns, errors="ignore").join(columns)
    shown = shown[list(dict.fromkeys([*cohort.subgroups, *columns]))]
    by_outcome = {"no_event": cohort.event == 0, "event": cohort.event == 1}
    by_partition = {name: np.isin(np.arange(len(cohort)), own) for name, own in partitions.items()}
    groupings = {"by_outcome": by_outcome, "by_partition": by_partition}
    return {
        f"characteristics_{name}": characteristics(shown, groups, cohort.weight, cohort.person)
        for name, groups in groupings.items()
    }
