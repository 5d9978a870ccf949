"""Training rows: screened, in a fixed order, thinned if many, and cut into the shared folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.folds import Fold, cut_folds, fold_structure
from rarestack.cohort.screening import outcome_copies
from rarestack.core.arrays import Array
from rarestack.encoding.columns import Columns
from rarestack.encoding.grading import graded_target
from rarestack.encoding.reference import Reference
from rarestack.encoding.rows import Rows
from rarestack.encoding.thinning import thin
from rarestack.settings.sections import Training


@dataclass(frozen=True)
class TrainingSet:
    rows: Rows
    folds: list[Fold]
    needs_refit: bool
    reference: Reference
    # The predictors that the training outcomes ruled out, each with the reason.
    unused: dict[str, str]
    # Each row's place in the dataset.
    places: Array

    @property
    def layout(self) -> pd.DataFrame:
        """Each row's `event`, `weight` and `fold`; the first block of forward folds has -1."""
        fold_of = np.full(len(self.rows), -1)
        for number, fold in enumerate(self.folds):
            fold_of[fold.held] = number
        return pd.DataFrame({"event": self.rows.event, "weight": self.rows.weight, "fold": fold_of})


def training_set(dataset: Dataset, settings: Training, seed: int) -> TrainingSet:
    unused = outcome_copies(dataset)
    columns = Columns.of(dataset.predictors.drop(columns=list(unused)), dataset.person)
    X, event, margin = columns.matrix(dataset.predictors), dataset.event, dataset.margin
    target = graded_target(margin) if settings.graded_labels and margin is not None else event * 1.0
    group, time = fold_structure(dataset)
    every = Rows(X, columns, event, target, dataset.fit_weight, group)
    kept, inflation = thin(every, _by_content(X, target, dataset), settings.most_rows, seed)
    rows = every.take(kept)
    rows.weight[:] *= inflation
    time = None if time is None else time[kept]
    folds = cut_folds(rows.event, rows.group, time, settings.folds, seed)
    # Early forward folds see little data, and a fold of a few sites lacks a large part of it.
    needs_refit = dataset.time is not None or len(folds) < settings.folds
    reference = Reference.of(X, columns, dataset.person, seed)
    return TrainingSet(rows, folds, needs_refit, reference, unused, kept)


def _by_content(X: Array, target: Array, dataset: Dataset) -> Array:
    """An order that is the same however the rows arrive."""
    content = pd.util.hash_pandas_object(pd.DataFrame(X, copy=False), index=False).to_numpy()
    ties = [values for values in (dataset.group, dataset.time) if values is not None]
    return np.lexsort([*ties, dataset.weight, target, content])
