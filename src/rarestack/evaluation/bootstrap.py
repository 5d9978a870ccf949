"""95% percentile intervals, resampling whole groups where there are groups."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here
from rarestack.evaluation.metrics import Scored

T = TypeVar("T")

BATCH_CELLS = 1_000_000
MOST_CELLS = 100_000_000
LEAST_RESAMPLES = 200


def affordable(resamples: int, rows: int) -> int:
    """Fewer resamples for a very large partition, whose intervals are narrow anyway."""
    return min(resamples, max(MOST_CELLS // rows, LEAST_RESAMPLES))


def resampled(
    statistic: Callable[[Array], T], rows: int, group: Array | None, resamples: int, seed: int
) -> list[T]:
    """Apply `statistic` to batches of resamples, each a row of how often every case was drawn."""
    member = np.arange(rows) if group is None else np.unique(group, return_inverse=True)[1]
    units, size = int(member.max()) + 1, max(BATCH_CELLS // rows, 1)
    count = affordable(resamples, rows)

    def batch(start: int) -> T:
        draws = np.random.default_rng([seed, start]).integers(
            units, size=(min(size, count - start), units)
        )
        times = np.array([np.bincount(draw, minlength=units) for draw in draws], float)
        return statistic(times if group is None else times[:, member])

    return run_here(batch, [(start,) for start in range(0, count, size)])


def metric_draws(
    models: dict[str, Scored], group: Array | None, resamples: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Every model's metrics on the same resamples, so that their differences are paired."""
    rows = len(next(iter(models.values())).event)

    def of_all(weights: Array) -> dict[str, dict[str, Array]]:
        return {name: model.weighted_metrics(weights) for name, model in models.items()}

    batches = resampled(of_all, rows, group, resamples, seed)
    return {
        name: pd.DataFrame(
            {m: np.concatenate([b[name][m] for b in batches]) for m in batches[0][name]}
        )
        for name in models
    }


def with_intervals(values: dict[str, float], draws: pd.DataFrame) -> pd.DataFrame:
    """A row for each metric: `value`, `low`, `high`."""
    low, high = draws.quantile(0.025), draws.quantile(0.975)
    return (
        pd.DataFrame({"value": values, "low": low, "high": high})
        .rename_axis("metric")
        .reset_index()
    )
