"""With `export.rows: all`, fit the recipe once more on every row. No reported score comes of it."""

from rarestack.recipe.recipe import Recipe
from rarestack.settings.sections import Export
from stages import store


def run(export: Export) -> None:
    fitted = None
    if export.rows == "all" and export.model == "stack":
        fitted = Recipe(**store.load("recipe.json")).fit(store.load_dataset("cohort/all"))
    store.save("refit.joblib", fitted)
