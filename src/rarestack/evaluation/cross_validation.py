"""Cross-validation of the whole recipe: preprocessing, learners, head and threshold."""

import pandas as pd

from rarestack.cohort.folds import Fold, cut_folds
from rarestack.core.parallel import run_anywhere
from rarestack.core.settings import Recipe, Threshold
from rarestack.core.stored import Array
from rarestack.decision.rules import choose_threshold
from rarestack.ensemble.stack import fit_stack
from rarestack.evaluation.curves import threshold_curve
from rarestack.evaluation.metrics import Scored

REPORTED = ("accuracy", "precision", "recall", "f1_pos", "roc_auc", "pr_auc", "kappa", "log_loss")


def cross_validate(
    predictors: pd.DataFrame, outcomes: pd.DataFrame, folds: int, recipe: Recipe, rule: Threshold
) -> pd.DataFrame:
    """One line for each scored row: its `row` number, `fold`, `event`, `risk` and `threshold`."""
    cuts = cut_folds(outcomes, folds, recipe.seed, "cross_validation.folds")
    tasks = [(predictors, outcomes, cut, recipe, rule) for cut in cuts]
    title = f"Cross-validating, resampling {recipe.preprocess.resampling}"
    results = zip(cuts, run_anywhere(_fit_and_score, tasks, title), strict=True)
    event = outcomes["event"].to_numpy()
    return pd.concat(
        pd.DataFrame(
            {"row": cut.held, "fold": k, "event": event[cut.held], "risk": risk, "threshold": threshold}
        )
        for k, (cut, (risk, threshold)) in enumerate(results)
    ).reset_index(drop=True)


def _fit_and_score(
    predictors: pd.DataFrame, outcomes: pd.DataFrame, cut: Fold, recipe: Recipe, rule: Threshold
) -> tuple[Array, float]:
    fitted = fit_stack(predictors.iloc[cut.fit], outcomes.iloc[cut.fit], recipe)
    threshold = choose_threshold(fitted.event, fitted.risk, rule, fitted.weight)
    return fitted.stack.probability(predictors.iloc[cut.held]), threshold


def summarise(scored: pd.DataFrame) -> pd.DataFrame:
    """Each metric's mean and standard deviation over the folds."""
    by_fold = pd.DataFrame(
        Scored(fold["event"].to_numpy(), fold["risk"].to_numpy(), fold["threshold"].iloc[0]).metrics()
        for _, fold in scored.groupby("fold")
    )[list(REPORTED)]
    return pd.DataFrame({"metric": REPORTED, "mean": by_fold.mean().array, "sd": by_fold.std().array})


def pooled_curve(scored: pd.DataFrame) -> pd.DataFrame:
    return threshold_curve(scored["event"].to_numpy(), scored["risk"].to_numpy())
