"""Inputs for linear models and networks: numbers with tamed tails, and hinges to bend them."""

import numpy as np

from rarestack.core.arrays import Array
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.levels import MANY_LEVELS, cross_fit_risks, fit_indicators
from rarestack.encoding.rows import Rows
from rarestack.encoding.transforms import Hinges, MissingFlags, Select, Squash

MOST_COLUMNS = 80
LEAST_ROWS = 5
MOST_DEVIATIONS = 6


def smooth_inputs(rows: Rows, knots: int, seed: int) -> tuple[Encoder, Array]:
    """The encoder, and the inputs of `rows` with their risks cross-fitted."""
    is_categorical, has_many = rows.columns.is_categorical, rows.columns.level_counts > MANY_LEVELS
    numeric = _strongest(rows, np.flatnonzero(~is_categorical))
    gaps = np.isnan(rows.X[:, numeric])
    few = np.flatnonzero(is_categorical & ~has_many)
    plain = [
        _fit_squash(rows.X, numeric),
        MissingFlags(numeric[gaps.sum(axis=0) >= LEAST_ROWS]),
        fit_indicators(rows.X, few, LEAST_ROWS, MANY_LEVELS + 1),
    ]
    risks, cross_fitted = cross_fit_risks(rows, np.flatnonzero(has_many), seed)
    first = np.hstack([Encoder([plain]).encode(rows.X), cross_fitted])
    ends = [len(numeric), first.shape[1] - cross_fitted.shape[1]]
    at_numbers, at_flags, at_risks = np.split(np.arange(first.shape[1]), ends)
    hinges = _fit_hinges(np.where(gaps, np.nan, first[:, at_numbers]), knots)
    second = [Select(at_numbers), hinges, Select(at_flags), _fit_squash(first, at_risks)]
    return Encoder([[*plain, *risks], second]), Encoder([second]).encode(first)


def curves_of(encoder: Encoder) -> tuple[Squash, Hinges]:
    """From `smooth_inputs`, whose first inputs are those numbers, and next those hinges."""
    squash, hinges = encoder.steps[0][0], encoder.steps[1][1]
    assert isinstance(squash, Squash) and isinstance(hinges, Hinges)
    return squash, hinges


def _fit_squash(X: Array, columns: Array) -> Squash:
    summaries = np.array([_summary(X[:, column]) for column in columns], np.float32)
    centre, width, mean, deviation = summaries.reshape(-1, 4).T.copy()
    return Squash(columns, centre, width, mean, deviation, MOST_DEVIATIONS)


def _summary(column: Array) -> tuple[float, float, float, float]:
    known = column[~np.isnan(column)].astype(float)
    if not len(known):
        return 0, 1, 0, 1
    centre = float(np.median(known))
    distances = np.abs(known - centre)
    width = 2 * float(np.median(distances[distances > 0])) if distances.any() else 1.0
    squashed = np.arcsinh((known - centre) / width)
    return centre, width, squashed.mean(), squashed.std() or 1


def _fit_hinges(squashed: Array, count: int) -> Hinges:
    """Knots at quantiles, crowded toward the tails, where rare events tend to lie."""
    shares = (1 - np.cos(np.pi * np.arange(1, count + 1) / (count + 1))) / 2
    pairs = []
    for place, column in enumerate(squashed.T):
        known = column[~np.isnan(column)]
        if len(known):
            knots = np.unique(np.quantile(known, shares, method="nearest"))
            pairs += [(place, k) for k in knots[(knots > known.min()) & (knots < known.max())]]
    places, knots = np.array(pairs).reshape(-1, 2).T
    return Hinges(places.astype(int), knots.astype(np.float32))


def _strongest(rows: Rows, numeric: Array) -> Array:
    """In a wide table, the columns whose level or spread goes most with the target."""
    if len(numeric) <= MOST_COLUMNS:
        return numeric
    squashed = _fit_squash(rows.X, numeric).apply(rows.X[:, numeric])
    residual = (rows.weight * (rows.target - rows.mean_target)).astype(np.float32)
    strength = sum(
        (residual @ view / (view.std(axis=0) + 1e-6)) ** 2 for view in (squashed, np.abs(squashed))
    )
    return np.sort(numeric[np.argsort(-np.asarray(strength), kind="stable")[:MOST_COLUMNS]])
