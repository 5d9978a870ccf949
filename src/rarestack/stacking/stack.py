"""The fitted stack: from clean predictors to a calibrated risk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.parallel import in_blocks
from rarestack.encoding.columns import Columns
from rarestack.encoding.encoder import LookedUp
from rarestack.encoding.reference import Reference
from rarestack.scorers.member import Member
from rarestack.stacking.blender import Blender


@dataclass(frozen=True)
class Stack:
    columns: Columns
    reference: Reference
    members: list[Member]
    blender: Blender

    def probability(self, predictors: pd.DataFrame) -> Array:
        return expit(self.log_odds(self.columns.matrix(predictors)))

    def log_odds(self, X: Array) -> Array:
        return self.blender.calibrator.apply(self.uncalibrated(X))

    def uncalibrated(self, X: Array) -> Array:
        return in_blocks(lambda block: self.blender.uncalibrated(self.member_log_odds(block)), X)

    def member_log_odds(self, X: Array) -> Array:
        """A column for each member; zeros for one that the blender gives no weight."""
        looked_up: LookedUp = {}
        scores = np.zeros((len(X), len(self.members)))
        for place, member in enumerate(self.members):
            if self.blender.needs(place):
                scores[:, place] = member.block_log_odds(X, looked_up)
        return scores
