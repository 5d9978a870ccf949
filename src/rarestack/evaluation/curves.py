"""Curves over all thresholds, thinned to a size that a plot can carry."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.decision.confusion import sweep
from rarestack.decision.rules import objective
from rarestack.evaluation.calibration import net_benefit
from rarestack.settings.sections import ObjectiveWeights

POINTS = 200


def threshold_curve(
    event: Array, risk: Array, weights: ObjectiveWeights | None = None
) -> pd.DataFrame:
    """The columns of the ROC and precision-recall curves, and of the objective if given weights."""
    thresholds, counts = sweep(event, risk)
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


def plot_data(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The stack's points for `dvc plots`."""
    curve = tables["curves"].query("model == 'stack'")
    counts = tables["models"].query("model == 'stack' and partition == 'test'").iloc[0]
    cells = {
        "tp": "event, flagged",
        "fn": "event, missed",
        "fp": "false alarm",
        "tn": "rightly not flagged",
    }
    return {
        "roc": curve[["false_positive_rate", "recall"]],
        "precision_recall": curve[["recall", "precision"]],
        "calibration": tables["calibration"][["predicted", "observed"]],
        "threshold": tables["objective"][["threshold", "objective"]],
        "confusion": pd.DataFrame(
            {"cell": [*cells.values()], "rows": [counts[key] for key in cells]}
        ),
    }


def decision_curve(event: Array, risks: dict[str, Array]) -> pd.DataFrame:
    top = np.clip(np.quantile(next(iter(risks.values())), 0.995), 0.05, 0.8)
    thresholds = np.linspace(top / POINTS, top, POINTS // 2)
    curves = {name: net_benefit(event, risk, thresholds) for name, risk in risks.items()}
    flag_all = net_benefit(event, np.ones(len(event)), thresholds)
    return pd.DataFrame({"threshold": thresholds, **curves, "flag_all": flag_all})
