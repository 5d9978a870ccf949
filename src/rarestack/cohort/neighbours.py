"""Near-identical rows: each row's nearest, and the compact sets that they form."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rarestack.core.arrays import Array

MOST_LEVELS = 16
LINKS = 4
MOST_SET_ROWS = 80


@dataclass(frozen=True)
class Neighbours:
    """For each queried row, its nearest other rows in order, and their distances."""

    rows: Array
    distances: Array


def coordinates(predictors: pd.DataFrame) -> Array:
    """Numbers in standard deviations, and indicators of levels where a column has few."""
    parts = []
    for _, column in predictors.items():
        if column.dtype.kind == "f" and column.notna().any():
            values = column.to_numpy()
            values = values.clip(*np.nanquantile(values, [0.001, 0.999]))
            scaled = (values - np.nanmean(values)) / (np.nanstd(values) or 1)
            parts.append(np.nan_to_num(scaled)[:, None])
        elif column.nunique() <= MOST_LEVELS:
            codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
            parts.append(np.eye(len(levels))[codes])
    return np.hstack([np.empty((len(predictors), 0)), *parts], dtype=np.float32)


def nearest(points: Array, queries: Array, count: int) -> Neighbours:
    """The `count` nearest other rows of each of `queries`."""
    from sklearn.neighbors import NearestNeighbors

    with threadpool_limits(1):  # ties between neighbours depend on the thread count
        search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(points)
        distances, rows = search.kneighbors(points[queries])
    return Neighbours(rows[:, 1:], distances[:, 1:])


def compact_sets(points: Array) -> Array:
    """Number sets of rows by joining the nearest first, while no set grows large."""
    from scipy.cluster.hierarchy import DisjointSet

    found = nearest(points, np.arange(len(points)), LINKS)
    most_rows = np.clip(len(points) // 30, 10, MOST_SET_ROWS)
    sets = DisjointSet(range(len(found.rows)))
    rows, ranks = np.divmod(np.argsort(found.distances, axis=None, kind="stable"), LINKS)
    for row, other in zip(rows.tolist(), found.rows[rows, ranks].tolist(), strict=True):
        if sets.subset_size(row) + sets.subset_size(other) <= most_rows:
            sets.merge(row, other)
    return np.array([sets[row] for row in range(len(found.rows))])
