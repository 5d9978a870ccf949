"""Calibrators: maps from a score's log-odds to those of the true risk, never falling."""

from typing import Any, Literal, Self

import numpy as np

from rarestack.core.logistic import fit_logistic, logit
from rarestack.core.stored import Array, Stored

LEAST_SLOPE = 1e-3


class Platt(Stored):
    method: Literal["platt"] = "platt"
    slope: float
    intercept: float

    @classmethod
    def fit(cls, score: Array, event: Array, weight: Array) -> Self:
        # Platt's own smoothed labels, which keep the slope finite when the classes separate.
        others, events = np.bincount(event, weight, minlength=2)
        target = np.where(event, (events + 1) / (events + 2), 1 / (others + 2))
        (slope,), intercept = fit_logistic(score[:, None], target, weight)
        if slope < LEAST_SLOPE:  # no signal: keep the order, and predict about the event rate
            centre = np.average(score, weights=weight)
            slope = LEAST_SLOPE
            intercept = float(logit(events / (events + others)) - slope * centre)
        return cls(slope=slope, intercept=intercept)

    def apply(self, score: Array) -> Array:
        return self.slope * score + self.intercept


class Isotonic(Stored):
    method: Literal["isotonic"] = "isotonic"
    scores: Array
    risks: Array

    @classmethod
    def fit(cls, score: Array, event: Array, weight: Array) -> Self:
        from sklearn.isotonic import IsotonicRegression

        floor = 1 / (weight.sum() + 2)  # no sample supports a risk of exactly 0 or 1
        steps = IsotonicRegression(y_min=floor, y_max=1 - floor).fit(score, event, weight)
        return cls(scores=steps.X_thresholds_, risks=steps.y_thresholds_)

    def apply(self, score: Array) -> Array:
        return logit(np.interp(score, self.scores, self.risks))


class Uncalibrated(Stored):
    method: Literal["none"] = "none"

    @classmethod
    def fit(cls, score: Array, event: Array, weight: Array) -> Self:
        return cls()

    def apply(self, score: Array) -> Array:
        return score


Calibrator = Platt | Isotonic | Uncalibrated
CALIBRATORS: dict[str, Any] = {
    "platt": Platt,
    "isotonic": Isotonic,
    "none": Uncalibrated,
}
