"""With `export.rows: all`, fit the recipe once more on every row. No reported score comes of it."""

from rarestack.recipe.recipe import Recipe
from stages import store


def run(rows: str) -> None:
    recipe = Recipe(**store.load("recipe.json"))
    store.save(
        "refit.joblib", recipe.fit(store.load_dataset("cohort/all")) if rows == "all" else None
    )
