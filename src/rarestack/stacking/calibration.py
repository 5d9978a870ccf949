"""Calibrators: maps from a score's log-odds to those of the true risk, never falling."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from rarestack.core.arrays import Array
from rarestack.core.logistic import fit_logistic, platt_targets

LEAST_SLOPE = 1e-3
# The prior standard deviation of the slope of a score that should need no calibration.
TRUSTED_SLOPE_SD = 0.05


@dataclass(frozen=True)
class Platt:
    slope: float
    intercept: float

    @classmethod
    def fit(cls, score: Array, event: Array, weight: Array) -> Self:
        (slope,), intercept = fit_logistic(score[:, None], platt_targets(event, weight), weight)
        if slope < LEAST_SLOPE:  # no signal: keep the order, and predict about the event rate
            slope = LEAST_SLOPE
            rate, centre = np.average([event, score], axis=1, weights=weight)
            intercept = logit(rate) - slope * centre
        return cls(float(slope), float(intercept))

    def shrunk(self, score: Array, weight: Array) -> Self:
        """Turned toward a slope of 1, about the point that keeps the mean risk."""
        risk = expit(self.apply(score))
        information = weight * risk * (1 - risk)
        centre = np.average(score, weights=information)
        turn = (1 - self.slope) / (1 + TRUSTED_SLOPE_SD**2 * information @ (score - centre) ** 2)
        return type(self)(float(self.slope + turn), float(self.intercept - turn * centre))

    def apply(self, score: Array) -> Array:
        return self.slope * score + self.intercept

    def then(self, line: "Platt") -> Self:
        return type(self)(line.slope * self.slope, line.slope * self.intercept + line.intercept)


@dataclass(frozen=True)
class Isotonic:
    """Centred isotonic regression: the steps are joined at their centres, so that risks rise."""

    scores: Array
    risks: Array

    @classmethod
    def fit(cls, score: Array, event: Array, weight: Array) -> Self:
        from sklearn.isotonic import IsotonicRegression

        floor = 1 / (weight.sum() + 2)  # no sample supports a risk of exactly 0 or 1
        steps = IsotonicRegression(y_min=floor, y_max=1 - floor).fit(score, event, weight)
        risks, step = np.unique(steps.predict(score).round(12), return_inverse=True)
        return cls(np.bincount(step, weight * score) / np.bincount(step, weight), risks)

    def apply(self, score: Array) -> Array:
        return logit(np.interp(score, self.scores, self.risks))

    def then(self, line: Platt) -> Self:
        return type(self)(self.scores, expit(line.apply(logit(self.risks))))


Calibrator = Platt | Isotonic
UNCALIBRATED = Platt(slope=1.0, intercept=0.0)


def fit_calibrator(
    method: str, score: Array, event: Array, weight: Array, is_trusted: bool = False
) -> Calibrator:
    if method == "none":
        return UNCALIBRATED
    if method == "isotonic":
        return Isotonic.fit(score, event, weight)
    platt = Platt.fit(score, event, weight)
    return platt.shrunk(score, weight) if is_trusted else platt
