"""Our two networks: the default stack's, and the stroke paper's with attention."""

from pydantic import NonNegativeInt

from rarestack.core.arrays import Array
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import smooth_inputs
from rarestack.encoding.standard import standard_inputs
from rarestack.learners.contract import Fit, Learner
from rarestack.learners.descent import Descent, descend


class SmoothNetwork(Descent, Learner):
    """A small network on squashed, hinged inputs."""

    knots: NonNegativeInt

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return smooth_inputs(rows, self.knots, seed)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        return descend(self, rows, seed, eval_set, gated=False)


class Attention(Descent, Learner):
    """A network that first weighs each row's inputs through a softmax gate."""

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return standard_inputs(rows)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        return descend(self, rows, seed, eval_set, gated=True)
