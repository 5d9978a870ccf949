"""Inputs for linear models and networks: numbers with tamed tails, and hinges to bend them."""

from typing import Self

import numpy as np

from rarestack.core.stored import Array, Stored
from rarestack.encoding.encoder import Encoder, owned_by
from rarestack.encoding.levels import (
    MANY_LEVELS,
    Indicators,
    LevelRisks,
    cross_fit_risks,
    risk_owners,
)
from rarestack.learners.contract import Rows

MOST_COLUMNS = 80
LEAST_ROWS = 5
MOST_DEVIATIONS = 6


class Squash(Stored):
    """Standardised asinh: linear near the median, logarithmic in the tails, 0 where missing."""

    centre: Array
    width: Array
    mean: Array
    deviation: Array

    @classmethod
    def fit(cls, numbers: Array) -> Self:
        summaries = np.array([_summary(column) for column in numbers.T], np.float32)
        centre, width, mean, deviation = summaries.reshape(-1, 4).T.copy()
        return cls(centre=centre, width=width, mean=mean, deviation=deviation)

    def encode(self, numbers: Array) -> Array:
        squashed = (np.arcsinh((numbers - self.centre) / self.width) - self.mean) / self.deviation
        squashed[np.isnan(squashed)] = 0
        return squashed.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=squashed)


class SmoothInputs(Encoder):
    numeric: Array
    squash: Squash
    hinged: Array
    knots: Array
    flagged: Array
    indicators: Indicators
    risks: list[LevelRisks]
    risk_squash: Squash

    @classmethod
    def fit_encode(cls, rows: Rows, hinges: int, seed: int) -> tuple[Self, Array]:
        numeric = _strongest(rows, np.flatnonzero(rows.sizes == 0))
        numbers = rows.X[:, numeric]
        squash = Squash.fit(numbers)
        hinged, knots = _knots(np.where(np.isnan(numbers), np.nan, squash.encode(numbers)), hinges)
        flagged = numeric[np.isnan(numbers).sum(axis=0) >= LEAST_ROWS]
        many = rows.sizes > MANY_LEVELS
        few = np.flatnonzero((rows.sizes > 0) & ~many)
        indicators = Indicators.fit(rows, few, LEAST_ROWS, MANY_LEVELS)
        risks, cross_fitted = cross_fit_risks(rows, np.flatnonzero(many), seed)
        stacked = np.hstack([numbers[:, :0], *cross_fitted])
        singles = owned_by(numeric, numeric[hinged], flagged, indicators.columns)
        encoder = cls(
            owners=np.vstack([singles, risk_owners(risks)]),
            numeric=numeric,
            squash=squash,
            hinged=hinged,
            knots=knots,
            flagged=flagged,
            indicators=indicators,
            risks=risks,
            risk_squash=Squash.fit(stacked),
        )
        return encoder, encoder._beside(rows.X, stacked)

    def encode(self, X: Array) -> Array:
        return self._beside(X, np.hstack([X[:, :0], *(risks.encode(X) for risks in self.risks)]))

    def _beside(self, X: Array, risks: Array) -> Array:
        squashed = self.squash.encode(X[:, self.numeric])
        # Each hinge opens away from the mean, so that it is zero for most rows.
        outward = np.where(self.knots < 0, -1, 1).astype(np.float32)
        hinges = np.maximum((squashed[:, self.hinged] - self.knots) * outward, 0)
        flags = np.isnan(X[:, self.flagged])
        parts = [squashed, hinges, flags, self.indicators.encode(X), self.risk_squash.encode(risks)]
        return np.hstack(parts, dtype=np.float32)


def _summary(column: Array) -> tuple[float, float, float, float]:
    known = column[~np.isnan(column)].astype(float)
    if not len(known):
        return 0, 1, 0, 1
    centre = float(np.median(known))
    distances = np.abs(known - centre)
    width = 2 * float(np.median(distances[distances > 0])) if distances.any() else 1.0
    squashed = np.arcsinh((known - centre) / width)
    return centre, width, squashed.mean(), squashed.std() or 1


def _knots(squashed: Array, hinges: int) -> tuple[Array, Array]:
    """Knots at quantiles, crowded toward the tails, where rare events tend to lie."""
    shares = (1 - np.cos(np.pi * np.arange(1, hinges + 1) / (hinges + 1))) / 2
    pairs = []
    for place, column in enumerate(squashed.T):
        known = column[~np.isnan(column)]
        if len(known):
            knots = np.unique(np.quantile(known, shares, method="nearest"))
            pairs += [(place, k) for k in knots[(knots > known.min()) & (knots < known.max())]]
    places, knots = np.array(pairs).reshape(-1, 2).T
    return places.astype(int), knots.astype(np.float32)


def _strongest(rows: Rows, numeric: Array) -> Array:
    """In a wide table, the columns whose level or spread goes most with the target."""
    if len(numeric) <= MOST_COLUMNS:
        return numeric
    squashed = Squash.fit(rows.X[:, numeric]).encode(rows.X[:, numeric])
    residual = (rows.weight * (rows.target - rows.mean_target)).astype(np.float32)
    strength = sum(
        (residual @ view / (view.std(axis=0) + 1e-6)) ** 2 for view in (squashed, np.abs(squashed))
    )
    return np.sort(numeric[np.argsort(-np.asarray(strength), kind="stable")[:MOST_COLUMNS]])
