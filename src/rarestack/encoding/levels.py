"""Numbers for categorical columns: indicators for common levels, risks and counts for many."""

from itertools import combinations

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit
from rarestack.encoding.rows import Rows
from rarestack.encoding.transforms import Indicators, Lookup

MANY_LEVELS = 28
MOST_PAIRED_COLUMNS = 9
CROSS_FITS = 10
PRIOR_ROWS = 4.0


def fit_indicators(X: Array, columns: Array, least_rows: int, most_levels: int) -> Indicators:
    """One-hot inputs for the commonest codes of each of `columns`."""
    pairs = []
    for column in columns:
        counts = np.bincount(X[:, column].astype(int))
        common = np.sort(np.argsort(-counts, kind="stable")[:most_levels])
        pairs += [(column, code) for code in common if counts[code] >= least_rows]
    owners, codes = np.array(pairs, int).reshape(-1, 2).T
    return Indicators(owners, codes.astype(np.float32))


def cross_fit_risks(rows: Rows, columns: Array, seed: int) -> tuple[list[Lookup], Array]:
    """Target encodings of `columns` and of pairs of the largest, and their values for `rows`.

    No row's values hold its own outcome, or one from its group. scikit-learn's TargetEncoder
    takes no weights, so on thinned rows its rates would be many times too high.
    """
    counts = rows.columns.level_counts
    by_size = columns[np.argsort(-counts[columns], kind="stable")]
    largest = by_size[counts[by_size] > MANY_LEVELS][:MOST_PAIRED_COLUMNS]
    pairs = [*((column, column) for column in columns), *combinations(largest, 2)]
    rng = np.random.default_rng(seed)
    if rows.group is None:
        part = rng.integers(CROSS_FITS, size=len(rows))
    else:
        groups, group_of = np.unique(rows.group, return_inverse=True)
        part = rng.permutation(len(groups))[group_of] % CROSS_FITS
    fits = [_cross_fit(rows, np.array(pair), part) for pair in pairs]
    return [lookup for lookup, _ in fits], np.hstack([rows.X[:, :0], *(own for _, own in fits)])


def _cross_fit(rows: Rows, pair: Array, part: Array) -> tuple[Lookup, Array]:
    keys, level = np.unique(Lookup.keys_of(rows.X[:, pair]), return_inverse=True)
    cell, cells = level * CROSS_FITS + part, len(keys) * CROSS_FITS
    events = np.bincount(cell, rows.weight * rows.target, cells).reshape(-1, CROSS_FITS)
    counts = np.bincount(cell, rows.weight, cells).reshape(-1, CROSS_FITS)
    all_events, all_counts = events.sum(axis=1), counts.sum(axis=1)
    other_events = all_events[level] - events[level, part]
    other_counts = all_counts[level] - counts[level, part]
    lookup = Lookup(pair, keys, _summary(all_events, all_counts, rows.mean_target))
    return lookup, _summary(other_events, other_counts, rows.mean_target)


def _summary(events: Array, counts: Array, prior: float) -> Array:
    """Each level's shrunken log-odds ratio, and its log count."""
    risk = (events + PRIOR_ROWS * prior) / (counts + PRIOR_ROWS)
    odds_ratio = clipped_logit(risk) - clipped_logit(prior)
    return np.column_stack([odds_ratio, np.log1p(counts)]).astype(np.float32)
