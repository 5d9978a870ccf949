"""Logistic regression with an elastic-net penalty."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveFloat

from rarestack.core.logistic import cross_entropy, logit, sigmoid
from rarestack.core.stored import Array
from rarestack.encoding.standard import StandardInputs
from rarestack.learners.contract import Rows
from rarestack.scorers.linear import LinearLearner
from rarestack.settings.sections import Section


class ElasticNet(LinearLearner):
    encoder: StandardInputs

    class Options(Section):
        C: PositiveFloat
        l1_ratio: Annotated[float, Field(ge=0, le=1)]

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        """scikit-learn's objective, solved many times faster than its `saga` does.

        Writing each coefficient as a non-negative part less another makes the L1 term smooth.
        """
        from scipy.optimize import minimize

        encoder = StandardInputs.fit(rows)
        inputs, share = encoder.encode(rows.X), rows.weight / rows.weight.sum()
        strength = 1 / (options.C * rows.weight.sum())
        l1, l2 = strength * options.l1_ratio, strength * (1 - options.l1_ratio)

        def slopes_of(theta: Array) -> Array:
            return np.subtract(*theta[:-1].reshape(2, -1))

        def loss(theta: Array) -> tuple[float, Array]:
            slopes = slopes_of(theta)
            score = (inputs @ slopes.astype(np.float32)).astype(float) + theta[-1]
            residual = share * (sigmoid(score) - rows.target)
            pull = residual.astype(np.float32) @ inputs + l2 * slopes
            penalty = l1 * theta[:-1].sum() + l2 * slopes @ slopes / 2
            gradient = np.concatenate([l1 + pull, l1 - pull, [residual.sum()]])
            return share @ cross_entropy(score, rows.target) + penalty, gradient

        parts = 2 * inputs.shape[1]
        theta = minimize(
            loss,
            np.append(np.zeros(parts), logit(rows.mean_target)),
            jac=True,
            method="L-BFGS-B",
            bounds=[*[(0, None)] * parts, (None, None)],
            options={"maxiter": 200},
        ).x
        return cls(encoder=encoder, coefficients=slopes_of(theta), intercept=theta[-1])
