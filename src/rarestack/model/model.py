"""Everything needed to go from a raw row to a decision."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.baselines.existing import ScoreCalibration
from rarestack.cohort.rules import CohortRules
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.remedies import speaking_of
from rarestack.decision.zones import Zones
from rarestack.explanation.attribution import explain_stack
from rarestack.model.fitted_rows import FittedRows
from rarestack.model.guards import Guards
from rarestack.schema.cells import Cells
from rarestack.schema.schema import Schema
from rarestack.settings.sections import Reading, parse
from rarestack.sources.table import as_table, read_pieces
from rarestack.stacking.stack import Stack

if TYPE_CHECKING:
    import shap

RawRows: TypeAlias = pd.DataFrame | Path | str
Values: TypeAlias = dict[str, pd.Series]


@dataclass(frozen=True)
class Comparator:
    name: str
    calibration: ScoreCalibration
    threshold: float


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted model that takes raw rows. `rarestack.load` opens one.

    Each method takes a DataFrame, or the path of a table file. Columns are matched by name, and
    cleaned as they were in training. Blank predictors, values far out of range, unseen levels
    and ineligible rows are scored, with a warning. The keywords are `decimal`, `day_first`,
    `encoding`, `sheet` and `missing`, as in params.yaml; and `allow_out_of_range=True`, which
    scores a column that seems to be in other units.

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
    fitted_rows: FittedRows | None = None
    # Each existing score's calibration and threshold, for `validate`.
    comparators: Sequence[Comparator] = ()
    # None in a model from format 1.
    zones: Zones | None = None

    def predict_proba(self, frame: RawRows, **keywords: Any) -> Array:
        """Calibrated risks: as in scikit-learn, two columns, of which the second is the event's."""
        risk = self.risk(self._read(frame, **keywords)[1])
        return np.column_stack([1 - risk, risk])

    def predict(self, frame: RawRows, **keywords: Any) -> Array:
        """1 for each row whose probability reaches `threshold`, else 0."""
        return (self.predict_proba(frame, **keywords)[:, 1] >= self.threshold).astype(int)

    def predict_zone(self, frame: RawRows, **keywords: Any) -> Array:
        """`rule_out`, `uncertain` or `rule_in` for each row; docs/methods.md has the guarantee."""
        return self.zone(self.predict_proba(frame, **keywords)[:, 1])

    def explain(self, frame: RawRows, **keywords: Any) -> pd.DataFrame:
        """Each predictor's share of each row's log-odds.

        Returns
        -------
        DataFrame
            A column for each predictor. A row's sum, plus `attrs["base"]`, is its log-odds.
        """
        found = explain_stack(self.stack, self._read(frame, **keywords)[1]).columns
        index = frame.index if isinstance(frame, pd.DataFrame) else None
        table = pd.DataFrame(found.values, index, self.stack.columns.names)
        table.attrs["base"] = found.base
        return table

    def shap_explanation(self, frame: RawRows, **keywords: Any) -> "shap.Explanation":
        """The values of `explain` with the cleaned predictors, for any of shap's plots.

        Examples
        --------
        >>> explanation = load("model.zip").shap_explanation("new.csv")
        >>> explanation.feature_names[:2]
        ['age', 'dose']
        """
        from rarestack.explanation.to_shap import shap_explanation

        pieces, X = self._read(frame, **keywords)
        predictors = pd.concat(map(self.schema.predictors_from, pieces), ignore_index=True)
        found = explain_stack(self.stack, X).columns
        values = pd.DataFrame(found.values, columns=self.stack.columns.names)
        return shap_explanation(values, found.base, predictors)

    def save(self, path: Path | str) -> None:
        """Write the model file, whole or not at all. docs/model-format.md describes it."""
        from rarestack.model.archive import save

        save(self, path)

    def guards(self) -> Guards:
        return Guards(self.schema.columns, self.cohort)

    def clean(
        self, cells: Cells, guards: Guards, rows: pd.Index | None = None
    ) -> tuple[Values, Array]:
        """The clean columns of `rows` and their matrix. Every interface comes this way."""
        if rows is None:
            guards.add_eligibility(cells)
        values = self.schema.read(cells)
        if rows is not None and len(rows) < len(cells):
            values = {name: own.loc[rows] for name, own in values.items()}
        X = self.stack.columns.matrix(self.schema.with_indices(values))
        guards.add(values, self.stack.columns.unseen(X))
        return values, X

    def risk(self, X: Array) -> Array:
        return expit(self.stack.log_odds(X))

    def zone(self, risk: Array) -> Array:
        if self.zones is None:
            raise UserError(
                "This model is older than zones. Export it again with `rarestack run`, or give it "
                "zones with `rarestack recalibrate`."
            )
        return self.zones.of(risk)

    def _read(
        self, rows: RawRows, allow_out_of_range: bool = False, **keywords: Any
    ) -> tuple[list[Values], Array]:
        frame, guards = None if isinstance(rows, Path | str) else pd.DataFrame(rows), self.guards()
        with speaking_of("keywords"):
            reading, cells, pieces = parse(Reading, keywords), None, []
            for table in (
                read_pieces(Path(str(rows)), reading) if frame is None else [as_table(frame)]
            ):
                cells = Cells(table, reading, cells)
                pieces.append(self.clean(cells, guards))
            if not allow_out_of_range:
                guards.check_units()
        for notice in [*table.remarks, *guards.notices()]:
            warnings.warn(notice, stacklevel=3)
        values, matrices = zip(*pieces, strict=True)
        return list(values), np.vstack(matrices)
