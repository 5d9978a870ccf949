"""Encoders turn the user's columns into a learner's inputs, and attributions back again."""

from abc import abstractmethod

import numpy as np

from rarestack.core.stored import Array, Stored
from rarestack.learners.contract import Attribution, Learner


class Encoder(Stored):
    # Two source columns for each input; the same one twice unless the input combines a pair.
    owners: Array

    @abstractmethod
    def encode(self, X: Array) -> Array: ...

    def fold_back(self, encoded: Attribution, columns: int) -> Attribution:
        values = np.zeros((columns, len(encoded.values)))
        for owner in self.owners.T:
            np.add.at(values, owner, encoded.values.T / 2)
        return Attribution(encoded.base, values.T)


def owned_by(*columns: Array) -> Array:
    """`owners` for inputs that each come from one column."""
    return np.repeat(np.concatenate(columns).astype(int)[:, None], 2, axis=1)


class EncodedLearner(Learner):
    """A learner that is an encoder followed by a model of its output."""

    encoder: Encoder

    @abstractmethod
    def score_inputs(self, inputs: Array) -> Array: ...

    @abstractmethod
    def attribute_inputs(self, inputs: Array, background: Array) -> Attribution: ...

    def log_odds(self, X: Array) -> Array:
        return self.score_inputs(self.encoder.encode(X))

    def attribute(self, X: Array, background: Array) -> Attribution:
        encoded = self.attribute_inputs(self.encoder.encode(X), self.encoder.encode(background))
        return self.encoder.fold_back(encoded, X.shape[1])
