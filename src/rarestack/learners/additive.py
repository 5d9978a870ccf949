"""The logistic model that a statistician would fit: skew and curves allowed for, penalty tuned."""

import numpy as np
from pydantic import NonNegativeInt
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import fit_logistic
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import smooth_inputs
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.linear import Linear

UPDATES = 8
# Of the gamma prior on each precision, which keeps it finite where there is no signal.
PRIOR_SHAPE, PRIOR_RATE = 0.5, 0.002


class Additive(Learner):
    knots: NonNegativeInt

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return smooth_inputs(rows, self.knots, seed)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        """One ridge penalty for straight lines and one for bends, by MacKay's evidence updates."""
        X = rows.X - np.average(rows.X, axis=0, weights=rows.weight).astype(np.float32)
        block, precision = _is_bend(rows.X).astype(int), np.array([10.0, 40.0])
        for _ in range(UPDATES):
            slopes, intercept = fit_logistic(X, rows.target, rows.weight, precision[block], 1e-4)
            risk = expit(X @ slopes + intercept)
            scaled = X * np.sqrt(rows.weight * risk * (1 - risk)).astype(np.float32)[:, None]
            covariance = np.linalg.inv(scaled.T @ scaled + np.diag(precision[block]))
            determined = np.bincount(block, 1 - precision[block] * np.diag(covariance), 2)
            size = np.bincount(block, slopes**2, 2)
            updated = (determined + 2 * PRIOR_SHAPE) / (size + 2 * PRIOR_RATE)
            if np.allclose(updated, precision, rtol=0.05):
                break
            precision = updated
        return Fit(Linear(slopes, intercept - float((rows.X[0] - X[0]) @ slopes)))


def _is_bend(inputs: Array) -> Array:
    """A hinge is zero on one side of its knot, and unlike an indicator varies on the other."""
    return (inputs.min(axis=0) == 0) & ((inputs > 0) & (inputs != 1)).any(axis=0)
