"""Refit the whole recipe, with one resampling method, in folds of the rows outside the test."""

from rarestack.cohort.dataset import Dataset
from rarestack.recipe.cross_validation import cross_validate
from rarestack.recipe.recipe import Recipe
from stages import store


def run(method: str, folds: int) -> None:
    parts = [store.load_dataset(f"split/{part}") for part in ("train", "validation")]
    settings = store.load("recipe.json")
    settings["preprocess"]["resampling"] = method
    scores = cross_validate(Dataset.concat(parts), Recipe(**settings), folds)
    store.save(f"cross_validation/{method}.parquet", scores)
