"""Synthetic rows and their scores, by which a model file notices that a library misreads it."""

from typing import Any

import numpy as np

from rarestack.core.arrays import Array
from rarestack.stacking.stack import Stack

# In log-odds: well above what processors differ by in single precision.
TOLERANCE = 1e-3


def self_test(stack: Stack) -> dict[str, Any]:
    columns = stack.columns
    X = np.vstack([stack.reference.background, columns.missing_codes, columns.unseen_codes])
    return {"matrix": X, "log_odds": _scores(stack, X)}


def failed_part(stack: Stack, matrix: Array, log_odds: Array) -> str | None:
    """The first part of the stack that no longer gives its recorded scores."""
    agrees = np.isclose(_scores(stack, matrix), log_odds, rtol=0, atol=TOLERANCE).all(axis=0)
    parts = [*(member.name for member in stack.members), "meta-learner"]
    return None if agrees.all() else parts[agrees.argmin()]


def _scores(stack: Stack, X: Array) -> Array:
    members = stack.member_log_odds(X)
    return np.column_stack([members, stack.blender.log_odds(members)])
