"""The metrics, computed for many resamples of the same rows at once."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, cross_entropy
from rarestack.core.parallel import run_together
from rarestack.decision.confusion import Confusion, ratio
from rarestack.evaluation.calibration import calibration_line
from rarestack.evaluation.influence import Linearised

HEADLINE = ("roc_auc", "pr_auc", "f1_pos", "balanced_accuracy", "precision", "recall", "log_loss")
_RATES = (
    "f1_pos", "balanced_accuracy", "precision", "recall", "specificity", "npv", "accuracy", "kappa",
    "flagged",
)  # fmt: skip
_LINE = ("calibration_slope", "calibration_intercept")
METRICS = (
    "roc_auc", "pr_auc", *_RATES, "log_loss", "brier", "observed_expected", *_LINE, "net_benefit",
)  # fmt: skip


@dataclass(frozen=True)
class Scored:
    """One model's probabilities for some labelled rows, and its threshold or each row's."""

    event: Array
    risk: Array
    threshold: Any
    weight: Array | None = None
    # What orders the rows, where that is not their risk.
    rank: Array | None = None
    # The fit that scored each row. Intercepts differ, so ROC-AUC compares rows of one fit only.
    fold: Array | None = None

    @cached_property
    def weights(self) -> Array:
        return np.ones(len(self.event)) if self.weight is None else self.weight

    def take(self, rows: Array) -> Self:
        values = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(own[rows] if isinstance(own, np.ndarray) else own for own in values))

    def metrics(self) -> dict[str, float]:
        found = self._plain_metrics | dict(zip(_LINE, self._line.coefficients, strict=True))
        return {name: float(found[name]) for name in METRICS}

    def headline(self) -> dict[str, float]:
        return {name: self._plain_metrics[name] for name in HEADLINE} | {
            "threshold": self.threshold
        }

    def by_unit(self, unit: Array, units: int) -> Callable[[Array], Array]:
        """A function from how often each resample counts each unit, to that resample's METRICS."""
        totals, line = run_together(
            lambda: self._totals(unit, units), lambda: self._line.by_unit(unit, units)
        )

        def metrics(times: Array) -> Array:
            found = totals.metrics(times) | dict(zip(_LINE, line.at(times).T, strict=True))
            return np.column_stack([found[name] for name in METRICS])

        return metrics

    @cached_property
    def _plain_metrics(self) -> dict[str, float]:
        """Those that need no fit."""
        once = self._totals(np.zeros(len(self.event), int), 1).metrics(np.ones((1, 1)))
        return {name: values.item() for name, values in once.items()}

    def _totals(self, unit: Array, units: int) -> "_Totals":
        cell = 2 * self.event + (self.risk >= self.threshold)
        counts = np.bincount(cell * units + unit, self.weights, 4 * units).reshape(4, units)
        # Net benefit is that of acting on flags, a false alarm costing the threshold's odds.
        cost = np.minimum(self.threshold, 0.999) / (1 - np.minimum(self.threshold, 0.999))
        terms = {
            "log_loss": cross_entropy(clipped_logit(self.risk), self.event),
            "brier": (self.risk - self.event) ** 2,
            "expected": self.risk,
            "net_benefit": (cell == 3) - cost * (cell == 1),
        }
        sums = {name: np.bincount(unit, own * self.weights, units) for name, own in terms.items()}
        band, shape = self._bands
        bands = coo_array((self.weights, (band, unit)), (np.prod(shape), units), dtype=float)
        return _Totals(counts, sums, bands, shape)

    @cached_property
    def _folds(self) -> Array:
        if self.fold is None:
            return np.zeros(len(self.event), int)
        return np.unique(self.fold, return_inverse=True)[1]

    @cached_property
    def _bands(self) -> tuple[Array, tuple[int, int, int]]:
        """Ranking metrics need only each row's band: at an event's score, or between two."""
        falling = -(self.risk if self.rank is None else self.rank)
        marks = np.append(np.unique(falling[self.event == 1]), np.inf)
        above = np.searchsorted(marks, falling)
        band = 2 * above + (marks[above] == falling)
        shape = 2, int(self._folds.max()) + 1, 2 * len(marks)
        return np.ravel_multi_index((self.event, self._folds, band), shape), shape

    @cached_property
    def _line(self) -> Linearised:
        return calibration_line(self.event, self.risk, self.weights, self._folds)


@dataclass(frozen=True)
class _Totals:
    """What each unit of rows adds to the metrics. Units lie along the last axis."""

    confusion: Array
    sums: dict[str, Array]
    # The weight in each outcome, fold and band, of which there are `shape`.
    bands: coo_array
    shape: tuple[int, int, int]

    def metrics(self, times: Array) -> dict[str, Array]:
        counts = Confusion(*self.confusion @ times.T)
        with np.errstate(invalid="ignore", divide="ignore"):  # undefined without both classes
            means = {name: times @ own / counts.rows for name, own in self.sums.items()}
            expected, observed = means.pop("expected"), (counts.tp + counts.fn) / counts.rows
            means["observed_expected"] = observed / np.where(expected, expected, np.nan)
            ranking = self._ranking(times)
        return ranking | means | {name: getattr(counts, name) for name in _RATES}

    def _ranking(self, times: Array) -> dict[str, Array]:
        others, events = np.reshape(self.bands @ times.T, (*self.shape, len(times)))
        fp = others.cumsum(axis=1)
        fold_others = fp[:, -1:]
        beaten = ratio(fold_others - fp + others / 2, fold_others)
        compared = (events * (fold_others > 0)).sum(axis=(0, 1))
        events_pooled, fp_pooled = events.sum(axis=0), fp.sum(axis=0)
        tp = events_pooled.cumsum(axis=0)
        return {
            "roc_auc": (events * beaten).sum(axis=(0, 1)) / compared,
            "pr_auc": (events_pooled * ratio(tp, tp + fp_pooled)).sum(axis=0) / tp[-1],
        }
