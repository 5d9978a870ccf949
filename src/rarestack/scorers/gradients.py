"""Attributions for differentiable models."""

from abc import abstractmethod

import numpy as np

from rarestack.core.stored import Array
from rarestack.encoding.encoder import EncodedLearner
from rarestack.learners.contract import Attribution

PATH_POINTS = 3


class DifferentiableLearner(EncodedLearner):
    @abstractmethod
    def slopes(self, inputs: Array) -> Array:
        """The gradient of each row's score with respect to its inputs."""

    def attribute_inputs(self, inputs: Array, background: Array) -> Attribution:
        """Integrated gradients from each background row, averaged."""
        inputs, background = inputs.astype(float), background.astype(float)
        points, weights = np.polynomial.legendre.leggauss(PATH_POINTS)
        values = np.zeros(inputs.shape)
        for start in background:
            step = inputs - start
            for point, weight in zip((points + 1) / 2, weights / 2, strict=True):
                values += weight / len(background) * step * self.slopes(start + point * step)
        base = float(self.score_inputs(background).mean())
        # The quadrature leaves a small remainder, shared out by size so that the sum is exact.
        remainder = self.score_inputs(inputs) - base - values.sum(axis=1)
        size = np.abs(values) + 1e-12
        return Attribution(base, values + size * (remainder / size.sum(axis=1))[:, None])
