"""Cross-validation of the whole recipe."""

import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.folds import Fold, cut_folds, fold_structure
from rarestack.core.parallel import run_anywhere
from rarestack.recipe.recipe import Recipe


def cross_validate(dataset: Dataset, recipe: Recipe, count: int) -> pd.DataFrame:
    """For each `fold`, the `risk` and `event` of its held-out rows, with their `row` numbers.

    Lines marked `is_inner` are the fold's own out-of-fold scores. Its threshold is chosen
    on those later, so that a new threshold rule refits nothing.
    """
    structure = dataset.event, *fold_structure(dataset)
    folds = cut_folds(*structure, count, recipe.seed, "cross_validation.folds")
    title = f"Cross-validating, resampling {recipe.preprocess.resampling}"
    results = run_anywhere(_fit_and_score, [(dataset, recipe, fold) for fold in folds], title)
    return pd.concat([own.assign(fold=k) for k, own in enumerate(results)], ignore_index=True)


def _fit_and_score(dataset: Dataset, recipe: Recipe, fold: Fold) -> pd.DataFrame:
    fitted, held = recipe.fit(dataset.take(fold.fit)), dataset.take(fold.held)
    risk = fitted.stack.probability(held.predictors)
    scores = pd.DataFrame(
        {"row": fold.held, "event": held.event, "risk": risk, "weight": held.weight}
    )
    return pd.concat([scores.assign(is_inner=False), fitted.out_of_fold.assign(is_inner=True)])
