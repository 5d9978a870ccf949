"""Log-odds, and the logistic regression that the learners, the stack and its checks share."""

from typing import Any

import numpy as np

from rarestack.core.stored import Array

CLIP = 1e-7


def sigmoid(log_odds: Any) -> Array:
    return 1 / (1 + np.exp(-np.clip(log_odds, -60, 60)))


def logit(probability: Any, clip: float = CLIP) -> Array:
    clipped = np.clip(probability, clip, 1 - clip)
    return np.log(clipped) - np.log1p(-clipped)


def cross_entropy(log_odds: Array, target: Array) -> Array:
    return np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds))) - target * log_odds


def fit_logistic(
    X: Array, target: Array, weight: Array, penalty: Any = 1e-6, tolerance: float = 1e-10
) -> tuple[Array, float]:
    """Coefficients and intercept by damped Newton steps, for up to some hundreds of columns.

    Minimises the weighted cross-entropy plus half of `penalty` times each squared coefficient.
    Unlike scikit-learn's solvers it takes graded targets, and costs no second of importing.
    """
    design = np.column_stack([X, np.ones(len(X), X.dtype)])
    ridge = np.append(np.broadcast_to(penalty, X.shape[1]), 1e-9)
    theta = np.append(np.zeros(X.shape[1]), logit(np.average(target, weights=weight)))

    def evaluate(theta: Array) -> tuple[Array, float]:
        score = (design @ theta.astype(X.dtype)).astype(float)
        return score, float(weight @ cross_entropy(score, target) + ridge @ theta**2 / 2)

    score, loss = evaluate(theta)
    for _ in range(50):
        risk = sigmoid(score)
        gradient = (weight * (risk - target)).astype(X.dtype) @ design + ridge * theta
        scaled = design * np.sqrt(weight * risk * (1 - risk)).astype(X.dtype)[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(ridge), gradient)
        for _ in range(30):
            score, stepped = evaluate(theta - step)
            if stepped <= loss:
                break
            step /= 2
        theta, gain, loss = theta - step, loss - stepped, stepped
        if gain <= tolerance * loss:
            break
    return theta[:-1], float(theta[-1])
