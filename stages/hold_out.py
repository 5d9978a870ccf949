"""Where the test partition is not the best evidence, hold out every row in turn."""

from rarestack.cohort.evidence import choose_evidence, outer_folds
from rarestack.recipe.cross_validation import held_out_scores
from rarestack.recipe.recipe import Recipe
from rarestack.settings.sections import Headline, Split
from stages import store


def run(split: Split, headline: Headline, baselines: list[str]) -> None:
    cohort, recipe = store.load_dataset("cohort/all"), Recipe(**store.load("recipe.json"))
    evidence, keys = (
        choose_evidence(cohort, split, headline),
        store.load("cohort/strata.parquet")["key"],
    )
    repeats = outer_folds(cohort, keys.to_numpy(), evidence, headline, split.seed)
    scores = held_out_scores(cohort, recipe, repeats, baselines, "Holding out every row in turn")
    store.save("headline/scores.parquet", scores)
    store.save("headline/evidence.json", evidence)
