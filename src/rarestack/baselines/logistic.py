"""The simple model: the additive learner alone, on yes/no labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from rarestack.core.arrays import Array
from rarestack.core.parallel import in_blocks
from rarestack.encoding.rows import Rows
from rarestack.encoding.smooth import smooth_inputs
from rarestack.learners.additive import TunedLine, tuned_line
from rarestack.scorers.member import FittedLearner

NAME = "logistic"
KNOTS = 5


@dataclass(frozen=True)
class SimpleModel:
    learner: FittedLearner
    line: TunedLine
    # The encoded rows that it was fitted on.
    rows: Rows

    @classmethod
    def fit(cls, rows: Rows, seed: int) -> Self:
        rows = replace(rows, target=rows.event.astype(np.float64))
        with threadpool_limits(1):
            encoder, inputs = smooth_inputs(rows, KNOTS, seed)
            encoded = rows.with_inputs(inputs)
            line = tuned_line(encoded)
        return cls(FittedLearner(encoder, line.scorer), line, encoded)

    def risk(self, X: Array) -> Array:
        return expit(in_blocks(self.learner.log_odds, X))
