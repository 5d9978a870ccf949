"""The stack beside its members and its variants, from saved scores. No learner is retrained.

`held_out` has a column of log-odds for each member.
"""

from dataclasses import replace

import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.learners.contract import Learner
from rarestack.settings.sections import Calibration, MetaFeature
from rarestack.stacking.calibration import UNCALIBRATED, Platt
from rarestack.stacking.fitting import FittedStack, fit_blender


def stack_and_member_risks(fitted: FittedStack, held_out: pd.DataFrame) -> pd.DataFrame:
    """Members are Platt-scaled, because graded labels and class weights shift their risks."""
    event, weight = (fitted.out_of_fold[name].to_numpy() for name in ("event", "weight"))
    log_odds = {"stack": fitted.stack.blender.log_odds(held_out.to_numpy())}
    for name, scores in fitted.member_scores.items():
        platt = Platt.fit(scores.to_numpy(), event, weight)
        log_odds[f"member:{name}"] = platt.apply(held_out[name].to_numpy())
    return expit(pd.DataFrame(log_odds, held_out.index))


def ablated_risks(
    fitted: FittedStack,
    held_out: pd.DataFrame,
    meta_learner: Learner,
    calibration: Calibration,
    seed: int,
) -> pd.DataFrame:
    def refitted(members: list[str], features: list[MetaFeature]) -> Array:
        scores, layout = fitted.member_scores[members], fitted.out_of_fold
        variant, _ = fit_blender(scores, layout, features, meta_learner, calibration, seed)
        return variant.log_odds(held_out[members].to_numpy())

    blender, members = fitted.stack.blender, list(held_out)
    log_odds = {
        "Probabilities only": refitted(members, ["probability"]),
        "No calibration": replace(blender, calibrator=UNCALIBRATED).log_odds(held_out.to_numpy()),
    }
    fewest = 2 if blender.features == ["differences"] else 1
    for name in members if len(members) > fewest else []:
        others = [other for other in members if other != name]
        log_odds[f"Without {name}"] = refitted(others, blender.features)
    return expit(pd.DataFrame(log_odds))
