"""How much each metric varies when people, or whole groups, are drawn again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.metrics import Scored

T = TypeVar("T")

BATCH_CELLS = 1_000_000
MOST_CELLS = 100_000_000
LEAST_RESAMPLES = 200
# Up to this many, groups are left out one at a time: a bootstrap of so few collapses.
FEW_GROUPS = 50


@dataclass(frozen=True)
class Draws:
    """A model's metrics, along the last axis. All models share the draws, so they subtract."""

    value: Array
    # By repeat and resample.
    resampled: Array
    # By the group left out; empty unless groups are few.
    jackknifed: Array

    def __sub__(self, other: Self) -> Self:
        parts = (getattr(self, name) - getattr(other, name) for name in vars(self))
        return type(self)(*parts)


def affordable(resamples: int, rows: int) -> int:
    """Fewer resamples for very many rows, whose intervals are narrow anyway."""
    return min(resamples, max(MOST_CELLS // rows, LEAST_RESAMPLES))


def resampling_units(person: Array | None, group: Array | None) -> Array | None:
    return group if group is not None and len(np.unique(group)) > FEW_GROUPS else person


def resampled(
    statistic: Callable[[Array], T], rows: int, unit: Array | None, resamples: int, seed: int
) -> list[T]:
    """Apply `statistic` to batches of resamples, each a row of how often every case was drawn."""
    member = np.arange(rows) if unit is None else np.unique(unit, return_inverse=True)[1]
    units, size = int(member.max()) + 1, max(BATCH_CELLS // rows, 1)
    count = affordable(resamples, rows)

    def batch(start: int) -> T:
        rng = np.random.default_rng([seed, start])
        draws = rng.integers(units, size=(min(size, count - start), units))
        times = np.array([np.bincount(draw, minlength=units) for draw in draws], float)
        return statistic(times if unit is None else times[:, member])

    return run_here(batch, [(start,) for start in range(0, count, size)])


def metric_draws(evidence: Evidence, resamples: int, seed: int) -> dict[str, Draws]:
    """Every repeat gets the same resamples, so repeats never count as new rows."""
    rows, unit = len(evidence.first.event), resampling_units(evidence.person, evidence.group)

    def of_all(times: Array) -> dict[str, Array]:
        return {name: _metrics(repeats, times) for name, repeats in evidence.models.items()}

    whole, batches = of_all(np.ones((1, rows))), resampled(of_all, rows, unit, resamples, seed)
    left_out = []
    if evidence.group is not None and unit is not evidence.group:
        names, group_of = np.unique(evidence.group, return_inverse=True)
        kept = 1 - np.eye(len(names))
        left_out = [of_all(own[group_of][None]) for own in kept if len(names) > 1]
    return {
        name: Draws(
            whole[name].mean(axis=0)[0],
            np.concatenate([batch[name] for batch in batches], axis=1),
            np.array([own[name].mean(axis=0)[0] for own in left_out]),
        )
        for name in evidence.models
    }


def _metrics(repeats: list[Scored], times: Array) -> Array:
    return np.array([np.column_stack([*own.weighted_metrics(times).values()]) for own in repeats])
