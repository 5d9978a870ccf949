"""A score already in use. It is ranked as it is, and calibrated where a risk is needed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, fit_logistic, platt_targets


@dataclass(frozen=True)
class ScoreCalibration:
    # Stands in for a missing score.
    fill: float
    # A score between 0 and 1 is taken for a risk, and calibrated in log-odds.
    is_risk: bool
    slope: float
    intercept: float

    @classmethod
    def fit(cls, score: Array, event: Array, weight: Array) -> Self:
        known = score[~np.isnan(score)]
        fill, is_risk = (
            float(np.median(known)) if len(known) else 0.0,
            bool(((known > 0) & (known < 1)).all()),
        )
        values = cls(fill, is_risk, 1, 0).log_odds(score)
        centre, spread = values.mean(), values.std() or 1
        standard = ((values - centre) / spread)[:, None]
        (slope,), intercept = fit_logistic(standard, platt_targets(event, weight), weight)
        return cls(fill, is_risk, float(slope / spread), float(intercept - slope * centre / spread))

    def rank(self, score: Array) -> Array:
        return np.where(np.isnan(score), self.fill, score)

    def log_odds(self, score: Array) -> Array:
        values = clipped_logit(self.rank(score)) if self.is_risk else self.rank(score)
        return self.slope * values + self.intercept

    def risk(self, score: Array) -> Array:
        return expit(self.log_odds(score))


def calibrate_existing(train: Dataset) -> dict[str, ScoreCalibration]:
    return {
        str(name): ScoreCalibration.fit(score.to_numpy(), train.event, train.fit_weight)
        for name, score in train.existing_scores.items()
    }


def existing_risks(calibrations: dict[str, ScoreCalibration], scores: pd.DataFrame) -> pd.DataFrame:
    risks = {name: own.risk(scores[name].to_numpy()) for name, own in calibrations.items()}
    return pd.DataFrame(risks, scores.index)
