"""Where the test partition is not the best evidence, hold out every row in turn."""

from typing import TYPE_CHECKING

from rarestack.settings.sections import Headline
from stages import store

if TYPE_CHECKING:
    import pandas as pd


def run(seed: int, headline: Headline, baselines: list[str]) -> None:
    evidence = store.load("split/evidence.json")
    scores = None if evidence == "test" else _scores(evidence, seed, headline, baselines)
    store.save("hold_out.joblib", scores)


def _scores(evidence: str, seed: int, headline: Headline, baselines: list[str]) -> "pd.DataFrame":
    """Imports here, since every experiment on a large table runs this stage for nothing."""
    from rarestack.cohort.evidence import outer_folds
    from rarestack.recipe.cross_validation import held_out_scores
    from rarestack.recipe.recipe import Recipe

    cohort, recipe = store.load_dataset("cohort/all"), Recipe(**store.load("recipe.json"))
    keys = store.load("cohort/strata.parquet")["key"].to_numpy()
    repeats = outer_folds(cohort, keys, evidence, headline, seed)
    return held_out_scores(cohort, recipe, repeats, baselines, "Holding out every row in turn")
