"""The columns by whose levels, or bands, results are also given."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.privacy import shared_levels
from rarestack.core.remedies import option
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.inference import describe_column, describe_levels
from rarestack.schema.values import read_column
from rarestack.settings.sections import Cohort

MOST_NUMBERS_AS_LEVELS = 12


@dataclass(frozen=True)
class Subgroup:
    column: Column
    # Where a number is cut into bands. A value at a cut belongs to the band above it.
    cuts: list[float]

    @classmethod
    def of(cls, cells: Cells, name: str, cohort: Cohort) -> Self:
        column = describe_column(cells, name, cohort, "cohort.subgroups")
        given = {cells.spelling(n, option("cohort.bands")): own for n, own in cohort.bands.items()}
        cuts = sorted(set(given.get(column.name, [])))
        if cuts and column.kind != "number":
            raise UserError(f"cohort.bands cuts {column.name!r}, which is not read as numbers.")
        if column.kind == "number" and (cuts or cells.raw(name).nunique() > MOST_NUMBERS_AS_LEVELS):
            return cls(column, cuts)
        return cls(describe_levels(cells, name, cohort), [])

    def with_cuts(self, cells: Cells, rows: pd.Index) -> Self:
        """Unless they were given: round numbers near the thirds of the cohort's `rows`."""
        if self.cuts or self.column.is_categorical:
            return self
        known = read_column(self.column, cells)[rows].dropna().to_numpy()
        return replace(self, cuts=_round_thirds(known) if len(known) else [0.0])

    def levels(self, cells: Cells, rows: pd.Index, person: Array | None) -> pd.Categorical:
        """Its categories are in the order in which they are shown."""
        values = read_column(self.column, cells)[rows]
        if self.cuts:
            names = [f"under {self.cuts[0]:g}"]
            names += [f"{low:g} to under {high:g}" for low, high in pairwise(self.cuts)]
            names += [f"{self.cuts[-1]:g} or more"]
            return pd.cut(values, [-np.inf, *self.cuts, np.inf], right=False, labels=names).array
        is_shown = values.isna() | values.isin(shared_levels(values, person))
        return pd.Categorical(values.where(is_shown, "(other)"))


def _round_thirds(values: Array) -> list[float]:
    least = values.min()
    thirds = np.quantile(values, [1 / 3, 2 / 3])
    if thirds[1] == least < values.max():  # mostly zeros, say
        thirds = np.quantile(values[values > least], [0.5])
    spread = np.ptp(thirds) or np.abs(thirds).max() or 1
    power = 10.0 ** np.floor(np.log10(spread / 2))
    step = power * (5 if 5 * power <= spread / 2 else 1)
    cuts = sorted({float(f"{cut:.10g}") for cut in np.round(thirds / step) * step})
    return [cut for cut in cuts if cut > least] or cuts[-1:]
