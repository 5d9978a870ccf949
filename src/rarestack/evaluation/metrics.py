"""The headline metrics, computed for many weightings of the same rows at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, cross_entropy
from rarestack.decision.confusion import Confusion, ratio

HEADLINE = ("roc_auc", "pr_auc", "f1_pos", "balanced_accuracy", "precision", "recall", "log_loss")


@dataclass(frozen=True)
class Scored:
    """One model's probabilities for some labelled rows, and its threshold."""

    event: Array
    risk: Array
    threshold: float

    def take(self, rows: Array) -> "Scored":
        return Scored(self.event[rows], self.risk[rows], self.threshold)

    def metrics(self) -> dict[str, float]:
        once = self.weighted_metrics(np.ones((1, len(self.event))))
        return {name: float(values[0]) for name, values in once.items()}

    def headline(self) -> dict[str, float]:
        metrics = self.metrics()
        return {name: metrics[name] for name in HEADLINE} | {"threshold": self.threshold}

    def weighted_metrics(self, weights: Array) -> dict[str, Array]:
        """Each metric for each row of `weights`, which says how often to count every case."""
        band, bands, cell, losses = self._layout
        totals = np.array([np.bincount(band, own, 2 * bands) for own in weights])
        others, events = totals[:, :bands], totals[:, bands:]
        fp, tp = others.cumsum(axis=1), events.cumsum(axis=1)
        counts = Confusion(*np.array([np.bincount(cell, own, 4) for own in weights]).T)
        log_loss, brier, expected = (weights @ losses / counts.rows[:, None]).T
        beaten = fp[:, -1:] - fp + others / 2
        with np.errstate(invalid="ignore", divide="ignore"):  # undefined without both classes
            ranking = {
                "roc_auc": (events * beaten).sum(axis=1) / (tp[:, -1] * fp[:, -1]),
                "pr_auc": (events * ratio(tp, tp + fp)).sum(axis=1) / tp[:, -1],
                "observed_expected": tp[:, -1] / counts.rows / np.where(expected, expected, np.nan),
            }
        rates = ("f1_pos", "balanced_accuracy", "precision", "recall", "specificity")
        decisions = {
            name: getattr(counts, name) for name in (*rates, "accuracy", "kappa", "flagged")
        }
        return ranking | decisions | {"log_loss": log_loss, "brier": brier}

    @cached_property
    def _layout(self) -> tuple[Array, int, Array, Any]:
        """Ranking metrics need only each row's band: at an event's score, or between two."""
        marks = np.unique(-self.risk[self.event == 1])
        band = np.searchsorted(marks, -self.risk) + np.searchsorted(marks, -self.risk, "right")
        bands = 2 * len(marks) + 1
        errors = [
            cross_entropy(clipped_logit(self.risk), self.event),
            (self.risk - self.event) ** 2,
        ]
        cell = 2 * self.event + (self.risk >= self.threshold)
        return band + bands * self.event, bands, cell, np.column_stack([*errors, self.risk])
