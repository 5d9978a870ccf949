"""Cross-validation folds that respect groups and time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.allocation import deal_forward, deal_stratified, shuffled
from rarestack.core.errors import UserError
from rarestack.core.stored import Array


@dataclass(frozen=True)
class Fold:
    fit: Array
    held: Array


def cut_folds(
    outcomes: pd.DataFrame, count: int, seed: int, setting: str = "training.folds"
) -> list[Fold]:
    """Stratified folds; with a `time` column, each is fitted only on the blocks before it."""
    event = outcomes["event"].to_numpy(int)
    group = outcomes["group"].to_numpy() if "group" in outcomes else None
    if "time" in outcomes:
        shares = np.full(count + 1, 1 / (count + 1))
        block, own = deal_forward(outcomes["time"].to_numpy(), shares, group)
        masks = [((block < k) & (own < k), block == k) for k in np.unique(block)[1:]]
    else:
        order = shuffled(np.arange(len(event)) if group is None else group, seed)
        part = deal_stratified(event, order, np.full(count, 1 / count), group)
        masks = [(part != k, part == k) for k in range(count)]
    folds = [Fold(np.flatnonzero(fit), np.flatnonzero(held)) for fit, held in masks]
    sides = [event[side] for fold in folds for side in (fold.fit, fold.held)]
    if len(folds) < 2 or not all(0 < side.sum() < len(side) for side in sides):
        within = "" if group is None else f" in {len(np.unique(group[event == 1])):,} groups"
        dates = f" on {outcomes['time'].nunique():,} dates" if "time" in outcomes else ""
        raise UserError(
            f"The {len(event):,} training rows{dates} hold {event.sum():,} events{within}: too "
            f"few for {count} folds that each hold both classes. Lower {setting}, or bring more "
            "events."
        )
    return folds
