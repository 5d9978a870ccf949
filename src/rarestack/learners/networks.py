"""A small network on squashed, hinged inputs."""

from typing import Self

from pydantic import NonNegativeInt

from rarestack.encoding.smooth import SmoothInputs
from rarestack.learners.contract import Rows
from rarestack.learners.descent import DescentLearner, DescentOptions


class Network(DescentLearner):
    encoder: SmoothInputs

    class Options(DescentOptions):
        knots: NonNegativeInt

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        encoder, inputs = SmoothInputs.fit_encode(rows, options.knots, seed)
        return cls.descend(options, encoder, inputs, rows, seed, watch)
