"""Cross-validation of the whole recipe, and of its comparators on the same folds."""

from collections.abc import Sequence

import pandas as pd

from rarestack.baselines.classifiers import fit_baseline, out_of_fold
from rarestack.baselines.existing import calibrate_existing
from rarestack.cohort.dataset import Dataset
from rarestack.cohort.folds import Fold, cut_folds, fold_structure
from rarestack.core.arrays import Array
from rarestack.core.parallel import run_in_processes
from rarestack.encoding.training_set import training_set
from rarestack.recipe.recipe import Recipe


def cross_validate(dataset: Dataset, recipe: Recipe, count: int) -> pd.DataFrame:
    """The stack alone, in `count` folds."""
    structure = dataset.event, *fold_structure(dataset)
    folds = cut_folds(*structure, count, recipe.seed, "cross_validation.folds")
    title = f"Cross-validating, resampling {recipe.preprocess.resampling}"
    return held_out_scores(dataset, recipe, [folds], None, title)


def held_out_scores(
    dataset: Dataset,
    recipe: Recipe,
    repeats: list[list[Fold]],
    baselines: Sequence[str] | None,
    title: str,
) -> pd.DataFrame:
    """For each `repeat`, `fold` and `model`: the `row`, `event`, `weight` and `risk` of its rows.

    Lines marked `is_inner` are scores from inside the fold's training rows. Its threshold is
    chosen on those later, so that a new threshold rule refits nothing. Existing scores are
    included unless `baselines` is None.
    """
    places = [(repeat, k) for repeat, folds in enumerate(repeats) for k in range(len(folds))]
    tasks = [(dataset, recipe, repeats[repeat][k], baselines) for repeat, k in places]
    results = run_in_processes(_fit_and_score, tasks, title) if tasks else []
    marked = [own.assign(repeat=r, fold=k) for own, (r, k) in zip(results, places, strict=True)]
    return pd.concat(marked, ignore_index=True) if marked else pd.DataFrame()


def _fit_and_score(
    dataset: Dataset, recipe: Recipe, fold: Fold, baselines: Sequence[str] | None
) -> pd.DataFrame:
    train, held = dataset.take(fold.fit), dataset.take(fold.held)
    fitted, lines = recipe.fit(train), []

    def add(model: str, risk: Array, inner: pd.DataFrame, rank: Array | None = None) -> None:
        outer = {"row": fold.held, "event": held.event, "weight": held.weight, "risk": risk}
        lines.append(
            pd.DataFrame(outer).assign(
                rank=risk if rank is None else rank, model=model, is_inner=False
            )
        )
        lines.append(inner[["event", "weight", "risk"]].assign(model=model, is_inner=True))

    add("stack", fitted.stack.probability(held.predictors), fitted.out_of_fold)
    if baselines is None:
        return pd.concat(lines)
    data = training_set(train, recipe.training, recipe.seed)
    X = data.rows.columns.matrix(held.predictors)
    for name in baselines:
        add(
            name,
            fit_baseline(name, data.rows, recipe.seed)(X),
            out_of_fold(name, data, recipe.seed),
        )
    for name, calibration in calibrate_existing(train).items():
        seen, new = (own.existing_scores[name].to_numpy() for own in (train, held))
        inner = pd.DataFrame(
            {"event": train.event, "weight": train.weight, "risk": calibration.risk(seen)}
        )
        add(name, calibration.risk(new), inner, calibration.rank(new))
    return pd.concat(lines)
