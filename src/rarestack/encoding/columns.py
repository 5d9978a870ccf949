"""The predictors as the matrix that every later step takes.

A number stands as it is, with NaN for a gap. A categorical column with n levels holds the codes
0 to n - 1, then n for a gap and n + 1 for a level that training never met.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.privacy import digest, shared_levels

# Leaves room to subtract and scale in single precision.
LARGEST = 1e30


@dataclass(frozen=True)
class Columns:
    names: list[str]
    # None for a numeric column. A level of too few people is known only by its digest.
    levels: list[list[str] | None]
    largest: float = LARGEST

    @classmethod
    def of(cls, predictors: pd.DataFrame, person: Array | None = None) -> Self:
        """Learn the levels from clean training rows, whose columns are floats or text."""
        levels = [
            None if column.dtype.kind == "f" else _levels(column, person)
            for _, column in predictors.items()
        ]
        return cls(list(predictors.columns), levels)

    @classmethod
    def numeric(cls, count: int) -> Self:
        return cls([f"input_{place}" for place in range(count)], [None] * count)

    @property
    def is_categorical(self) -> Array:
        return np.array([levels is not None for levels in self.levels], bool)

    @property
    def level_counts(self) -> Array:
        return np.array([len(levels or []) for levels in self.levels], int)

    @property
    def missing_codes(self) -> Array:
        return np.where(self.is_categorical, self.level_counts, np.nan).astype(np.float32)

    @property
    def unseen_codes(self) -> Array:
        return self.missing_codes + 1

    def matrix(self, predictors: pd.DataFrame | dict[str, pd.Series]) -> Array:
        X = np.empty((len(self.names), len(predictors[self.names[0]])), np.float32)
        for values, name, levels in zip(X, self.names, self.levels, strict=True):
            if levels is None:
                predictors[name].to_numpy().clip(-self.largest, self.largest, out=values)
            else:
                values[:] = _codes(predictors[name], self._code_of[name], len(levels))
        return X.T

    def is_missing(self, X: Array) -> Array:
        return np.isnan(X) | (self.missing_codes == X)

    def unseen(self, X: Array) -> dict[str, int]:
        """How many rows of each column hold a level that training never met."""
        counts = (self.unseen_codes == X).sum(axis=0).tolist()
        return {name: count for name, count in zip(self.names, counts, strict=True) if count}

    @cached_property
    def _code_of(self) -> dict[str, dict[str, int]]:
        """For each column, the code of each level: as spelt, or else in another case."""
        return {
            name: {
                spelt: code
                for spell in (str.casefold, str)
                for code, spelt in enumerate(map(spell, levels))
            }
            for name, levels in zip(self.names, self.levels, strict=True)
            if levels is not None
        }


def _levels(column: pd.Series, person: Array | None) -> list[str]:
    shared = set(shared_levels(column, person))
    return [own if own in shared else digest(own) for own in sorted(column.dropna().unique())]


def _codes(column: pd.Series, code_of: dict[str, int], missing: int) -> Array:
    place, present = column.array.factorize()
    codes = [
        code_of[level]
        if level in code_of
        else code_of.get(digest(level), code_of.get(level.casefold(), missing + 1))
        for level in present.tolist()
    ]
    return np.array([*codes, missing])[place]
