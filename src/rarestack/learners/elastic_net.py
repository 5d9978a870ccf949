"""Logistic regression with an elastic-net penalty."""

import warnings
from typing import Annotated, Self

from pydantic import Field, PositiveFloat

from rarestack.core.settings import Section
from rarestack.learners.shared.contract import Rows
from rarestack.learners.shared.linear import LinearLearner
from rarestack.learners.shared.standard_inputs import StandardInputs

# saga seldom meets its tolerance on collinear inputs, long after its scores have settled.
warnings.filterwarnings("ignore", "The max_iter was reached", module="sklearn")


class ElasticNet(LinearLearner):
    encoder: StandardInputs

    class Options(Section):
        C: PositiveFloat
        l1_ratio: Annotated[float, Field(ge=0, le=1)]

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        from sklearn.linear_model import LogisticRegression

        encoder = StandardInputs.fit(rows)
        # saga takes its step size from the rows and not their weights, so large weights and
        # far outliers make it diverge. Scaling weights down and C up is the same objective.
        index, label, weight = rows.as_two_classes()
        model = LogisticRegression(
            C=options.C * weight.max(),
            l1_ratio=options.l1_ratio,
            solver="saga",
            tol=1e-3,
            max_iter=300,
            random_state=seed,
        ).fit(encoder.encode(rows.X)[index].astype(float), label, weight / weight.max())
        return cls(encoder=encoder, coefficients=model.coef_[0], intercept=model.intercept_[0])
