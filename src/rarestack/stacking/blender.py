"""From the members' scores to a risk: meta-features, meta-learner and calibrator."""

from dataclasses import dataclass

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.logistic import CLIP
from rarestack.core.parallel import in_blocks
from rarestack.encoding.encoder import Encoder
from rarestack.scorers.linear import Linear
from rarestack.scorers.member import FittedLearner
from rarestack.settings.sections import MetaFeature
from rarestack.stacking.calibration import UNCALIBRATED, Calibrator
from rarestack.stacking.meta_features import meta_features


@dataclass(frozen=True)
class Blender:
    features: list[MetaFeature]
    meta_learner: FittedLearner
    calibrator: Calibrator
    # The members' probabilities are kept this far from 0 and 1.
    clip: float = CLIP

    def log_odds(self, member_log_odds: Array) -> Array:
        return self.calibrator.apply(self.uncalibrated(member_log_odds))

    def uncalibrated(self, member_log_odds: Array) -> Array:
        def score(block: Array) -> Array:
            return self.meta_learner.log_odds(meta_features(block, self.features, self.clip))

        return in_blocks(score, member_log_odds)

    def needs(self, member: int) -> bool:
        """False for a member whose weight is zero, which scoring can skip."""
        scorer, is_encoded = self.meta_learner.scorer, bool(self.meta_learner.encoder.steps)
        if is_encoded or self.features != ["logit"] or not isinstance(scorer, Linear):
            return True
        return bool(scorer.coefficients[member])


# Leaves the risks of a single member as they are.
PASS_THROUGH = Blender(["logit"], FittedLearner(Encoder(), Linear(np.ones(1), 0.0)), UNCALIBRATED)
