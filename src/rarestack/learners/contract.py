"""What a learner is given, and what it must do."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from rarestack.core.stored import Array, Stored
from rarestack.settings.sections import Section


@dataclass(frozen=True)
class Rows:
    """Training rows.

    `X` is float32, with NaN for a missing number. A categorical column holds codes below its
    entry in `sizes`, the last two of which mean missing and unseen; a numeric column's size is 0.
    `target` is `event`, or its graded form between 0 and 1.
    """

    X: Array
    sizes: Array
    event: Array
    target: Array
    weight: Array

    @classmethod
    def numeric(cls, X: Array, event: Array, weight: Array) -> Self:
        return cls(X.astype(np.float32), np.zeros(X.shape[1], int), event, event * 1.0, weight)

    def __len__(self) -> int:
        return len(self.X)

    def take(self, index: Array) -> Self:
        return replace(
            self,
            X=self.X[index],
            event=self.event[index],
            target=self.target[index],
            weight=self.weight[index],
        )

    @property
    def mean_target(self) -> float:
        return float(np.average(self.target, weights=self.weight))

    def as_two_classes(self) -> tuple[Array, Array, Array]:
        """Row numbers, 0/1 labels and weights with the cross-entropy of the graded target."""
        weight = np.concatenate([self.weight * self.target, self.weight * (1 - self.target)])
        kept = np.flatnonzero(weight > 0)
        return kept % len(self), (kept < len(self)).astype(int), weight[kept]


@dataclass(frozen=True)
class Attribution:
    """For each row, `base + values.sum(axis=1)` is the explained output."""

    base: float
    values: Array

    @property
    def total(self) -> Array:
        return self.base + self.values.sum(axis=1)


class Learner(Stored):
    """A fitted model with its own preprocessing. As a `Stored`, it saves and loads itself."""

    Options: ClassVar[type[Section]]

    # The loss on the watched rows after each round, from learners that can stop early.
    losses: list[float] = Field(default=[], exclude=True)

    @classmethod
    @abstractmethod
    def fit(cls, options: Any, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        """Fit on `rows`, using one thread. `watch` may only decide when to stop."""

    @abstractmethod
    def log_odds(self, X: Array) -> Array:
        """One score per row, which must not depend on the other rows."""

    @abstractmethod
    def attribute(self, X: Array, background: Array) -> Attribution:
        """Split `log_odds(X)` among the columns of `X`."""

    def stopped_at(self, rounds: int) -> Self:
        """This model as it stood after `rounds` rounds."""
        return self
