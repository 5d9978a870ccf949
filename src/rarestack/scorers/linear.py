"""A linear model of encoded inputs. Its attributions are exact Shapley values."""

from rarestack.core.stored import Array
from rarestack.encoding.encoder import EncodedLearner
from rarestack.learners.contract import Attribution


class LinearLearner(EncodedLearner):
    coefficients: Array
    intercept: float

    def score_inputs(self, inputs: Array) -> Array:
        return inputs.astype(float) @ self.coefficients + self.intercept

    def attribute_inputs(self, inputs: Array, background: Array) -> Attribution:
        typical = background.astype(float).mean(axis=0)
        return Attribution(
            float(self.score_inputs(typical)), (inputs - typical) * self.coefficients
        )
