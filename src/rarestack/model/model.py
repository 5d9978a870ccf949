"""Everything needed to go from a raw row to a decision."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from rarestack.cohort.build import Rules
from rarestack.core.logistic import sigmoid
from rarestack.core.stored import Array
from rarestack.diagnostics.drift import Reference
from rarestack.explanation.attribution import explain_stack
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Reading
from rarestack.sources.table import as_table
from rarestack.stacking.stack import Stack


class Model(Rules):
    stack: Stack
    threshold: float
    reference: Reference
    # How the study's own file spelt numbers and dates.
    reading: Reading
    title: str
    names: dict[str, str]
    is_simulated: bool
    provenance: dict[str, Any]

    def predict_proba(self, frame: pd.DataFrame) -> Array:
        """As in scikit-learn, two columns: the second is the probability of the event."""
        risk = sigmoid(self.stack.log_odds(self._matrix_of(frame)))
        return np.column_stack([1 - risk, risk])

    def predict(self, frame: pd.DataFrame) -> Array:
        """1 for each row whose probability reaches the threshold, else 0."""
        return (self.predict_proba(frame)[:, 1] >= self.threshold).astype(int)

    def explain(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Each predictor's share of each row's log-odds; `attrs["base"]` holds the remainder."""
        parts = explain_stack(self.stack, self._matrix_of(frame), self.reference.background).columns
        table = pd.DataFrame(parts.values, frame.index, self.stack.columns.names)
        table.attrs["base"] = parts.base
        return table

    def matrix(self, cells: Cells) -> Array:
        return self.stack.columns.matrix(self.cleaning.apply(cells))

    def _matrix_of(self, frame: pd.DataFrame) -> Array:
        X = self.matrix(Cells(as_table(pd.DataFrame(frame)), Reading(), habit=self.reading))
        for notice in unseen_notices(self.stack.columns.unseen(X)):
            warnings.warn(notice, stacklevel=3)
        return X


def unseen_notices(counts: dict[str, int]) -> list[str]:
    return [
        f"{name}: {count:,} rows hold a level not seen in training; they were scored without it."
        for name, count in counts.items()
    ]
