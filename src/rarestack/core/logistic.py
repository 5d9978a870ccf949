"""Log-odds, and the logistic regression that the learners, the stack and its checks share."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from rarestack.core.arrays import Array

CLIP = 1e-7
BLOCK_ROWS = 4096


def clipped_logit(probability: Any) -> Array:
    """Finite even for a probability of 0 or 1."""
    return logit(np.clip(probability, CLIP, 1 - CLIP))


def cross_entropy(log_odds: Array, target: Array) -> Array:
    """Written out, because `np.logaddexp` is not vectorised."""
    return np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - target * log_odds


def platt_targets(event: Array, weight: Array) -> Array:
    """Platt's smoothed labels, which keep a slope finite when the classes separate."""
    others, events = np.bincount(event, weight, minlength=2)
    return np.where(event, (events + 1) / (events + 2), 1 / (others + 2))


def gradient(X: Array, residual: Array) -> Array:
    """From each row's weighted `residual`, for the coefficients and then the intercept."""
    return np.append(residual.astype(X.dtype) @ X, residual.sum())


def information(X: Array, weight: Array, risk: Array) -> Array:
    """Fisher's, for the coefficients and then the intercept. In blocks, to copy little of X."""
    spread = np.sqrt(weight * risk * (1 - risk)).astype(X.dtype)[:, None]
    total = np.zeros((X.shape[1] + 1,) * 2)
    for block in (slice(start, start + BLOCK_ROWS) for start in range(0, len(X), BLOCK_ROWS)):
        scaled = np.hstack([X[block] * spread[block], spread[block]])
        total += scaled.T @ scaled
    return total


def fit_logistic(
    X: Array,
    target: Array,
    weight: Array,
    penalty: Any = 1e-6,
    tolerance: float = 1e-10,
    start: tuple[Array, float] | None = None,
) -> tuple[Array, float]:
    """Coefficients and intercept by damped Newton steps, for up to some hundreds of columns.

    Minimises the weighted cross-entropy plus half of `penalty` times each squared coefficient.
    Unlike scikit-learn's solvers it takes graded targets, and costs no second of importing.
    """
    ridge = np.append(np.broadcast_to(penalty, X.shape[1]), 1e-9)
    flat = np.zeros(X.shape[1]), clipped_logit(np.average(target, weights=weight))
    theta = np.append(*(start or flat))

    def evaluate(theta: Array) -> tuple[Array, float]:
        score = X @ theta[:-1].astype(X.dtype) + theta[-1]
        return score, float(weight @ cross_entropy(score, target) + ridge @ theta**2 / 2)

    score, loss = evaluate(theta)
    for _ in range(50):
        risk = expit(score)
        slope = gradient(X, weight * (risk - target)) + ridge * theta
        step = np.linalg.solve(information(X, weight, risk) + np.diag(ridge), slope)
        for _ in range(30):
            score, stepped = evaluate(theta - step)
            if stepped <= loss:
                break
            step /= 2
        theta, gain, loss = theta - step, loss - stepped, stepped
        if gain <= tolerance * loss:
            break
    return theta[:-1], float(theta[-1])
