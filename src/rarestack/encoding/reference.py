"""What a model remembers of its training columns: their shape, and a synthetic background."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarestack.core.arrays import Array, sample_rows
from rarestack.encoding.columns import Columns

BINS = 10
MOST_ROWS = 200_000
MOST_LEVELS = 50
BACKGROUND_ROWS = 16


@dataclass(frozen=True)
class Histogram:
    # Upper edges for numbers; the codes of the commonest levels for categories.
    marks: Array
    # The share of rows at each mark, then of all other values, then of gaps.
    shares: Array


@dataclass(frozen=True)
class Reference:
    histograms: list[Histogram]
    # Evenly spaced quantiles, shuffled within each column, so that no row is anybody's.
    background: Array

    @classmethod
    def of(cls, X: Array, columns: Columns, seed: int) -> Self:
        X, rng = X[sample_rows(len(X), MOST_ROWS, seed)], np.random.default_rng(seed)
        places = ((np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS * len(X)).astype(int)
        background = np.column_stack([rng.permutation(np.sort(column)[places]) for column in X.T])
        histograms = []
        for values, levels in zip(X.T, columns.levels, strict=True):
            marks = _marks(values, levels)
            histograms.append(Histogram(marks, bin_shares(values, marks, levels)))
        return cls(histograms, background)


def bin_shares(values: Array, marks: Array, levels: list[str] | None) -> Array:
    bins, other, missing = np.searchsorted(marks, values), len(marks), len(marks) + 1
    if levels is None:
        bins[np.isnan(values)] = missing
    else:
        bins[~np.isin(values, marks)] = other
        bins[values == len(levels)] = missing
    return np.bincount(bins, minlength=missing + 1) / len(values)


def _marks(values: Array, levels: list[str] | None) -> Array:
    if levels is not None:
        counts = np.bincount(values.astype(int), minlength=len(levels))[: len(levels)]
        return np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    known = values[~np.isnan(values)]
    return np.unique(np.quantile(known, np.arange(1, BINS) / BINS)) if len(known) else known
