"""Allocating rows to parts, at random or in time order. Partitions and folds both use this."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array

DROPPED = -1
FEW_GROUPS = 50
ATTEMPTS = 50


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
    """An odd stratum marks an event."""
    _, first, member = np.unique(group, return_index=True, return_inverse=True)
    rows, events = np.bincount(member), np.bincount(member, stratum % 2)
    turns = order[first]
    if len(rows) > FEW_GROUPS:
        return _hand_out(np.lexsort([turns, -events]), rows, events, shares)[member]
    # Taking a few sites by size would give one split whatever the seed, so they come at random.
    for attempt in range(ATTEMPTS):
        part = _hand_out(np.argsort(shuffled(turns, attempt)), rows, events, shares)
        if all(np.bincount(part, count, len(shares)).all() for count in (events, rows - events)):
            break
    return part[member]


def _hand_out(turns: Array, rows: Array, events: Array, shares: Array) -> Array:
    """Give each group in turn to the part furthest below its share: of events, if it has any."""
    part, wanted = np.empty(len(rows), int), shares.tolist()
    held_events, held_rows = [0.0] * len(shares), [0.0] * len(shares)
    with_events = int((events > 0).sum())
    for unit in sorted(turns.tolist(), key=lambda unit: not events[unit]):
        amount, held = (events[unit], held_events) if events[unit] else (rows[unit], held_rows)
        choices = list(range(len(wanted)))
        if events[unit] and with_events <= held_events.count(0):  # the last chances to fill a part
            choices = [choice for choice in choices if not held_events[choice]]
        part[unit] = choice = min(choices, key=lambda p: (held[p] + amount / 2) / wanted[p])
        held_events[choice] += events[unit]
        held_rows[choice] += rows[unit]
        with_events -= 1
    return part


def allocate_forward(time: Array, shares: Array, group: Array | None) -> tuple[Array, Array]:
    """Cut into consecutive periods without dividing a date.

    Returns each row's period by its group's first date, and by its own date.
    """
    first = time if group is None else pd.Series(time).groupby(group).transform("min").to_numpy()
    dates, counts = np.unique(first, return_counts=True)
    before = (np.cumsum(counts) - counts) / len(first)
    places = np.array([np.abs(before - share).argmin() for share in np.cumsum(shares)[:-1]])
    if len(dates) >= len(shares):  # every period gets a date of its own
        cuts = np.arange(1, len(shares))
        places = cuts + np.maximum.accumulate((places - cuts).clip(0, len(dates) - len(shares)))
    starts = dates[places]
    return np.searchsorted(starts, first, "right"), np.searchsorted(starts, time, "right")
