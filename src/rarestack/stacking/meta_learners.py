"""The models that combine the learners' scores."""

from typing import Any, Self

import numpy as np
from pydantic import PositiveFloat

from rarestack.core.errors import UserError, suggestion
from rarestack.core.logistic import cross_entropy, fit_logistic, sigmoid
from rarestack.core.stored import Array, Stored
from rarestack.learners import learner_class
from rarestack.learners.contract import Learner, Rows
from rarestack.settings.sections import Section, parse

META_LEARNERS = ("weights", "elastic_net", "network")


class Weights(Stored):
    """A logistic regression with non-negative coefficients, shrunk toward equal shares."""

    coefficients: Array
    intercept: float

    class Options(Section):
        shrinkage: PositiveFloat

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int) -> Self:
        from scipy.optimize import minimize

        X, event, weight = rows.X.astype(float), rows.event, rows.weight
        centre = np.average(X, axis=0, weights=weight)
        # Each input in units of true log-odds, so that equal shares mean equal say.
        slopes = np.array([fit_logistic(x[:, None], event, weight, 1e-3)[0][0] for x in X.T])
        scaled = (X - centre) * slopes.clip(min=0)

        def loss(theta: Array) -> tuple[float, Array]:
            score, uneven = scaled @ theta[:-1] + theta[-1], theta[:-1] - 1 / X.shape[1]
            residual = weight * (sigmoid(score) - event)
            value = weight @ cross_entropy(score, event) + options.shrinkage * uneven @ uneven / 2
            return value, np.append(residual @ scaled + options.shrinkage * uneven, residual.sum())

        start = np.append(np.full(X.shape[1], 1 / X.shape[1]), 0)
        bounds = [*[(0, None)] * X.shape[1], (None, None)]
        theta = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
        coefficients = theta[:-1] * slopes.clip(min=0)
        return cls(coefficients=coefficients, intercept=theta[-1] - centre @ coefficients)

    def log_odds(self, X: Array) -> Array:
        return X @ self.coefficients + self.intercept


def meta_options(name: str, blocks: dict[str, dict[str, Any]]) -> Any:
    if name not in META_LEARNERS:
        raise UserError(
            f"There is no meta-learner named {name!r}. {suggestion(name, META_LEARNERS)}"
        )
    return parse(_meta_class(name).Options, blocks.get(name, {}), f"meta_learners.{name}")


def fit_meta(name: str, options: Any, rows: Rows, seed: int) -> Weights | Learner:
    return _meta_class(name).fit(options, rows, seed)


def _meta_class(name: str) -> type[Weights] | type[Learner]:
    return Weights if name == "weights" else learner_class(name)
