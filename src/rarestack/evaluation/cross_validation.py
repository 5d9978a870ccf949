"""The metrics of cross-validated scores, each fold at its own threshold."""

import pandas as pd

from rarestack.decision.rules import choose_threshold
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import Threshold

REPORTED = ["accuracy", "precision", "recall", "f1_pos", "roc_auc", "pr_auc", "kappa", "log_loss"]


def summarise(scores: pd.DataFrame, rule: Threshold) -> pd.DataFrame:
    """Each metric's mean and standard deviation over the folds."""
    by_fold = pd.DataFrame(_fold_metrics(own, rule) for _, own in scores.groupby("fold"))[REPORTED]
    return (
        by_fold.agg(["mean", "std"])
        .T.rename(columns={"std": "sd"})
        .rename_axis("metric")
        .reset_index()
    )


def _fold_metrics(fold: pd.DataFrame, rule: Threshold) -> dict[str, float]:
    inner, held = fold[fold["is_inner"]], fold[~fold["is_inner"]]
    event, risk, weight = (inner[name].to_numpy() for name in ("event", "risk", "weight"))
    threshold = choose_threshold(event, risk, rule, weight)
    return Scored(held["event"].to_numpy(), held["risk"].to_numpy(), threshold).metrics()


def cross_validation_tables(
    by_method: dict[str, pd.DataFrame], rule: Threshold
) -> dict[str, pd.DataFrame]:
    summaries, curves = [], []
    for method, scores in by_method.items():
        held = scores[~scores["is_inner"]]
        pooled = threshold_curve(held["event"].to_numpy(), held["risk"].to_numpy())
        summaries.append(summarise(scores, rule).assign(resampling=method))
        curves.append(pooled.assign(resampling=method))
    if not by_method:
        return {}
    return {"cross_validation": pd.concat(summaries), "cross_validation_curves": pd.concat(curves)}


def mean_metrics(tables: dict[str, pd.DataFrame]) -> dict[str, dict[str, float]]:
    if "cross_validation" not in tables:
        return {}
    by_method = tables["cross_validation"].set_index("metric").groupby("resampling", sort=False)
    return {method: own["mean"].to_dict() for method, own in by_method}
