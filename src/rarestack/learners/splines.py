"""An additive logistic model: a penalised linear spline for each number."""

from typing import Self

from pydantic import NonNegativeInt, PositiveFloat

from rarestack.core.logistic import fit_logistic
from rarestack.encoding.smooth import SmoothInputs
from rarestack.learners.contract import Rows
from rarestack.scorers.linear import LinearLearner
from rarestack.settings.sections import Section


class Splines(LinearLearner):
    encoder: SmoothInputs

    class Options(Section):
        knots: NonNegativeInt
        l2: PositiveFloat

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        encoder, inputs = SmoothInputs.fit_encode(rows, options.knots, seed)
        coefficients, intercept = fit_logistic(inputs, rows.target, rows.weight, options.l2, 1e-3)
        return cls(encoder=encoder, coefficients=coefficients, intercept=intercept)
