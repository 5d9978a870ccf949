"""How much each metric varies when people, groups or a survey's units are drawn again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here
from rarestack.evaluation.evidence import Evidence

T = TypeVar("T")
# Takes each row's unit, and the number of units. What it returns takes how often each resample
# counts each unit, and gives an array by resample and statistic.
Statistics = Callable[[Array, int], Callable[[Array], Array]]

BATCH_CELLS, LEAST_BATCH = 200_000, 10
MOST_CELLS = 100_000_000
LEAST_RESAMPLES = 50
# More are pooled at random into this many. Sums of independent units are independent units too.
MOST_UNITS = 5000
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


@dataclass(frozen=True)
class Units:
    """The sets of rows that are drawn whole."""

    of_row: Array
    # The number of units in each stratum. Units are numbered stratum by stratum.
    sizes: Array
    is_survey: bool = False

    @classmethod
    def of(cls, evidence: Evidence, seed: int) -> Self:
        if evidence.design is not None:
            stratum, psu, psus = evidence.design.T
            _, first, place = np.unique(stratum, return_index=True, return_inverse=True)
            sizes = psus[first]
            return cls((sizes.cumsum() - sizes)[place] + psu, sizes, is_survey=True)
        ties, rows = resampling_units(evidence), len(evidence.first.event)
        unit = np.arange(rows) if ties is None else np.unique(ties, return_inverse=True)[1]
        if (count := unit.max() + 1) > MOST_UNITS:
            unit = np.random.default_rng([seed, 1]).integers(MOST_UNITS, size=count)[unit]
        return cls(unit, np.array([min(count, MOST_UNITS)]))

    def __len__(self) -> int:
        return int(self.sizes.sum())

    def draw(self, resamples: range, seed: int) -> Array:
        """How often each of these resamples counts each unit, however they are batched.

        A survey's is Rao and Wu's bootstrap: of a stratum's n units draw n - 1, and scale to n.
        """
        drawn, count = self.sizes - self.is_survey, len(resamples)
        stratum = np.repeat(np.arange(len(drawn)), drawn)
        starts, sizes = (self.sizes.cumsum() - self.sizes)[stratum], self.sizes[stratum]
        rng = np.random.Generator(np.random.PCG64(seed).advance(resamples.start * len(stratum)))
        picks = starts + (rng.random((count, len(stratum))) * sizes).astype(int)
        cells = picks + len(self) * np.arange(count)[:, None]
        times = np.bincount(cells.ravel(), minlength=count * len(self)).reshape(count, -1)
        return times * np.repeat(self.sizes / drawn, self.sizes)


def affordable(resamples: int, rows: int) -> int:
    """Fewer resamples for very many rows, whose intervals are narrow anyway."""
    return min(resamples, max(MOST_CELLS // rows, LEAST_RESAMPLES))


def resampling_units(evidence: Evidence) -> Array | None:
    return evidence.person if evidence.group is None or has_sites(evidence) else evidence.group


def has_sites(evidence: Evidence) -> bool:
    """Whether its groups are too few to resample."""
    return evidence.group is not None and len(pd.unique(evidence.group)) <= FEW_GROUPS


def resampled(
    statistic: Callable[[Array], T], units: Units, resamples: int, seed: int, events: int = 0
) -> list[T]:
    """Apply `statistic` to batches of `units.draw`, smaller ones the more `events` it must rank."""
    size = max(BATCH_CELLS // (len(units) + 4 * events), LEAST_BATCH)
    numbers = range(affordable(resamples, len(units.of_row)))
    batches = [(numbers[start : start + size],) for start in numbers[::size]]
    return run_here(lambda batch: statistic(units.draw(batch, seed)), batches)


def draws_of(
    models: Mapping[str, Sequence[Statistics]], evidence: Evidence, resamples: int, seed: int
) -> dict[str, Draws]:
    """Every model and repeat gets the same resamples, so repeats never count as new rows."""

    def over(unit: Array, count: int) -> Callable[[Array], Array]:
        """What it returns gives an array by model, repeat, resample and statistic."""
        summed = [[own(unit, count) for own in repeats] for repeats in models.values()]
        return lambda times: np.array([[own(times) for own in repeats] for repeats in summed])

    units = Units.of(evidence, seed)
    statistics, left_out = over(units.of_row, len(units)), np.empty((len(models), 0))
    batches = resampled(statistics, units, resamples, seed, int(evidence.first.event.sum()))
    if has_sites(evidence):
        site, names = pd.factorize(np.asarray(evidence.group), sort=True)
        if len(names) > 1:
            left_out = over(site, len(names))(1 - np.eye(len(names))).mean(axis=1)
    whole = statistics(np.ones((1, len(units)))).mean(axis=(1, 2))
    draws = map(Draws, whole, np.concatenate(batches, axis=2), left_out)
    return dict(zip(models, draws, strict=True))


def metric_draws(evidence: Evidence, resamples: int, seed: int) -> dict[str, Draws]:
    models = {name: [own.by_unit for own in repeats] for name, repeats in evidence.models.items()}
    return draws_of(models, evidence, resamples, seed)
