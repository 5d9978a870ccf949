"""The sets of rows that must stay in one partition and one fold."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.privacy import shared_levels
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.values import read_column
from rarestack.settings.sections import Reading


def id_values(
    cells: Cells, id_name: str | None, person: str | None, group: str | None
) -> dict[str, pd.Series]:
    """By role, those of the columns that the file has. A gap marker ties no rows together."""
    names = {"id": id_name, "person": person, "group": group}
    plain = Cells(cells.table, Reading())  # an id of 999 is no missing code
    return {
        role: read_column(Column(name, "code"), plain if role == "id" else cells)
        for role, name in names.items()
        if name and cells.has(name)
    }


def groups_of(ties: list[pd.Series], keys: Array) -> Array | None:
    """Number the sets of rows joined by a shared value of any tie; None if each stands alone.

    They are numbered by their rows' `keys`, so that the order of the rows makes no difference.
    """
    ties = [tie for tie in ties if not tie.dropna().is_unique]
    if not ties:
        return None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = pd.Series(np.arange(len(keys)))
    firsts = [rows.groupby(tie.to_numpy()).transform("first").fillna(rows) for tie in ties]
    links = np.tile(rows, len(ties)), np.concatenate(firsts).astype(int)
    graph = coo_array((np.ones(len(links[0])), links), (len(rows), len(rows)))
    component = connected_components(graph, directed=False)[1]
    least_key = pd.Series(keys).groupby(component).transform("min")
    return np.unique(least_key, return_inverse=True)[1]


def site_names(names: pd.Series, group: Array, person: Array | None) -> pd.Series:
    """One name for each group. A site of a few people is not named."""
    shown = names.where(names.isin(shared_levels(names, person)))
    unnamed = "small site " + pd.Series(group + 1).astype("str")
    return shown.groupby(group).transform("min").fillna(unnamed).astype("str")
