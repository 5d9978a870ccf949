"""The metrics of cross-validated scores, each fold at its own threshold."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Tables
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.evidence import STACK, by_repeat
from rarestack.settings.sections import Threshold

REPORTED = ["accuracy", "precision", "recall", "f1_pos", "roc_auc", "pr_auc", "kappa", "log_loss"]


def summarise(scores: pd.DataFrame, rule: Threshold) -> pd.DataFrame:
    """Each metric's mean and standard deviation over the folds."""
    (scored,) = by_repeat(scores, rule)[STACK]
    folds = [np.flatnonzero(scored.fold == fold) for fold in np.unique(np.asarray(scored.fold))]
    by_fold = pd.DataFrame(scored.take(rows).metrics() for rows in folds)[REPORTED]
    return (
        by_fold.agg(["mean", "std"])
        .T.rename(columns={"std": "sd"})
        .rename_axis("metric")
        .reset_index()
    )


def cross_validation_tables(by_method: Tables, rule: Threshold) -> Tables:
    summaries, curves = [], []
    for method, scores in by_method.items():
        pooled = threshold_curve(by_repeat(scores, rule)[STACK][0])
        summaries.append(summarise(scores, rule).assign(resampling=method))
        curves.append(pooled.assign(resampling=method))
    if not by_method:
        return {}
    return {"cross_validation": pd.concat(summaries), "cross_validation_curves": pd.concat(curves)}


def mean_metrics(tables: Tables) -> dict[str, dict[str, float]]:
    if "cross_validation" not in tables:
        return {}
    by_method = tables["cross_validation"].set_index("metric").groupby("resampling", sort=False)
    return {method: own["mean"].to_dict() for method, own in by_method}
