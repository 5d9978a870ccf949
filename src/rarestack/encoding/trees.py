"""Inputs for trees: numbers as they are, levels as indicators or as risks."""

from typing import Self

import numpy as np

from rarestack.core.stored import Array
from rarestack.encoding.encoder import Encoder, owned_by
from rarestack.encoding.levels import Indicators, LevelRisks, cross_fit_risks, risk_owners
from rarestack.learners.contract import Rows

MOST_INDICATED_LEVELS = 12


class TreeInputs(Encoder):
    numeric: Array
    indicators: Indicators
    risks: list[LevelRisks]

    @classmethod
    def fit_encode(cls, rows: Rows, seed: int) -> tuple[Self, Array]:
        numeric = np.flatnonzero(rows.sizes == 0)
        many = rows.sizes - 2 > MOST_INDICATED_LEVELS
        few = np.flatnonzero((rows.sizes > 0) & ~many)
        indicators = Indicators.fit(rows, few, 1, MOST_INDICATED_LEVELS + 1)
        risks, cross_fitted = cross_fit_risks(rows, np.flatnonzero(many), seed)
        owners = np.vstack([owned_by(numeric, indicators.columns), risk_owners(risks)])
        encoder = cls(owners=owners, numeric=numeric, indicators=indicators, risks=risks)
        return encoder, encoder._beside(rows.X, cross_fitted)

    def encode(self, X: Array) -> Array:
        return self._beside(X, [risks.encode(X) for risks in self.risks])

    def _beside(self, X: Array, risks: list[Array]) -> Array:
        return np.hstack([X[:, self.numeric], self.indicators.encode(X), *risks])
