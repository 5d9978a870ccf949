"""Cross-validation folds that respect groups and time."""

from dataclasses import dataclass

import numpy as np

from rarestack.cohort.allocation import allocate_forward, allocate_stratified, shuffled
from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.remedies import given_settings

MOST_OF_EVENTS = 0.75


@dataclass(frozen=True)
class Fold:
    fit: Array
    held: Array


def fold_structure(dataset: Dataset) -> tuple[Array | None, Array | None]:
    """The groups and times that folds can respect.

    Where one site holds most events, the fold without it could learn nothing, so people are cut
    into folds instead. Two dates give no two forward folds, so they count as one.
    """
    group, time = dataset.group, dataset.time
    if (
        group is not None
        and np.unique(group[dataset.event == 1], return_counts=True)[1].max()
        > MOST_OF_EVENTS * dataset.event.sum()
    ):
        group = dataset.person
    return group, None if time is None or len(np.unique(time)) < 3 else time


def cut_folds(
    event: Array,
    group: Array | None,
    time: Array | None,
    count: int,
    seed: int,
    setting: str = "training.folds",
) -> list[Fold]:
    """Stratified folds, but no more than groups with events; or, given `time`, forward folds."""
    if group is not None:
        group = np.unique(group, return_inverse=True)[1]  # however the cohort numbered them
        if event.sum() >= count:
            count = min(count, max(len(np.unique(group[event == 1])), 2))
    if time is not None:
        shares = np.full(count + 1, 1 / (count + 1))
        block, by_own_date = allocate_forward(time, shares, group)
        masks = [((block < k) & (by_own_date < k), block == k) for k in np.unique(block)[1:]]
    else:
        order = shuffled(np.arange(len(event)) if group is None else group, seed)
        part = allocate_stratified(event, order, np.full(count, 1 / count), group)
        masks = [(part != k, part == k) for k in range(count)]
    folds = [Fold(np.flatnonzero(fit), np.flatnonzero(held)) for fit, held in masks]
    sides = [event[side] for fold in folds for side in (fold.fit, fold.held)]
    if len(folds) < 2 or not all(0 < side.sum() < len(side) for side in sides):
        within = "" if group is None else f" in {len(np.unique(group[event == 1])):,} groups"
        dates = "" if time is None else f" on {len(np.unique(time)):,} dates"
        raise UserError(
            f"The {len(event):,} training rows{dates} hold {event.sum():,} events{within}: too "
            f"few for {count} folds that each hold both classes. Bring more events"
            + given_settings(f", or lower {setting}")
            + "."
        )
    return folds
