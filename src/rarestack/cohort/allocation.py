"""Allocating rows to parts, at random or in time order. Partitions and folds both use this."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array

DROPPED = -1


def shuffled(keys: Array, seed: int) -> Array:
    """A pseudo-random number for each key, which depends on that key and the seed alone."""
    salt = pd.util.hash_array(np.array([seed + 1], np.uint64))
    return pd.util.hash_array(keys.astype(np.uint64) ^ salt)


def allocate_stratified(stratum: Array, order: Array, shares: Array, group: Array | None) -> Array:
    """Give each part its share of every stratum, taking rows by `order`. Groups stay whole."""
    if group is not None:
        return _allocate_groups(stratum, order, shares, group)
    by_turn = np.lexsort([order, stratum])
    _, starts, sizes = np.unique(stratum[by_turn], return_index=True, return_counts=True)
    position = (np.arange(len(order)) - np.repeat(starts, sizes) + 0.5) / np.repeat(sizes, sizes)
    part = np.empty(len(order), int)
    part[by_turn] = np.searchsorted(np.cumsum(shares)[:-1], position)
    return part


def _allocate_groups(stratum: Array, order: Array, shares: Array, group: Array) -> Array:
    """Hand out groups, those with most events first, to the part furthest below its share.

    An odd stratum marks an event.
    """
    _, first, member = np.unique(group, return_index=True, return_inverse=True)
    rows, events = np.bincount(member), np.bincount(member, stratum % 2)
    part = np.empty(len(rows), int)
    held = {True: [0.0] * len(shares), False: [0.0] * len(shares)}
    wanted = shares.tolist()
    for unit in np.lexsort([order[first], -events]).tolist():
        has_events = bool(events[unit])
        amount, so_far = float(events[unit] or rows[unit]), held[has_events]
        choice = min(range(len(wanted)), key=lambda p: (so_far[p] + amount / 2) / wanted[p])
        part[unit] = choice
        held[True][choice] += events[unit]
        held[False][choice] += rows[unit]
    return part[member]


def allocate_forward(time: Array, shares: Array, group: Array | None) -> tuple[Array, Array]:
    """Cut into consecutive periods without dividing a date.

    Returns each row's period by its group's first date, and by its own date.
    """
    first = time if group is None else pd.Series(time).groupby(group).transform("min").to_numpy()
    dates, counts = np.unique(first, return_counts=True)
    before = (np.cumsum(counts) - counts) / len(first)
    starts = dates[[np.abs(before - share).argmin() for share in np.cumsum(shares)[:-1]]]
    return np.searchsorted(starts, first, "right"), np.searchsorted(starts, time, "right")
