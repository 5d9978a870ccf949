"""What a model remembers of its training columns: their shape, and a synthetic background."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarestack.core.arrays import Array, sample_rows
from rarestack.core.privacy import blurred, shared_range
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
    def of(cls, X: Array, columns: Columns, person: Array | None, seed: int) -> Self:
        rows, rng = sample_rows(len(X), MOST_ROWS, seed), np.random.default_rng(seed)
        places = ((np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS * len(rows)).astype(int)
        histograms, background = [], []
        for values, levels in zip(X[rows].T, columns.levels, strict=True):
            typical = np.sort(values)[places]
            if levels is None:
                shared = shared_range(values, None if person is None else person[rows])
                typical, marks = blurred(typical, shared), _edges(values, shared)
            else:
                marks = _common_codes(values, len(levels))
            background.append(rng.permutation(typical))
            histograms.append(Histogram(marks, bin_shares(values, marks, levels)))
        return cls(histograms, np.column_stack(background).astype(np.float32))


def bin_shares(values: Array, marks: Array, levels: list[str] | None) -> Array:
    if levels is None:
        counts = np.diff([0, *(np.count_nonzero(values <= mark) for mark in marks)]).tolist()
        gaps = np.count_nonzero(np.isnan(values))
    else:
        by_code = np.bincount(values.astype(int), minlength=len(levels) + 1)
        counts, gaps = by_code[marks.astype(int)].tolist(), by_code[len(levels)]
    return np.array([*counts, len(values) - sum(counts) - gaps, gaps]) / len(values)


def _common_codes(codes: Array, count: int) -> Array:
    rows = np.bincount(codes.astype(int), minlength=count)[:count]
    return np.sort(np.argsort(-rows, kind="stable")[:MOST_LEVELS])


def _edges(values: Array, shared: tuple[float, float] | None) -> Array:
    """Deciles. A value that fills several gets its own bin, or a mostly-1 flag has only one."""
    known = values[~np.isnan(values)]
    if not len(known):
        return known
    deciles = blurred(np.quantile(known, np.arange(1, BINS) / BINS), shared).astype(np.float32)
    edges, repeats = np.unique(deciles, return_counts=True)
    return np.union1d(edges, np.nextafter(edges[repeats > 1], np.float32(-np.inf)))
