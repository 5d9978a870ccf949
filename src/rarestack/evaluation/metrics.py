"""The metrics, computed for many weightings of the same rows at once."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, cross_entropy
from rarestack.decision.confusion import Confusion, ratio
from rarestack.evaluation.calibration import calibration_line

HEADLINE = ("roc_auc", "pr_auc", "f1_pos", "balanced_accuracy", "precision", "recall", "log_loss")
_RATES = "f1_pos balanced_accuracy precision recall specificity npv accuracy kappa flagged"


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
        once = self.weighted_metrics(np.ones((1, len(self.event))))
        return {name: float(values[0]) for name, values in once.items()}

    def headline(self) -> dict[str, float]:
        metrics = self.metrics()
        return {name: metrics[name] for name in HEADLINE} | {"threshold": self.threshold}

    def weighted_metrics(self, times: Array) -> dict[str, Array]:
        """Each metric for each row of `times`, which says how often to count every case."""
        (line, influence), sums = self._line, self._terms @ times.T
        counts = Confusion(*sums[:4])
        with np.errstate(invalid="ignore", divide="ignore"):  # undefined without both classes
            log_loss, brier, expected, benefit = sums[4:] / counts.rows
            ranking = self._ranking(times if self.weight is None else times * self.weight)
            observed = (counts.tp + counts.fn) / counts.rows / np.where(expected, expected, np.nan)
        share_kept = counts.rows[:, None] / self.weights.sum()  # well below 1 without a site
        slope, intercept = (line + (times - 1) @ influence / share_kept).T
        return {
            **ranking,
            **{name: getattr(counts, name) for name in _RATES.split()},
            "log_loss": log_loss,
            "brier": brier,
            "observed_expected": observed,
            "calibration_slope": slope,
            "calibration_intercept": intercept,
            "net_benefit": benefit,
        }

    def _ranking(self, weights: Array) -> dict[str, Array]:
        band, bands, folds = self._bands
        totals = np.array([np.bincount(band, own, folds * 2 * bands) for own in weights])
        others, events = totals.reshape(-1, folds, 2, bands).transpose(2, 0, 1, 3)
        fp, fold_others = others.cumsum(axis=2), others.sum(axis=2, keepdims=True)
        beaten = ratio(fold_others - fp + others / 2, fold_others)
        compared = (events * (fold_others > 0)).sum(axis=(1, 2))
        events_pooled, fp_pooled = events.sum(axis=1), fp.sum(axis=1)
        tp = events_pooled.cumsum(axis=1)
        return {
            "roc_auc": (events * beaten).sum(axis=(1, 2)) / compared,
            "pr_auc": (events_pooled * ratio(tp, tp + fp_pooled)).sum(axis=1) / tp[:, -1],
        }

    @cached_property
    def _folds(self) -> Array:
        if self.fold is None:
            return np.zeros(len(self.event), int)
        return np.unique(self.fold, return_inverse=True)[1]

    @cached_property
    def _bands(self) -> tuple[Array, int, int]:
        """Ranking metrics need only each row's band: at an event's score, or between two."""
        falling = -(self.risk if self.rank is None else self.rank)
        marks = np.unique(falling[self.event == 1])
        band = np.searchsorted(marks, falling) + np.searchsorted(marks, falling, "right")
        bands = 2 * len(marks) + 1
        return band + bands * (self.event + 2 * self._folds), bands, int(self._folds.max()) + 1

    @cached_property
    def _terms(self) -> Array:
        """What each row adds to the four confusion counts, and then to four means.

        Net benefit is that of acting on flags, a false alarm costing the threshold's odds.
        """
        flag = self.risk >= self.threshold
        cells = 2 * self.event + flag == np.arange(4)[:, None]
        cost = np.minimum(self.threshold, 0.999) / (1 - np.minimum(self.threshold, 0.999))
        benefit = flag * np.where(self.event, 1, -cost)
        loss = cross_entropy(clipped_logit(self.risk), self.event)
        terms = np.vstack([cells, loss, (self.risk - self.event) ** 2, self.risk, benefit])
        terms *= self.weights
        return terms

    @cached_property
    def _line(self) -> tuple[Array, Array]:
        return calibration_line(self.event, self.risk, self.weights, self._folds)
