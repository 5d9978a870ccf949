"""A survey's strata and primary sampling units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.values import read_column
from rarestack.settings.sections import Reading


@dataclass(frozen=True)
class SurveyDesign:
    """The names of its columns."""

    strata: str | None
    psu: str

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.strata, self.psu) if name]

    def of_rows(self, cells: Cells, rows: pd.Index) -> pd.DataFrame:
        """Each row's `stratum`, its `psu` within that from 0, and how many `psus` that has.

        Units are counted in the whole table: one with no eligible row was still drawn.
        """
        plain = Cells(cells.table, Reading())  # a stratum numbered 99 is no missing code
        *strata, psu = (read_column(Column(name, "code"), plain) for name in self.columns)
        for values in (*strata, psu):
            if gaps := int(values[rows].isna().sum()):
                raise UserError(
                    f"{cells.where(str(values.name))} is blank in {gaps:,} rows of the cohort, "
                    "which so have no place in the survey's design."
                )
        table = pd.DataFrame({"stratum": strata[0] if strata else "", "psu": psu}).dropna()
        unit = table.groupby(["stratum", "psu"]).ngroup()
        if unit.max() < 1:
            raise UserError(f"{cells.where(self.psu)} names only one sampling unit.")
        stratum = _without_lone_units(table.groupby("stratum").ngroup(), unit)
        within = unit.groupby(stratum).rank("dense").astype(int)
        design = {"stratum": stratum, "psu": within - 1}
        return pd.DataFrame(design | {"psus": within.groupby(stratum).transform("max")}).loc[rows]


def _without_lone_units(stratum: pd.Series, unit: pd.Series) -> pd.Series:
    """A stratum of one unit shows no variance, so such strata are merged, which errs wide."""
    sizes = unit.groupby(stratum).nunique()
    lone = sizes.index[sizes == 1]
    if len(lone) == 1:
        return stratum.replace(lone[0], sizes.drop(lone).idxmin())
    return stratum.mask(stratum.isin(lone), np.max(lone.to_numpy(), initial=0))
