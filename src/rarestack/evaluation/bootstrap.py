"""How much each metric varies when people, groups or a survey's units are drawn again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.metrics import Scored

T = TypeVar("T")
Draw = Callable[[np.random.Generator, int], Array]

BATCH_CELLS = 400_000
MOST_CELLS = 100_000_000
LEAST_RESAMPLES = 50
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


def resampling_units(evidence: Evidence) -> Array | None:
    return evidence.person if evidence.group is None or has_sites(evidence) else evidence.group


def has_sites(evidence: Evidence) -> bool:
    """Whether its groups are too few to resample."""
    return evidence.group is not None and len(pd.unique(evidence.group)) <= FEW_GROUPS


def resampled(
    statistic: Callable[[Array], T], evidence: Evidence, resamples: int, seed: int
) -> list[T]:
    """Apply `statistic` to batches of resamples, each a row of how often every case was drawn."""
    rows = len(evidence.first.event)
    size, count = max(BATCH_CELLS // rows, 1), affordable(resamples, rows)
    if evidence.design is None:
        draw = _by_unit(resampling_units(evidence), rows)
    else:
        draw = _within_strata(evidence.design)

    def batch(start: int) -> T:
        return statistic(draw(np.random.default_rng([seed, start]), min(size, count - start)))

    return run_here(batch, [(start,) for start in range(0, count, size)])


def draws_of(
    statistics: Callable[[Array], dict[str, Array]], evidence: Evidence, resamples: int, seed: int
) -> dict[str, Draws]:
    """`statistics` gives arrays by repeat, resample and statistic.

    Every repeat gets the same resamples, so repeats never count as new rows.
    """
    whole = statistics(np.ones((1, len(evidence.first.event))))
    batches, left_out = resampled(statistics, evidence, resamples, seed), []
    if has_sites(evidence):
        site, names = pd.factorize(np.asarray(evidence.group), sort=True)
        kept = 1 - np.eye(len(names))
        left_out = [statistics(own[site][None]) for own in kept if len(names) > 1]
    return {
        name: Draws(
            whole[name].mean(axis=0)[0],
            np.concatenate([batch[name] for batch in batches], axis=1),
            np.array([own[name].mean(axis=0)[0] for own in left_out]),
        )
        for name in whole
    }


def metric_draws(evidence: Evidence, resamples: int, seed: int) -> dict[str, Draws]:
    def of_all(times: Array) -> dict[str, Array]:
        return {name: _metrics(repeats, times) for name, repeats in evidence.models.items()}

    return draws_of(of_all, evidence, resamples, seed)


def _metrics(repeats: list[Scored], times: Array) -> Array:
    return np.array([np.column_stack([*own.weighted_metrics(times).values()]) for own in repeats])


def _by_unit(unit: Array | None, rows: int) -> Draw:
    member = np.arange(rows) if unit is None else np.unique(unit, return_inverse=True)[1]
    units = int(member.max()) + 1

    def draw(rng: np.random.Generator, count: int) -> Array:
        times = _tallies(rng.integers(units, size=(count, units)), units)
        return times if unit is None else times[:, member]

    return draw


def _within_strata(design: Array) -> Draw:
    """Rao and Wu's bootstrap: of a stratum's n units draw n - 1, and scale them up to n."""
    stratum, psu, psus = design.T
    _, first, place = np.unique(stratum, return_index=True, return_inverse=True)
    sizes = psus[first]
    starts, picking = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes - 1)

    def draw(rng: np.random.Generator, count: int) -> Array:
        picks = starts[picking] + rng.integers(sizes[picking], size=(count, len(picking)))
        return _tallies(picks, sizes.sum())[:, starts[place] + psu] * (psus / (psus - 1))

    return draw


def _tallies(picks: Array, units: int) -> Array:
    return np.array([np.bincount(own, minlength=units) for own in picks], float)
