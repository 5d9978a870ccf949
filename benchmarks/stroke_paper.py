"""The stroke paper's figures, reproduced by resampling before the split, and evaluated properly.

The first is a leak, which is why it lives here and the product has no setting for it.

Usage: python -m benchmarks.stroke_paper [df1 df2 df3]
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import data_folder, show
from rarestack.cohort.build import build_cohort
from rarestack.cohort.dataset import Dataset
from rarestack.cohort.folds import cut_folds
from rarestack.cohort.split import split_rows
from rarestack.core.parallel import run_here
from rarestack.encoding.resampling import resample
from rarestack.encoding.selection import fit_preprocessing
from rarestack.encoding.training_set import training_set
from rarestack.evaluation.cross_validation import summarise
from rarestack.evaluation.metrics import Scored
from rarestack.recipe.cross_validation import cross_validate
from rarestack.recipe.recipe import Recipe
from rarestack.report.names import RESAMPLERS
from rarestack.schema.cells import Cells
from rarestack.settings.params import default_params, overlaid
from rarestack.settings.presets import preset_overlay
from rarestack.settings.sections import Settings, parse
from rarestack.sources.table import read_table

PUBLISHED_F1 = {"df1": 0.993, "df2": 0.982, "df3": 0.983}
SHOWN = ["accuracy", "precision", "recall", "f1_pos", "roc_auc", "kappa", "pr_auc", "log_loss"]
FOLDS = 10


def settings_of(preset: str, **overlay: Any) -> Settings:
    params = overlaid(default_params(), preset_overlay(preset))
    return parse(Settings, overlaid(params, {"label": {"column": "stroke"}, **overlay}))


def resampled_first(dataset: Dataset) -> pd.Series:
    """Balance the whole table, then cut folds, and flag at 0.5."""
    paper = settings_of("stroke")
    rows = training_set(dataset, paper.training, paper.seed).rows
    rows = resample(rows, fit_preprocessing(rows, paper.preprocess), paper.preprocess, paper.seed)
    X, y = pd.DataFrame(rows.X).astype(float).add_prefix("x"), pd.DataFrame({"event": rows.event})
    inner = settings_of("stroke", preprocess=default_params()["preprocess"])

    def score(fit: np.ndarray, held: np.ndarray) -> dict[str, float]:
        risk = Recipe.of(inner).fit(Dataset(X, y).take(fit)).stack.probability(X.iloc[held])
        return Scored(rows.event[held], risk, 0.5).metrics()

    folds = cut_folds(rows.event, None, None, FOLDS, paper.seed)
    return pd.DataFrame(run_here(score, [(fold.fit, fold.held) for fold in folds])).mean()


def evaluate(name: str) -> pd.DataFrame:
    paper = settings_of("stroke")
    cells = Cells(read_table(data_folder() / f"stroke/{name}.csv"), paper.data.reading)
    cohort = paper.cohort.model_copy(update={"id": "id" if cells.has("id") else None})
    built = build_cohort(cells, cohort, paper.label, paper.split.roles)
    parts = split_rows(built.dataset, built.strata, paper.split)
    rows = np.concatenate([parts["train"], parts["validation"]])
    results = {
        "Published": pd.Series({"f1_pos": PUBLISHED_F1[name]}),
        "Resampled before the split": resampled_first(built.dataset),
    }
    recipes = {
        RESAMPLERS[method]: settings_of("stroke", preprocess={"resampling": method})
        for method in ("smote", "smoteenn")  # the hybrid gives the very rows that SMOTEENN does
    }
    recipes["rarestack's default"] = settings_of("table")
    for title, recipe in recipes.items():
        scores = cross_validate(built.dataset.take(rows), Recipe.of(recipe), FOLDS)
        results[title] = summarise(scores, recipe.threshold).set_index("metric")["mean"]
    return pd.DataFrame(results).T[SHOWN].rename_axis("evaluation").reset_index()


if __name__ == "__main__":
    for file in sys.argv[1:] or PUBLISHED_F1:
        show(f"{file}: mean of {FOLDS} folds", evaluate(file), 4)
