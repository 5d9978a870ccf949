"""The steps that every encoder is made of.

Each is a few constants and a line of NumPy, so a model file needs no pickle. They are also quick:
scikit-learn's one-hot `transform` took 40 times as long on a block, and 1,000 times on one row.
"""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rarestack.core.arrays import Array


@dataclass(frozen=True)
class Transform(ABC):
    # The columns that it reads. Unless `sources` says otherwise, one for each output.
    columns: Array

    @abstractmethod
    def apply(self, values: Array) -> Array:
        """`values` holds the chosen `columns`."""

    @property
    def sources(self) -> Array:
        """Two columns for each output: the same one twice, unless the output combines a pair."""
        return np.column_stack([self.columns, self.columns])


@dataclass(frozen=True)
class Select(Transform):
    def apply(self, values: Array) -> Array:
        return values


@dataclass(frozen=True)
class MissingFlags(Transform):
    def apply(self, values: Array) -> Array:
        return np.isnan(values).astype(np.float32)


@dataclass(frozen=True)
class Indicators(Transform):
    codes: Array

    def apply(self, values: Array) -> Array:
        return (values == self.codes).astype(np.float32)


@dataclass(frozen=True)
class Impute(Transform):
    missing_codes: Array
    fill: Array

    def apply(self, values: Array) -> Array:
        return np.where(np.isnan(values) | (values == self.missing_codes), self.fill, values)


@dataclass(frozen=True)
class Standardise(Transform):
    mean: Array
    deviation: Array

    def apply(self, values: Array) -> Array:
        return (values - self.mean) / self.deviation


@dataclass(frozen=True)
class Squash(Transform):
    """Standardised asinh: linear near the centre, logarithmic in the tails, 0 where missing."""

    centre: Array
    width: Array
    mean: Array
    deviation: Array
    limit: float

    def apply(self, values: Array) -> Array:
        squashed = (np.arcsinh((values - self.centre) / self.width) - self.mean) / self.deviation
        squashed[np.isnan(squashed)] = 0
        return squashed.clip(-self.limit, self.limit, out=squashed)


@dataclass(frozen=True)
class Hinges(Transform):
    knots: Array

    def apply(self, values: Array) -> Array:
        # Each hinge opens away from the mean, so that it is zero for most rows.
        outward = np.where(self.knots < 0, -1, 1).astype(np.float32)
        return np.maximum((values - self.knots) * outward, 0)


@dataclass(frozen=True)
class Lookup(Transform):
    """A row of `table` for each pair of codes in two columns; zeros for an unknown pair."""

    keys: Array
    table: Array

    @staticmethod
    def keys_of(codes: Array) -> Array:
        return (codes[:, 0].astype(np.int64) << 32) + codes[:, 1].astype(np.int64)

    def apply(self, values: Array) -> Array:
        keys = self.keys_of(values)
        place = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return self.table.take(place, axis=0) * (self.keys[place] == keys)[:, None]

    @cached_property
    def digest(self) -> bytes:
        """The same for lookups that give the same output."""
        parts = (self.columns, self.keys, self.table)
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).digest()

    @property
    def sources(self) -> Array:
        return np.tile(self.columns, (self.table.shape[1], 1))
