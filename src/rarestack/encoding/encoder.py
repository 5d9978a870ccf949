"""An encoder turns the user's columns into a learner's inputs, and attributions back again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rarestack.core.arrays import Array
from rarestack.encoding.transforms import Lookup, Transform

# Lookups already made for one block of rows. They are slow, and learners have the same ones.
LookedUp = dict[bytes, Array]


@dataclass(frozen=True)
class Encoder:
    """Steps applied in turn. A step sets the outputs of its transforms side by side."""

    steps: Sequence[Sequence[Transform]] = ()

    def encode(self, X: Array, looked_up: LookedUp | None = None) -> Array:
        for step in self.steps:
            X = np.hstack([_output(transform, X, looked_up) for transform in step])
            looked_up = None  # later steps read this encoder's own outputs
        return X

    def then(self, following: "Encoder") -> "Encoder":
        return Encoder([*self.steps, *following.steps])

    def fold_back(self, values: Array, width: int) -> Array:
        """Credit each input's value to its column among `width`; a pair's is halved."""
        owners = np.tile(np.arange(width), (2, 1)).T
        for step in self.steps:
            first, second = np.vstack([transform.sources for transform in step]).T
            owners = np.column_stack([owners[first, 0], owners[second, 1]])
        folded = np.zeros((width, len(values)))
        for owner in owners.T:
            np.add.at(folded, owner, values.T / 2)
        return folded.T


def _output(transform: Transform, X: Array, looked_up: LookedUp | None) -> Array:
    if looked_up is None or not isinstance(transform, Lookup):
        return transform.apply(X[:, transform.columns])
    if transform.digest not in looked_up:
        looked_up[transform.digest] = transform.apply(X[:, transform.columns])
    return looked_up[transform.digest]
