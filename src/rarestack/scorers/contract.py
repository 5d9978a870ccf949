"""What every fitted model of encoded inputs can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from rarestack.core.arrays import Array


@dataclass(frozen=True)
class Attribution:
    """For each row, `base + values.sum(axis=1)` is the explained output."""

    base: float
    values: Array

    @classmethod
    def with_base_last(cls, contributions: Array) -> Self:
        """Read TreeSHAP values as all three boosters lay them out."""
        return cls(float(contributions[0, -1]), contributions[:, :-1].astype(float))

    @property
    def total(self) -> Array:
        return self.base + self.values.sum(axis=1)

    def summing_to(self, total: Array) -> Self:
        """Share out what each row lacks of `total`, in proportion to the sizes of its values."""
        size = np.abs(self.values) + 1e-12
        remainder = (total - self.total) / size.sum(axis=1)
        return type(self)(self.base, self.values + size * remainder[:, None])


@dataclass(frozen=True)
class Scorer(ABC):
    @abstractmethod
    def log_odds(self, inputs: Array) -> Array:
        """One score per row, which must not depend on the other rows."""

    @abstractmethod
    def attribute(self, inputs: Array, background: Array) -> Attribution:
        """Split `log_odds(inputs)` among the inputs."""

    def with_covers(self, inputs: Array, weight: Array) -> Self:
        """The same scores, with attributions that start from these weighted rows."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Leaves out live boosters, which are rebuilt from the fields on demand.
        return {field.name: getattr(self, field.name) for field in fields(self)}
