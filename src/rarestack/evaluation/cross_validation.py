"""Cross-validation of the whole recipe: preprocessing, learners, head and threshold."""

import pandas as pd

from rarestack.cohort.folds import Fold, cut_folds
from rarestack.core.parallel import run_anywhere
from rarestack.decision.rules import choose_threshold
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import Recipe, Threshold
from rarestack.stacking.stack import fit_stack

REPORTED = ["accuracy", "precision", "recall", "f1_pos", "roc_auc", "pr_auc", "kappa", "log_loss"]
INNER = -1


def cross_validate(
    predictors: pd.DataFrame, outcomes: pd.DataFrame, folds: int, recipe: Recipe
) -> pd.DataFrame:
    """For each `fold`, the `risk` and `event` of its held-out rows, with their `row` numbers.

    Lines whose `row` is `INNER` are the fold's own out-of-fold scores. Its threshold is chosen
    on those later, so that a new threshold rule refits nothing.
    """
    cuts = cut_folds(outcomes, folds, recipe.seed, "cross_validation.folds")
    title = f"Cross-validating, resampling {recipe.preprocess.resampling}"
    results = run_anywhere(
        _fit_and_score, [(predictors, outcomes, cut, recipe) for cut in cuts], title
    )
    return pd.concat([own.assign(fold=k) for k, own in enumerate(results)], ignore_index=True)


def _fit_and_score(
    predictors: pd.DataFrame, outcomes: pd.DataFrame, cut: Fold, recipe: Recipe
) -> pd.DataFrame:
    fitted = fit_stack(predictors.iloc[cut.fit], outcomes.iloc[cut.fit], recipe)
    risk, event = fitted.stack.probability(predictors.iloc[cut.held]), outcomes["event"].to_numpy()
    held = {"row": cut.held, "event": event[cut.held], "risk": risk, "weight": 1.0}
    inner = {"row": INNER, "event": fitted.event, "risk": fitted.risk, "weight": fitted.weight}
    return pd.concat([pd.DataFrame(held), pd.DataFrame(inner)])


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
    inner, held = fold[fold["row"] == INNER], fold[fold["row"] != INNER]
    event, risk, weight = (inner[name].to_numpy() for name in ("event", "risk", "weight"))
    threshold = choose_threshold(event, risk, rule, weight)
    return Scored(held["event"].to_numpy(), held["risk"].to_numpy(), threshold).metrics()


def cross_validation_tables(
    by_method: dict[str, pd.DataFrame], rule: Threshold
) -> dict[str, pd.DataFrame]:
    summaries, curves = [], []
    for method, scores in by_method.items():
        held = scores[scores["row"] != INNER]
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
