"""Training rows in a fixed order, thinned if many, and cut into the folds that learners share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.folds import Fold, cut_folds
from rarestack.core.stored import Array
from rarestack.encoding.columns import Columns
from rarestack.encoding.grading import graded_target
from rarestack.learners.contract import Rows
from rarestack.settings.sections import Training

LEAST_NON_EVENTS_PER_EVENT = 4


@dataclass(frozen=True)
class TrainingSet:
    columns: Columns
    rows: Rows
    folds: list[Fold]
    is_forward: bool

    @property
    def layout(self) -> pd.DataFrame:
        """Each row's `event`, `weight` and `fold`; the first block of forward folds has -1."""
        fold_of = np.full(len(self.rows), -1)
        for number, fold in enumerate(self.folds):
            fold_of[fold.held] = number
        return pd.DataFrame({"event": self.rows.event, "weight": self.rows.weight, "fold": fold_of})


def training_set(
    predictors: pd.DataFrame, outcomes: pd.DataFrame, settings: Training, seed: int
) -> TrainingSet:
    """`outcomes` has `event`, and may have `margin`, `group` and `time`."""
    columns = Columns.of(predictors)
    X, event = columns.matrix(predictors), outcomes["event"].to_numpy(int)
    graded = settings.graded_labels and "margin" in outcomes
    target = graded_target(outcomes["margin"].to_numpy(float)) if graded else event * 1.0
    order = _by_content(X, target, outcomes)
    kept, weight = _thin(event[order], settings.most_rows, seed)
    order = order[kept]
    rows = Rows(X[order], columns.sizes, event[order], target[order], weight)
    folds = cut_folds(outcomes.iloc[order], settings.folds, seed)
    return TrainingSet(columns, rows, folds, "time" in outcomes)


def kept_non_events(event: Array, most_rows: int | None) -> int:
    events = int(event.sum())
    room = max((most_rows or len(event)) - events, LEAST_NON_EVENTS_PER_EVENT * events)
    return min(room, len(event) - events)


def _by_content(X: Array, target: Array, outcomes: pd.DataFrame) -> Array:
    """An order that is the same however the rows arrive."""
    content = pd.util.hash_pandas_object(pd.DataFrame(X, copy=False), index=False).to_numpy()
    ties = [outcomes[role].to_numpy() for role in ("group", "time") if role in outcomes]
    return np.lexsort([*ties, target, content])


def _thin(event: Array, most_rows: int | None, seed: int) -> tuple[Array, Array]:
    """Keep every event and a sample of the rest, weighted to stand for all of them."""
    events, others = np.flatnonzero(event), np.flatnonzero(event == 0)
    room = kept_non_events(event, most_rows)
    if room == len(others):
        return np.arange(len(event)), np.ones(len(event))
    sample = np.random.default_rng(seed).choice(others, room, replace=False)
    kept = np.sort(np.concatenate([events, sample]))
    return kept, np.where(event[kept], 1.0, len(others) / room)
