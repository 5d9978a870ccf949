"""Attributions for the whole stack, in log-odds of the final, calibrated probability."""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np

from rarestack.core.arrays import Array
from rarestack.scorers.contract import Attribution
from rarestack.stacking.calibration import Platt
from rarestack.stacking.stack import Stack


@dataclass(frozen=True)
class Explanation:
    """One output, split among the user's columns and, separately, among the stack's members."""

    columns: Attribution
    members: Attribution
    member_log_odds: Array


def explain_stack(stack: Stack, X: Array, progress: bool = False) -> Explanation:
    """Attribute each member, then rescale its share to its Shapley value in the meta-learner.

    This is the chain rule of Chen, Lundberg and Lee (2022). It is exact for a linear one.
    """
    background, blender = stack.reference.background, stack.blender
    if not len(X):
        nothing = explain_stack(stack, background[:1])
        columns, members = (
            Attribution(own.base, own.values[:0]) for own in (nothing.columns, nothing.members)
        )
        return Explanation(columns, members, nothing.member_log_odds[:0])
    parts = [
        member.attribute(X, background, f"Explaining {member.name}" if progress else None)
        if blender.needs(place)
        else Attribution(0, np.zeros(X.shape))
        for place, member in enumerate(stack.members)
    ]
    # Scored afresh, because some libraries' attributions sum only to single precision.
    scores = stack.member_log_odds(X)
    members = shapley(blender.uncalibrated, scores, np.array([part.base for part in parts]))
    values = np.zeros(X.shape)
    for part, credit in zip(parts, members.values.T, strict=True):
        total = part.values.sum(axis=1)
        values += part.values * (credit / np.where(total == 0, 1, total))[:, None]
    columns = Attribution(members.base, values)
    return Explanation(_calibrated(columns, stack), _calibrated(members, stack), scores)


def _calibrated(found: Attribution, stack: Stack) -> Attribution:
    calibrator = stack.blender.calibrator
    if isinstance(calibrator, Platt):
        base = calibrator.slope * found.base + calibrator.intercept
        return Attribution(base, calibrator.slope * found.values)
    # A curve's slope between two near points says little, so each row takes the least-squares
    # slope over its distances to all the background rows.
    typical = stack.blender.uncalibrated(stack.member_log_odds(stack.reference.background))
    run = found.total[:, None] - typical
    rise = calibrator.apply(found.total)[:, None] - calibrator.apply(typical)
    slope = (rise * run).sum(axis=1) / ((run**2).sum(axis=1) + 1e-12)
    scaled = Attribution(float(calibrator.apply(typical).mean()), found.values * slope[:, None])
    return scaled.summing_to(calibrator.apply(found.total))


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
