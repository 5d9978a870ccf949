"""Zones, by class-conditional conformal prediction: rule out, uncertain, or rule in."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.decision.rules import ROUNDING, choose_threshold, clear_of_rounding
from rarestack.settings.sections import Threshold

ZONES = ("rule_out", "uncertain", "rule_in")


@dataclass(frozen=True)
class Zones:
    """A risk below `low` rules out, and one above `high` rules in. At 0, or 1, a zone is empty."""

    low: float
    high: float

    @classmethod
    def choose(
        cls, event: Array, risk: Array, settings: Threshold, weight: Array | None = None
    ) -> Self:
        """From held-out scores.

        On average over samples, at most `settings.rule_out` of new events are ruled out, and at
        most `settings.rule_in` of new non-events ruled in. That needs independent rows, drawn like
        the future ones; groups or drift void it.
        """
        weight, is_event = np.ones(len(event)) if weight is None else weight, event == 1
        low = _lower_bound(risk[is_event], weight[is_event], settings.rule_out)
        high = _lower_bound(-risk[~is_event], weight[~is_event], settings.rule_in)
        low = 0 if low is None else clear_of_rounding(low)
        high = 1 if high is None else min(-high * (1 + ROUNDING), 1)
        # Where the two would overlap, a row is unlike both classes, which is uncertain too.
        return cls(float(min(low, high)), float(max(low, high)))

    def of(self, risk: Array) -> Array:
        return np.array(ZONES)[self.place(risk)]

    def place(self, risk: Array) -> Array:
        """Of each risk's zone, in ZONES."""
        return (risk >= self.low).astype(int) + (risk > self.high)


def cut_offs(scores: pd.DataFrame, settings: Threshold) -> tuple[float, Zones]:
    """The threshold and the zones, from the `event`, `risk` and `weight` of held-out rows."""
    event, risk, weight = (scores[name].to_numpy() for name in ("event", "risk", "weight"))
    threshold = choose_threshold(event, risk, settings, weight)
    return threshold, Zones.choose(event, risk, settings, weight)


def _lower_bound(scores: Array, weight: Array, share: float) -> float | None:
    """The highest of `scores` that a new one falls below at most `share` of the time."""
    order, new_row = np.argsort(scores), (weight @ weight) / weight.sum()
    below = weight[order].cumsum() - weight[order] + new_row
    allowed = below <= share * (weight.sum() + new_row) * (1 + 1e-9)
    return float(scores[order][allowed][-1]) if allowed.any() else None
