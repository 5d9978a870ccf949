"""Everything needed to go from a raw row to a decision."""

import warnings
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic_core import to_jsonable_python
from scipy.special import expit

from rarestack.cohort.rules import CohortRules
from rarestack.core.arrays import Array
from rarestack.explanation.attribution import explain_stack
from rarestack.schema.cells import Cells
from rarestack.schema.schema import Schema
from rarestack.settings.sections import Reading
from rarestack.sources.table import as_table, read_table
from rarestack.stacking.stack import Stack

if TYPE_CHECKING:
    import shap

LIBRARIES = "rarestack catboost lightgbm xgboost xgboost-cpu numpy pandas scikit-learn"

RawRows: TypeAlias = pd.DataFrame | Path | str


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted model that takes raw rows. `rarestack.load` opens one.

    Each method takes a DataFrame, or the path of a table file. Columns are matched by name, and
    cleaned as they were in training.

    Attributes
    ----------
    threshold : float
        A row is flagged when its probability is at least this.
    provenance : dict
        Library versions, settings and training counts.

    Examples
    --------
    >>> model = load("model.zip")
    >>> model.predict_proba("new.csv").shape
    (60, 2)
    """

    schema: Schema
    cohort: CohortRules
    stack: Stack
    threshold: float
    title: str
    # Readable names of columns, for figures.
    names: dict[str, str]
    is_simulated: bool
    provenance: dict[str, Any]

    def predict_proba(self, frame: RawRows) -> Array:
        """Calibrated risks: as in scikit-learn, two columns, of which the second is the event's."""
        risk = expit(self.stack.log_odds(self._read(frame)[1]))
        return np.column_stack([1 - risk, risk])

    def predict(self, frame: RawRows) -> Array:
        """1 for each row whose probability reaches `threshold`, else 0."""
        return (self.predict_proba(frame)[:, 1] >= self.threshold).astype(int)

    def explain(self, frame: RawRows) -> pd.DataFrame:
        """Each predictor's share of each row's log-odds.

        Returns
        -------
        DataFrame
            A column for each predictor. A row's sum, plus `attrs["base"]`, is its log-odds.
        """
        predictors, X = self._read(frame)
        found = explain_stack(self.stack, X).columns
        table = pd.DataFrame(found.values, predictors.index, self.stack.columns.names)
        table.attrs["base"] = found.base
        return table

    def shap_explanation(self, frame: RawRows) -> "shap.Explanation":
        """The values of `explain` with the cleaned predictors, for any of shap's plots.

        Examples
        --------
        >>> explanation = load("model.zip").shap_explanation("new.csv")
        >>> explanation.feature_names[:2]
        ['age', 'dose']
        """
        from rarestack.explanation.to_shap import shap_explanation

        predictors, X = self._read(frame)
        found = explain_stack(self.stack, X).columns
        values = pd.DataFrame(found.values, columns=self.stack.columns.names)
        return shap_explanation(values, found.base, predictors)

    def save(self, path: Path | str) -> None:
        """Write the model file, whole or not at all. docs/model-format.md describes it."""
        from rarestack.model.archive import save

        save(self, path)

    def _read(self, rows: RawRows) -> tuple[pd.DataFrame, Array]:
        frame = None if isinstance(rows, Path | str) else pd.DataFrame(rows)
        table = read_table(Path(str(rows))) if frame is None else as_table(frame)
        predictors = self.schema.apply(Cells(table, Reading(), trained_on=self.schema.reading))
        X = self.stack.columns.matrix(predictors)
        for notice in unseen_notices(self.stack.columns.unseen(X)):
            warnings.warn(notice, stacklevel=3)
        return predictors if frame is None else predictors.set_axis(frame.index), X


def provenance(settings: dict[str, Any], event: Array) -> dict[str, Any]:
    """What a model was made from. No path and no time, so that reruns give the same bytes."""
    found = (each for name in LIBRARIES.split() for each in distributions(name=name))
    return {
        "versions": {library.name: library.version for library in found},
        "settings": to_jsonable_python(settings),
        "training_rows": len(event),
        "training_events": int(event.sum()),
    }


def unseen_notices(counts: dict[str, int]) -> list[str]:
    return [
        f"{name}: {count:,} rows hold a level not seen in training; they were scored without it."
        for name, count in counts.items()
    ]
