"""Attributions for the whole stack, in log-odds of the final, calibrated probability."""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd

from rarestack.core.stored import Array
from rarestack.learners.attention import Attention
from rarestack.learners.contract import Attribution
from rarestack.stacking.stack import Stack


@dataclass(frozen=True)
class Explanation:
    """One output, split among the user's columns and, separately, among the stack's members."""

    columns: Attribution
    members: Attribution
    member_log_odds: Array


def explain_stack(stack: Stack, X: Array, background: Array, progress: bool = False) -> Explanation:
    """Attribute each member, then rescale its share to its Shapley value in the head.

    This is the chain rule of Chen, Lundberg and Lee (2022). It is exact for a linear head.
    """
    nothing = Attribution(0, np.zeros(X.shape))
    parts = [
        member.attribute(X, background, f"Explaining {member.name}" if progress else None)
        if stack.head.needs(place)
        else nothing
        for place, member in enumerate(stack.members)
    ]
    # Scored afresh, because some libraries' attributions sum only to single precision.
    scores = stack.member_log_odds(X)
    members = shapley(stack.head.log_odds, scores, np.array([part.base for part in parts]))
    values = np.zeros(X.shape)
    for part, credit in zip(parts, members.values.T, strict=True):
        total = part.values.sum(axis=1)
        values += part.values * (credit / np.where(total == 0, 1, total))[:, None]
    return Explanation(Attribution(members.base, values), members, scores)


def shapley(function: Callable[[Array], Array], points: Array, origin: Array) -> Attribution:
    """Exact Shapley values of a function of a few inputs, against one reference point."""
    count = len(origin)
    values = np.zeros(points.shape)
    for coalition in range(2**count):
        present = (coalition >> np.arange(count)) & 1 == 1
        size = int(present.sum())
        joining = 1 / (count * comb(count - 1, size - 1)) if size else 0
        leaving = 1 / (count * comb(count - 1, size)) if size < count else 0
        worth = function(np.where(present, points, origin))
        values += np.outer(worth, np.where(present, joining, -leaving))
    return Attribution(float(function(origin[None])[0]), values)


def attention_weights(stack: Stack, X: Array) -> pd.DataFrame:
    """The mean weight that an attention member gives each column; empty without one."""
    weights = [
        model.fold_back(model.learner.gate_weights(model.prepare(X)), X.shape[1]).values.mean(
            axis=0
        )
        for member in stack.members
        for model in member.models
        if isinstance(model.learner, Attention)
    ]
    if not weights:
        return pd.DataFrame()
    table = pd.DataFrame({"column": stack.columns.names, "weight": np.mean(weights, axis=0)})
    return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def importance(values: pd.DataFrame) -> pd.DataFrame:
    size = values.abs().mean().sort_values(ascending=False, kind="stable")
    return pd.DataFrame({"column": size.index, "mean_abs_shap": size.array})
