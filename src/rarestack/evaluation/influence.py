"""Coefficients on resampled rows, by one step from the fit on all, which spares refitting."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarestack.core.arrays import Array


@dataclass(frozen=True)
class Linearised:
    coefficients: Array
    # For each coefficient, how far it moves when each row, or unit of rows, counts once more.
    influence: Array
    weight: Array

    def by_unit(self, unit: Array, units: int) -> Self:
        influence = np.array([np.bincount(unit, own, units) for own in self.influence])
        return type(self)(self.coefficients, influence, np.bincount(unit, self.weight, units))

    def at(self, times: Array) -> Array:
        """The coefficients for each row of `times`, which says how often to count every unit."""
        share_kept = times @ self.weight / self.weight.sum()  # well below 1 without a site
        return self.coefficients + (times - 1) @ self.influence.T / share_kept[:, None]
