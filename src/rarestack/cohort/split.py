"""Training, validation and test partitions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.allocation import DROPPED, deal_forward, deal_stratified, shuffled
from rarestack.core.errors import UserError, listed
from rarestack.core.stored import Array
from rarestack.settings.sections import Split

PARTITIONS = ("train", "validation", "test")
_SPELLINGS = {"train": 0, "training": 0, "validation": 1, "valid": 1, "val": 1, "test": 2}


@dataclass(frozen=True)
class Partitions:
    # Each partition's row numbers, in an order that does not depend on the file's.
    rows: dict[str, Array]
    # The outcomes, with the `group` and `time` that folds and intervals must respect.
    outcomes: pd.DataFrame
    dropped: int


def split_rows(outcomes: pd.DataFrame, roles: pd.DataFrame, settings: Split) -> Partitions:
    event, group = outcomes["event"].to_numpy(), groups_of(roles)
    shares = np.array([1 - settings.validation - settings.test, settings.validation, settings.test])
    if group is not None:
        outcomes = outcomes.assign(group=group)
    if "time" in roles:
        if undated := int(roles["time"].isna().sum()):
            raise UserError(
                f"{undated:,} rows have no {settings.time!r}, so they have no place in time. Fill "
                f"them in, or exclude them by listing {settings.time!r} under cohort.eligible."
            )
        outcomes = outcomes.assign(time=roles["time"])
    order = shuffled(roles["key"].to_numpy(), settings.seed)
    # Rows that differ only in their outcome share a key; a second shuffle must not favour either.
    twin = pd.DataFrame({"key": order}).iloc[np.lexsort([*outcomes.to_numpy(float).T[::-1]])]
    repeat = twin.groupby("key").cumcount().sort_index().to_numpy(np.uint64)
    if "column" in roles:
        part = _given(roles["column"], group, settings)
    elif "time" in roles:
        part, own = deal_forward(roles["time"].to_numpy(), shares, group)
        part = np.where(part == own, part, DROPPED)
    else:
        by = pd.factorize(roles["by"], sort=True)[0] + 1 if "by" in roles else 0
        turn = shuffled(order + repeat if group is None else group, settings.seed)
        part = deal_stratified(2 * by + event, turn, shares, group)
    ordered = np.lexsort([repeat, order])
    rows = {name: ordered[part[ordered] == place] for place, name in enumerate(PARTITIONS)}
    if not all(0 < event[own].sum() < len(own) for own in rows.values()):
        counts = [f"{n} has {event[own].sum():,} in {len(own):,} rows" for n, own in rows.items()]
        raise UserError(
            f"Each partition needs both events and other rows, but {', '.join(counts)}. Change "
            "the `split` settings, or bring more events."
        )
    return Partitions(rows, outcomes, int((part == DROPPED).sum()))


def groups_of(roles: pd.DataFrame) -> Array | None:
    """Number the sets of rows joined by a shared id or group; None if every row stands alone."""
    ties = [roles[role] for role in ("id", "group") if role in roles]
    ties = [tie for tie in ties if not tie.dropna().is_unique]
    if not ties:
        return None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = np.arange(len(roles))
    firsts = [pd.Series(rows).groupby(tie.to_numpy()).transform("first") for tie in ties]
    links = np.concatenate([first.fillna(pd.Series(rows)).to_numpy(int) for first in firsts])
    graph = coo_array((np.ones(len(links)), (np.tile(rows, len(ties)), links)), (len(rows),) * 2)
    component = connected_components(graph, directed=False)[1]
    least_key = roles["key"].groupby(component).transform("min").to_numpy()
    return np.unique(least_key, return_inverse=True)[1]


def _given(names: pd.Series, group: Array | None, settings: Split) -> Array:
    part = names.str.casefold().map(_SPELLINGS)
    if part.isna().any():
        raise UserError(
            f"{settings.column!r} should say train, validation or test in every row, but holds "
            f"{listed(names[part.isna()].fillna('(blank)').unique())}."
        )
    if group is not None and (divided := int((part.groupby(group).nunique() > 1).sum())):
        raise UserError(
            f"{settings.column!r} spreads {divided:,} ids or groups over several partitions, "
            "which would leak. Give each one partition."
        )
    return part.to_numpy(int)
