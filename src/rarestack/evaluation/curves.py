"""Curves over all thresholds, thinned to a size that a plot can carry."""

import numpy as np
import pandas as pd

from rarestack.decision.confusion import sweep
from rarestack.decision.rules import objective
from rarestack.evaluation.calibration import net_benefit
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import ObjectiveWeights

POINTS = 200


def threshold_curve(scored: Scored, weights: ObjectiveWeights | None = None) -> pd.DataFrame:
    """The columns of the ROC and precision-recall curves, and of the objective if given weights."""
    thresholds, counts = sweep(
        scored.event, scored.risk if scored.rank is None else scored.rank, scored.weight
    )
    curve = pd.DataFrame(
        {
            "threshold": thresholds,
            "false_positive_rate": 1 - counts.specificity,
            "recall": counts.recall,
            "precision": counts.precision,
        }
    )
    if weights:
        curve["objective"] = objective(counts, weights)
    travelled = (curve["recall"] + curve["false_positive_rate"]).to_numpy()
    kept = np.searchsorted(travelled, np.linspace(0, travelled[-1], 2 * POINTS))
    return curve.iloc[np.unique(kept)].reset_index(drop=True)


def decision_curve(models: dict[str, Scored]) -> pd.DataFrame:
    first = next(iter(models.values()))
    top = np.clip(np.quantile(first.risk, 0.995), 0.05, 0.8)
    thresholds = np.linspace(top / POINTS, top, POINTS // 2)
    risks = {name: own.risk for name, own in models.items()} | {
        "flag_all": np.ones(len(first.risk))
    }
    curves = {
        n: net_benefit(first.event, risk, thresholds, first.weights) for n, risk in risks.items()
    }
    return pd.DataFrame({"threshold": thresholds, **curves})
