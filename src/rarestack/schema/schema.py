"""From raw cells to predictors, the same way in training and in scoring."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from rarestack.core.errors import UserError, listed
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.indices import Index
from rarestack.schema.values import read_column


@dataclass(frozen=True)
class Schema:
    """How each raw column is read. Decided once, stored in the model, applied to every file."""

    columns: list[Column]
    indices: list[Index]
    # Names of columns and of indices. The other columns only feed the indices.
    predictors: list[str]

    def apply(self, cells: Cells) -> pd.DataFrame:
        return self.predictors_from(self.read(cells))

    def read(self, cells: Cells) -> dict[str, pd.Series]:
        if absent := [column.name for column in self.columns if not cells.has(column.name)]:
            raise UserError(
                f"{cells.table.name} lacks {listed(absent)}, which the model needs. Add each as a "
                "column; its cells may be blank."
            )
        return {column.name: read_column(column, cells) for column in self.columns}

    def predictors_from(self, values: dict[str, pd.Series]) -> pd.DataFrame:
        return pd.DataFrame(self.with_indices(values), columns=self.predictors, copy=False)

    def with_indices(self, values: dict[str, pd.Series]) -> dict[str, pd.Series]:
        return values | {index.name: index.compute(values) for index in self.indices}

    def keeping(self, predictors: list[str]) -> Self:
        """The schema that asks a file for no more than these predictors need."""
        indices = [index for index in self.indices if index.name in predictors]
        derived = {index.name for index in indices}
        needed = {*predictors} - derived | {name for index in indices for name in index.inputs}
        columns = [column for column in self.columns if column.name in needed]
        return replace(self, columns=columns, indices=indices, predictors=predictors)
