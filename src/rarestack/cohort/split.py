"""Training, validation and test partitions."""

import numpy as np
import pandas as pd

from rarestack.cohort.allocation import DROPPED, allocate_forward, allocate_stratified, shuffled
from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import given_settings
from rarestack.settings.sections import Split

PARTITIONS = ("train", "validation", "test")
SPELLINGS = {"train": 0, "training": 0, "validation": 1, "valid": 1, "val": 1, "test": 2}


def split_rows(dataset: Dataset, strata: pd.DataFrame, settings: Split) -> dict[str, Array]:
    """Each partition's row numbers, in an order that does not depend on the file's."""
    event, group = dataset.event, dataset.group
    shares = np.array([1 - settings.validation - settings.test, settings.validation, settings.test])
    outcomes = dataset.outcomes.filter(
        ["event", "measurement", "margin", "group", "time", "weight"]
    )
    order = shuffled(strata["key"].to_numpy(), settings.seed)
    # Rows that differ only in their outcome share a key; a second shuffle must not favour either.
    twin = pd.DataFrame({"key": order}).iloc[np.lexsort([*outcomes.to_numpy(float).T[::-1]])]
    repeat = twin.groupby("key").cumcount().sort_index().to_numpy(np.uint64)
    if "column" in strata:
        part = _given(strata["column"], group, settings)
    elif dataset.time is not None:
        part, by_own_date = allocate_forward(dataset.time, shares, group)
        part = np.where(part == by_own_date, part, DROPPED)
    else:
        by = pd.factorize(strata["by"], sort=True)[0] + 1 if "by" in strata else 0
        turn = shuffled(order + repeat if group is None else group, settings.seed)
        part = allocate_stratified(2 * by + event, turn, shares, group)
    ordered = np.lexsort([repeat, order])
    rows = {name: ordered[part[ordered] == place] for place, name in enumerate(PARTITIONS)}
    if not all(0 < event[own].sum() < len(own) for own in rows.values()):
        counts = [f"{n} has {event[own].sum():,} in {len(own):,} rows" for n, own in rows.items()]
        raise UserError(
            f"Each partition needs both events and other rows, but {', '.join(counts)}. Bring "
            + ("more events" if group is None else "events from more groups")
            + given_settings(", or change the `split` settings")
            + "."
        )
    return rows


def _given(names: pd.Series, group: Array | None, settings: Split) -> Array:
    part = names.str.casefold().map(SPELLINGS)
    if part.isna().any():
        raise UserError(
            f"{settings.column!r} should say train, validation or test in every row, but holds "
            f"{listed(names[part.isna()].fillna('(blank)').unique())}."
        )
    if group is not None and (divided := int((part.groupby(group).nunique() > 1).sum())):
        raise UserError(
            f"{settings.column!r} spreads {divided:,} ids, groups or sets of look-alike rows over "
            "several partitions, which would leak. Give each one partition."
        )
    return part.to_numpy(int)
