"""Logistic regression with an elastic-net penalty."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, cross_entropy
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.standard import standard_inputs
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.linear import Linear


class ElasticNet(Learner):
    C: PositiveFloat
    l1_ratio: Annotated[float, Field(ge=0, le=1)]

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return standard_inputs(rows)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        """scikit-learn's objective, by L-BFGS-B: its own `saga` took 18 to 117 times as long.

        Writing each coefficient as a non-negative part less another makes the L1 term smooth.
        """
        from scipy.optimize import minimize

        inputs, share = rows.X.astype(np.float32, copy=False), rows.weight / rows.weight.sum()
        strength = 1 / (self.C * rows.weight.sum())
        l1, l2 = strength * self.l1_ratio, strength * (1 - self.l1_ratio)

        def slopes_of(theta: Array) -> Array:
            return np.subtract(*theta[:-1].reshape(2, -1))

        def loss(theta: Array) -> tuple[float, Array]:
            slopes = slopes_of(theta)
            score = (inputs @ slopes.astype(np.float32)).astype(float) + theta[-1]
            residual = share * (expit(score) - rows.target)
            pull = residual.astype(np.float32) @ inputs + l2 * slopes
            penalty = l1 * theta[:-1].sum() + l2 * slopes @ slopes / 2
            gradient = np.concatenate([l1 + pull, l1 - pull, [residual.sum()]])
            return share @ cross_entropy(score, rows.target) + penalty, gradient

        parts = 2 * inputs.shape[1]
        start = np.append(np.zeros(parts), clipped_logit(rows.mean_target))
        bounds = [*[(0, None)] * parts, (None, None)]
        theta = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 200}).x
        return Fit(Linear(slopes_of(theta), float(theta[-1])))
