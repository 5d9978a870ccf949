"""Numbers for categorical columns: indicators for common levels, risks and counts for many."""

from itertools import combinations
from typing import Self

import numpy as np

from rarestack.core.logistic import logit
from rarestack.core.stored import Array, Stored
from rarestack.learners.contract import Rows

MANY_LEVELS = 30
MOST_PAIRED_COLUMNS = 9
CROSS_FITS = 10
PRIOR_ROWS = 4.0


class Indicators(Stored):
    columns: Array
    codes: Array

    @classmethod
    def fit(cls, rows: Rows, columns: Array, least_rows: int, most_levels: int) -> Self:
        pairs = []
        for column in columns:
            counts = np.bincount(rows.X[:, column].astype(int))
            common = np.sort(np.argsort(-counts, kind="stable")[:most_levels])
            pairs += [(column, code) for code in common if counts[code] >= least_rows]
        owners, codes = np.array(pairs, int).reshape(-1, 2).T
        return cls(columns=owners, codes=codes.astype(np.float32))

    def encode(self, X: Array) -> Array:
        return (X[:, self.columns] == self.codes).astype(np.float32)


class LevelRisks(Stored):
    """For each level of a column, or of a pair: its shrunken log-odds ratio and its log count."""

    pair: tuple[int, int]
    keys: Array
    values: Array

    @classmethod
    def cross_fit(cls, rows: Rows, pair: tuple[int, int], part: Array) -> tuple[Self, Array]:
        """Fit, and encode `rows` so that no row's own outcome is in its values."""
        keys, level = np.unique(_keys(rows.X, pair), return_inverse=True)
        cell, shape = level * CROSS_FITS + part, (len(keys), CROSS_FITS)
        events, counts = (
            np.bincount(cell, amount, shape[0] * shape[1]).reshape(shape)
            for amount in (rows.weight * rows.target, rows.weight)
        )
        all_events, all_counts = events.sum(axis=1), counts.sum(axis=1)
        prior = rows.mean_target
        others = _summary(
            all_events[level] - events[level, part], all_counts[level] - counts[level, part], prior
        )
        return cls(pair=pair, keys=keys, values=_summary(all_events, all_counts, prior)), others

    def encode(self, X: Array) -> Array:
        keys = _keys(X, self.pair)
        place = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return self.values[place] * (self.keys[place] == keys)[:, None]


def cross_fit_risks(rows: Rows, columns: Array, seed: int) -> tuple[list[LevelRisks], list[Array]]:
    """Risks for `columns`, and for the pairs among those with the most levels."""
    by_size = columns[np.argsort(-rows.sizes[columns], kind="stable")]
    many = [c for c in by_size if rows.sizes[c] > MANY_LEVELS][:MOST_PAIRED_COLUMNS]
    pairs = [(c, c) for c in columns] + list(combinations(many, 2))
    part = np.random.default_rng(seed).integers(CROSS_FITS, size=len(rows))
    fits = [LevelRisks.cross_fit(rows, (int(a), int(b)), part) for a, b in pairs]
    return [risks for risks, _ in fits], [values for _, values in fits]


def risk_owners(risks: list[LevelRisks]) -> Array:
    return np.repeat(np.array([r.pair for r in risks], int).reshape(-1, 2), 2, axis=0)


def _keys(X: Array, pair: tuple[int, int]) -> Array:
    return (X[:, pair[0]].astype(np.int64) << 32) + X[:, pair[1]].astype(np.int64)


def _summary(events: Array, counts: Array, prior: float) -> Array:
    risk = (events + PRIOR_ROWS * prior) / (counts + PRIOR_ROWS)
    return np.column_stack([logit(risk) - logit(prior), np.log1p(counts)]).astype(np.float32)
