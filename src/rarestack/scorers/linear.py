"""A linear model. Its attributions are exact Shapley values."""

from dataclasses import dataclass

from rarestack.core.arrays import Array
from rarestack.scorers.contract import Attribution, Scorer


@dataclass(frozen=True)
class Linear(Scorer):
    coefficients: Array
    intercept: float

    def log_odds(self, inputs: Array) -> Array:
        return inputs.astype(float) @ self.coefficients + self.intercept

    def attribute(self, inputs: Array, background: Array) -> Attribution:
        typical = background.astype(float).mean(axis=0)
        return Attribution(float(self.log_odds(typical)), (inputs - typical) * self.coefficients)
