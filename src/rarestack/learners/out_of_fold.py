"""Fitting learners on shared folds, so that each row is scored by a model that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.parallel import in_blocks, run_anywhere, run_here
from rarestack.encoding.rows import Rows
from rarestack.encoding.training_set import TrainingSet
from rarestack.learners.contract import Learner
from rarestack.learners.fitting import Candidate, fit_learner, prepare
from rarestack.scorers.member import FittedLearner, Member
from rarestack.settings.sections import Preprocess, Training


@dataclass(frozen=True)
class Trained:
    member: Member
    # Log-odds for each training row; NaN in the first block of forward folds.
    out_of_fold: Array
    # Where early stopping ended it; None if that did not run.
    rounds: int | None


def train_members(
    learners: dict[str, Learner],
    data: TrainingSet,
    training: Training,
    preprocess: Preprocess,
    seed: int,
) -> list[Trained]:
    """Train each of `learners`. None affects another, so they may be trained apart."""
    count, names = len(data.folds), ", ".join(learners)
    fit_rows = [data.rows.take(fold.fit) for fold in data.folds]
    held_rows = [data.rows.take(fold.held) for fold in data.folds]
    options = (training.class_weights, preprocess)
    tasks = [(fit_rows[k], held_rows[k], *options, seed + k) for k in range(count)]
    refit = training.refit or data.needs_refit
    tasks_with_refit = [*tasks, (data.rows, None, *options, seed + count)]
    run = run_here if preprocess.resampling == "none" else run_anywhere
    prepared = run(prepare, tasks_with_refit if refit else tasks)
    fits = [(each, prepared[k], seed + k) for each in learners.values() for k in range(count)]
    candidates = run_anywhere(fit_learner, fits, f"Fitting {names} on {count} folds")
    by_learner = [candidates[start : start + count] for start in range(0, len(fits), count)]
    stops = [pooled_stop([candidate.fit.losses for candidate in own]) for own in by_learner]
    stopped = [
        learner.model_copy(update={"rounds": rounds} if rounds else {})
        for learner, rounds in zip(learners.values(), stops, strict=True)
    ]
    refits = [(learner, prepared[-1], seed) for learner in stopped]
    wholes = run_anywhere(fit_learner, refits, f"Refitting {names}") if refit else []
    trained = []
    for place, (name, by_fold, rounds) in enumerate(zip(learners, by_learner, stops, strict=True)):
        models = run_here(Candidate.stopped_at, [(candidate, rounds) for candidate in by_fold])
        scores = np.full(len(data.rows), np.nan)
        for fold, model, held in zip(data.folds, models, held_rows, strict=True):
            scores[fold.held] = in_blocks(model.log_odds, held.X)
        if refit:
            models = [_covering(wholes[place].stopped_at(None), data.rows)]
        else:
            models = run_here(_covering, list(zip(models, fit_rows, strict=True)))
        trained.append(Trained(Member(name, models), scores, rounds))
    return trained


def pooled_stop(losses: Sequence[Sequence[float]]) -> int | None:
    """One number of rounds for all folds: each fold's own best would flatter its scores.

    A fold that ran out of patience earlier counts with its last loss from there on.
    """
    curves = [curve for curve in losses if curve]
    if not curves:
        return None
    longest = max(map(len, curves))
    padded = [np.pad(curve, (0, longest - len(curve)), "edge") for curve in curves]
    return int(np.sum(padded, axis=0).argmin()) + 1


def _covering(model: FittedLearner, rows: Rows) -> FittedLearner:
    """With attributions that describe the population that `rows` stand for."""
    if np.ptp(rows.weight) == 0:
        return model
    scorer = model.scorer.with_covers(model.encoder.encode(rows.X), rows.weight)
    return replace(model, scorer=scorer)
