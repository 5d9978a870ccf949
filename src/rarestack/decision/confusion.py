"""Confusion counts. A row is flagged when its probability is at least the threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rarestack.core.arrays import Array


def ratio(part: Any, whole: Any) -> Any:
    """`part / whole`, and 0 where there is no whole."""
    return part / np.where(whole == 0, 1, whole)


@dataclass(frozen=True)
class Confusion:
    """Counts at one threshold, or arrays of counts at many."""

    tn: Any
    fp: Any
    fn: Any
    tp: Any

    @property
    def rows(self) -> Any:
        return self.tn + self.fp + self.fn + self.tp

    @property
    def precision(self) -> Any:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Any:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Any:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def npv(self) -> Any:
        """The negative predictive value."""
        return ratio(self.tn, self.tn + self.fn)

    @property
    def f1_pos(self) -> Any:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def f1_macro(self) -> Any:
        return (self.f1_pos + ratio(2 * self.tn, 2 * self.tn + self.fp + self.fn)) / 2

    @property
    def balanced_accuracy(self) -> Any:
        return (self.recall + self.specificity) / 2

    @property
    def accuracy(self) -> Any:
        return ratio(self.tp + self.tn, self.rows)

    @property
    def flagged(self) -> Any:
        return ratio(self.tp + self.fp, self.rows)

    @property
    def kappa(self) -> Any:
        events = ratio(self.tp + self.fn, self.rows)
        by_chance = self.flagged * events + (1 - self.flagged) * (1 - events)
        return ratio(self.accuracy - by_chance, 1 - by_chance)


def confusion_at(
    event: Array, risk: Array, threshold: float, weight: Array | None = None
) -> Confusion:
    return Confusion(*np.bincount(2 * event + (risk >= threshold), weight, 4).tolist())


def sweep(event: Array, risk: Array, weight: Array | None = None) -> tuple[Array, Confusion]:
    """Every distinct score, from the highest down, and the counts with it as the threshold."""
    order = np.argsort(-risk, kind="stable")
    risk, event = risk[order], event[order]
    weight = np.ones(len(risk)) if weight is None else weight[order]
    last_of_tie = np.append(risk[1:] != risk[:-1], True)
    tp, fp = np.cumsum(weight * event)[last_of_tie], np.cumsum(weight * (1 - event))[last_of_tie]
    return risk[last_of_tie], Confusion(tn=fp[-1] - fp, fp=fp, fn=tp[-1] - tp, tp=tp)
