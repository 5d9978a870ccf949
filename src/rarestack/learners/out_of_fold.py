"""Fitting learners on shared folds, so that each row is scored by a model that never saw it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rarestack.core.parallel import run_anywhere, run_here
from rarestack.core.stored import Array
from rarestack.encoding.resampling import resample
from rarestack.encoding.selection import fit_preparation
from rarestack.encoding.standard import StandardInputs
from rarestack.encoding.training_set import TrainingSet
from rarestack.learners import learner_class
from rarestack.learners.contract import Rows
from rarestack.scorers.member import FoldModel, Member, in_blocks
from rarestack.settings.sections import Preprocess, Training, parse


@dataclass(frozen=True)
class Trained:
    member: Member
    # Log-odds for each training row; NaN in the first block of forward folds.
    out_of_fold: Array


@dataclass(frozen=True)
class Prepared:
    """Rows ready for any learner, and the held-out rows that tell it when to stop."""

    preparation: StandardInputs | None
    rows: Rows
    watch: Rows | None


def train_members(
    blocks: dict[str, dict[str, Any]],
    data: TrainingSet,
    training: Training,
    preprocess: Preprocess,
    seed: int,
) -> list[Trained]:
    """Train each learner in `blocks`. None affects another, so they may be trained apart."""
    options = {name: learner_options(name, block) for name, block in blocks.items()}
    cuts = [(data.rows.take(fold.fit), data.rows.take(fold.held)) for fold in data.folds]
    # Early forward folds see little data and none sees the latest, so those are always refitted.
    refit = training.refit or data.is_forward
    tasks = [
        (rows, watch, training.class_weights, preprocess, seed + number)
        for number, (rows, watch) in enumerate([*cuts, *[(data.rows, None)] * refit])
    ]
    prepared = (run_here if preprocess.resampling == "none" else run_anywhere)(prepare, tasks)
    count = len(cuts)
    fits = [(n, options[n], prepared[k], seed + k) for n in options for k in range(count)]
    models = run_anywhere(fit_model, fits, f"Fitting {', '.join(options)} on {count} folds")
    trained = []
    for place, name in enumerate(options):
        own = models[place * count : (place + 1) * count]
        rounds = pooled_stop([model.learner.losses for model in own])
        stopped = run_here(
            _stop_and_score, [(m, rounds, c[1].X) for m, c in zip(own, cuts, strict=True)]
        )
        scores = np.full(len(data.rows), np.nan)
        for fold, (_, held_scores) in zip(data.folds, stopped, strict=True):
            scores[fold.held] = held_scores
        kept = [model for model, _ in stopped]
        if refit:
            final = options[name].model_copy(update={"rounds": rounds} if rounds else {})
            kept = run_anywhere(fit_model, [(name, final, prepared[-1], seed)], f"Refitting {name}")
        trained.append(Trained(Member(name=name, models=kept), scores))
    return trained


def learner_options(name: str, block: dict[str, Any]) -> Any:
    return parse(learner_class(name).Options, block, f"learners.{name}")


def prepare(
    rows: Rows, watch: Rows | None, class_weights: bool, settings: Preprocess, seed: int
) -> Prepared:
    preparation = None if settings.is_off else fit_preparation(rows, settings)
    if preparation and settings.resampling != "none":
        # Real rows at their natural rate cannot judge a model of balanced, synthetic ones.
        rows, watch = resample(rows, preparation, settings, seed), None
    elif preparation:
        rows, watch = _encoded(rows, preparation), watch and _encoded(watch, preparation)
    if class_weights:
        rows, watch = balanced(rows), watch and balanced(watch)
    return Prepared(preparation, rows, watch)


def balanced(rows: Rows) -> Rows:
    """Weigh each class by n / (2 n_class)."""
    totals = np.bincount(rows.event, rows.weight, minlength=2)
    return replace(rows, weight=rows.weight * totals.sum() / (2 * totals[rows.event]))


def fit_model(name: str, options: Any, prepared: Prepared, seed: int) -> FoldModel:
    learner = learner_class(name).fit(options, prepared.rows, seed, prepared.watch)
    return FoldModel(preparation=prepared.preparation, learner=learner)


def pooled_stop(losses: list[list[float]]) -> int | None:
    """One number of rounds for all folds: each fold's own best would flatter its scores.

    A fold that ran out of patience earlier counts with its last loss from there on.
    """
    curves = [curve for curve in losses if curve]
    if not curves:
        return None
    longest = max(map(len, curves))
    padded = [np.pad(curve, (0, longest - len(curve)), "edge") for curve in curves]
    return int(np.sum(padded, axis=0).argmin()) + 1


def _encoded(rows: Rows, preparation: StandardInputs) -> Rows:
    inputs = preparation.encode(rows.X)
    return replace(rows, X=inputs, sizes=np.zeros(inputs.shape[1], int))


def _stop_and_score(model: FoldModel, rounds: int | None, X: Array) -> tuple[FoldModel, Array]:
    if rounds:
        model = FoldModel(preparation=model.preparation, learner=model.learner.stopped_at(rounds))
    return model, in_blocks(model.log_odds, X)
