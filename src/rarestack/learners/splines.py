"""An additive logistic model: a penalised linear spline for each number."""

from pydantic import NonNegativeInt, PositiveFloat

from rarestack.core.arrays import Array
from rarestack.core.logistic import fit_logistic
from rarestack.encoding.encoder import Encoder
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import smooth_inputs
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.linear import Linear


class Splines(Learner):
    knots: NonNegativeInt
    l2: PositiveFloat

    def encode(self, rows: Rows, seed: int) -> tuple[Encoder, Array]:
        return smooth_inputs(rows, self.knots, seed)

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        return Fit(Linear(*fit_logistic(rows.X, rows.target, rows.weight, self.l2, 1e-3)))
