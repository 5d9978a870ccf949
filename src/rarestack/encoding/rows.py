"""Training rows, as a matrix with all that fitting must respect."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rarestack.core.arrays import Array
from rarestack.encoding.columns import Columns


@dataclass(frozen=True)
class Rows:
    X: Array
    columns: Columns
    event: Array
    # `event`, or its graded form between 0 and 1.
    target: Array
    weight: Array
    # Rows that share a value are never on both sides of a cross-fit. None if each stands alone.
    group: Array | None

    @classmethod
    def numeric(cls, X: Array, event: Array, weight: Array) -> Self:
        return cls(X, Columns.numeric(X.shape[1]), event, event * 1.0, weight, None)

    def __len__(self) -> int:
        return len(self.X)

    @property
    def mean_target(self) -> float:
        return float(np.average(self.target, weights=self.weight))

    def take(self, index: Array) -> Self:
        group = None if self.group is None else self.group[index]
        event, target, weight = self.event[index], self.target[index], self.weight[index]
        return type(self)(self.X[index], self.columns, event, target, weight, group)

    def with_inputs(self, inputs: Array) -> Self:
        if inputs is self.X:  # their columns keep their names
            return self
        return replace(self, X=inputs, columns=Columns.numeric(inputs.shape[1]))

    def reweighted(self, event_share: float = 0.5) -> Self:
        """Give events this share of the total weight. At a half, that is n / (2 n_class)."""
        totals = np.bincount(self.event, self.weight, minlength=2)
        wanted = totals.sum() * np.array([1 - event_share, event_share])
        return replace(self, weight=self.weight * wanted[self.event] / totals[self.event])

    def as_two_classes(self) -> tuple[Array, Array, Array]:
        """Inputs, 0/1 labels and weights that have the cross-entropy of the graded target."""
        weight = np.concatenate([self.weight * self.target, self.weight * (1 - self.target)])
        kept = np.flatnonzero(weight > 0)
        return self.X[kept % len(self)], (kept < len(self)).astype(int), weight[kept]
