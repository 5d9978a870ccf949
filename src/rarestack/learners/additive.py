"""The logistic model that a statistician would fit: skew and curves allowed for, penalty tuned."""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeInt
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import fit_logistic, gradient, information
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import smooth_inputs
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.linear import Linear

# Each update inverts a matrix of this size.
MOST_INPUTS = 500
FIRST_PRECISIONS = (10.0, 40.0)
# Of the gamma prior on each precision, which keeps it finite where there is no signal.
PRIOR_SHAPE, PRIOR_RATE = 0.5, 0.002
UPDATES = 4
TOLERANCE = 1e-4


class Additive(Learner):
    knots: NonNegativeInt

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return smooth_inputs(rows, self.knots, seed)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        return Fit(tuned_line(rows).scorer)


@dataclass(frozen=True)
class TunedLine:
    scorer: Linear
    # The inputs that it was fitted on, and the penalty on each.
    used: Array | slice
    penalty: Array


def tuned_line(rows: Rows) -> TunedLine:
    """One ridge penalty for straight lines and one for bends, by MacKay's evidence updates.

    The prior then gets Cauchy's tails, so that a few strong terms escape the shrinkage that
    many weak ones call for.
    """
    used = _strongest(rows)
    X = rows.X[:, used]
    block = _is_bend(X).astype(int)
    precision, relief = np.array(FIRST_PRECISIONS), np.ones(X.shape[1])
    line = fit_logistic(X, rows.target, rows.weight, precision[block], TOLERANCE)
    for has_heavy_tails in (False, True):
        curvature, pull = _quadratic(X, rows, *line)
        for _ in range(UPDATES):
            penalty = precision[block] * relief
            covariance = np.linalg.inv(curvature + np.diag(np.append(penalty, 1e-9)))
            slopes, variances = (covariance @ pull)[:-1], np.diag(covariance)[:-1]
            determined = np.bincount(block, 1 - penalty * variances, 2)
            size = np.bincount(block, relief * slopes**2, 2)
            precision = (determined + 2 * PRIOR_SHAPE) / (size + 2 * PRIOR_RATE)
            if has_heavy_tails:
                relief = 2 / (1 + precision[block] * (slopes**2 + variances))
        penalty = precision[block] * relief
        line = fit_logistic(X, rows.target, rows.weight, penalty, TOLERANCE, start=line)
    coefficients = np.zeros(rows.X.shape[1])
    coefficients[used], intercept = line
    return TunedLine(Linear(coefficients, intercept), used, penalty)


def _quadratic(X: Array, rows: Rows, slopes: Array, intercept: float) -> tuple[Array, Array]:
    """A and b of the log-likelihood near this line, b'θ - θ'Aθ / 2, which needs no more rows."""
    risk = expit(X @ slopes.astype(X.dtype) + np.float64(intercept))
    curvature, residual = information(X, rows.weight, risk), rows.weight * (rows.target - risk)
    return curvature, curvature @ np.append(slopes, intercept) + gradient(X, residual)


def _strongest(rows: Rows) -> Array | slice:
    """Of very many inputs, those that go most with the target."""
    if rows.X.shape[1] <= MOST_INPUTS:
        return slice(None)
    residual = (rows.weight * (rows.target - rows.mean_target)).astype(rows.X.dtype)
    strength = np.abs(residual @ rows.X) / (rows.X.std(axis=0) + 1e-6)
    return np.sort(np.argsort(-strength, kind="stable")[:MOST_INPUTS])


def _is_bend(inputs: Array) -> Array:
    """A hinge is zero on one side of its knot, and unlike an indicator varies on the other."""
    return (inputs.min(axis=0) == 0) & ((inputs > 0) & (inputs != 1)).any(axis=0)
