"""The predictors as the matrix that learners take."""

from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.stored import Array, Stored

# Leaves room to subtract and scale in single precision.
LARGEST = 1e30


class Columns(Stored):
    names: list[str]
    levels: list[list[str] | None]

    @classmethod
    def of(cls, predictors: pd.DataFrame) -> Self:
        """Learn the levels from cleaned training rows, whose columns are floats or text."""
        levels = [
            None if column.dtype.kind == "f" else sorted(column.dropna().unique())
            for _, column in predictors.items()
        ]
        return cls(names=list(predictors.columns), levels=levels)

    @property
    def sizes(self) -> Array:
        return np.array([0 if levels is None else len(levels) + 2 for levels in self.levels])

    def matrix(self, predictors: pd.DataFrame) -> Array:
        X = np.empty((len(self.names), len(predictors)), np.float32)
        for row, name, levels in zip(X, self.names, self.levels, strict=True):
            column = predictors[name]
            is_number = levels is None
            row[:] = (
                column.to_numpy().clip(-LARGEST, LARGEST)
                if is_number
                else _codes(column, levels or [])
            )
        return X.T

    def unseen(self, X: Array) -> dict[str, int]:
        """How many rows of each column hold a level that training never met."""
        counts = {
            name: int((X[:, place] == len(levels) + 1).sum())
            for place, (name, levels) in enumerate(zip(self.names, self.levels, strict=True))
            if levels is not None
        }
        return {name: count for name, count in counts.items() if count}


def _codes(column: pd.Series, levels: list[str]) -> Array:
    local, present = pd.factorize(column)
    codes = pd.Index(levels, dtype="str").get_indexer(present)
    if (codes < 0).any():
        by_case = {level.casefold(): code for code, level in enumerate(levels)}
        codes[codes < 0] = [
            by_case.get(new.casefold(), len(levels) + 1) for new in present[codes < 0]
        ]
    return np.append(codes, len(levels))[local]
