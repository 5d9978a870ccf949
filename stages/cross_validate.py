"""Refit the whole recipe, with one resampling method, in folds of the rows outside the test."""

from typing import Any

import pandas as pd

from rarestack.evaluation.cross_validation import cross_validate
from rarestack.settings.sections import Preprocess, Recipe
from stages import store


def run(method: str, folds: int, preprocess: Preprocess, **recipe: Any) -> None:
    predictors, outcomes = (
        pd.concat([store.load(f"split/{part}{kind}.parquet") for part in ("train", "validation")])
        for kind in ("", "_outcomes")
    )
    own = Recipe(preprocess=preprocess.model_copy(update={"resampling": method}), **recipe)
    store.save(
        f"cross_validation/{method}.parquet", cross_validate(predictors, outcomes, folds, own)
    )
