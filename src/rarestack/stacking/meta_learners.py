"""The learners that combine the members' scores."""

from typing import Any

import numpy as np
from pydantic import PositiveFloat
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import cross_entropy, fit_logistic
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit, Learner
from rarestack.learners.registry import LEARNERS, learner_named
from rarestack.scorers.linear import Linear


class Weights(Learner):
    """A logistic regression with non-negative coefficients, shrunk toward fixed shares.

    The shares are equal, but that the additive learner's is `lean` times another's. They matter
    only where events are few, which is where regression is hardest to beat.
    """

    shrinkage: PositiveFloat
    lean: PositiveFloat = 1

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return Encoder(), rows.X

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        from scipy.optimize import minimize

        X, event, weight = rows.X.astype(float), rows.event, rows.weight
        centre = np.average(X, axis=0, weights=weight)
        shares = np.array([self.lean if name == "additive" else 1.0 for name in rows.columns.names])
        shares /= shares.sum()
        # Each input in units of true log-odds, so that equal shares mean equal say.
        slopes = np.array([fit_logistic(x[:, None], event, weight, 1e-3)[0][0] for x in X.T])
        scaled = (X - centre) * slopes.clip(min=0)

        def loss(theta: Array) -> tuple[float, Array]:
            score, uneven = scaled @ theta[:-1] + theta[-1], theta[:-1] - shares
            residual = weight * (expit(score) - event)
            value = weight @ cross_entropy(score, event) + self.shrinkage * uneven @ uneven / 2
            return value, np.append(residual @ scaled + self.shrinkage * uneven, residual.sum())

        bounds = [*[(0, None)] * X.shape[1], (None, None)]
        theta = minimize(loss, np.append(shares, 0), jac=True, bounds=bounds, tol=1e-12).x
        coefficients = theta[:-1] * slopes.clip(min=0)
        return Fit(Linear(coefficients, float(theta[-1] - centre @ coefficients)))


def meta_learner_named(name: str, block: dict[str, Any]) -> Learner:
    among = {key: LEARNERS[key] for key in ("elastic_net", "network")} | {"weights": Weights}
    return learner_named(name, block, "meta_learners", among)
