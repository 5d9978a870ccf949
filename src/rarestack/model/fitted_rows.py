"""Short hashes of the rows that a model was fitted on, by which `validate` knows them again."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.parallel import LONG_BLOCK_ROWS, in_blocks

MOST_HASHES = 100_000


@dataclass(frozen=True)
class FittedRows:
    # Of rows unlike any other, since a common pattern identifies no one.
    hashes: Array
    # The share of new rows that would match one anyway.
    chance: float

    @classmethod
    def of(cls, X: Array) -> Self:
        hashes, counts = np.unique(_hashes(X), return_counts=True)
        # By Good and Turing, a new row is like one seen once as often as rows were seen twice.
        chance = 2 * (counts == 2).sum() / len(X) + MOST_HASHES / 2**32
        return cls(hashes[counts == 1][:MOST_HASHES], float(chance))

    def joined(self, other: Self | None) -> Self:
        if other is None:
            return self
        return type(self)(np.union1d(self.hashes, other.hashes), self.chance + other.chance)

    def count_in(self, X: Array) -> int:
        """How many of these rows, at least, it was fitted on; 0 if no more match than by chance."""
        hashes, expected = pd.Series(in_blocks(_hashes, X, LONG_BLOCK_ROWS)), self.chance * len(X)
        found = int(hashes.isin(self.hashes).sum())
        return found if found > expected + 4 * np.sqrt(expected) + 1 else 0


def _hashes(X: Array) -> Array:
    """Written out, because the file must give the same under any version of pandas."""
    hashes = np.zeros(len(X), np.uint64)
    for column in X.T:
        bits = np.where(np.isnan(column), np.inf, column + 0).astype(np.float32).view(np.uint32)
        hashes = (hashes ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes.astype(np.uint32)
