"""A network that first weighs each row's inputs through a softmax gate."""

from typing import Self

from rarestack.core.stored import Array
from rarestack.encoding.standard import StandardInputs
from rarestack.learners.contract import Attribution, Rows
from rarestack.learners.descent import DescentLearner, DescentOptions


class Attention(DescentLearner):
    encoder: StandardInputs

    Options = DescentOptions

    @classmethod
    def fit(cls, options: DescentOptions, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        encoder = StandardInputs.fit(rows)
        return cls.descend(options, encoder, encoder.encode(rows.X), rows, seed, watch, gated=True)

    def gate_weights(self, X: Array) -> Attribution:
        """How each row's attention, which sums to 1, is spread over the columns."""
        shares = self.layers.attention(self.encoder.encode(X).astype(float))
        return self.encoder.fold_back(Attribution(0, shares), X.shape[1])
