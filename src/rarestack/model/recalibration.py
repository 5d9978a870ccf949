"""Fitting a model's risks to another site. Its learners, and so its ranking, stay as they are."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from rarestack.baselines.existing import calibrate_existing
from rarestack.cohort.dataset import Dataset
from rarestack.cohort.folds import cut_folds
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.decision.rules import Unattainable, choose_threshold
from rarestack.decision.zones import Zones
from rarestack.model.fitted_rows import FittedRows
from rarestack.model.model import Comparator, Model
from rarestack.settings.params import default_params, overlaid
from rarestack.settings.sections import Threshold, parse
from rarestack.stacking.calibration import Platt

LEAST_EVENTS = 10
EVENTS_FOR_A_SLOPE = 100
LEAST_SLOPE = 0.1
MOST_FITTED_SHARE = 0.02
FOLDS = 5


@dataclass(frozen=True)
class Recalibrated:
    model: Model
    line: Platt
    risk_before: Array
    # Each row's risk and threshold, from a recalibration that never saw it.
    cross_fitted_risk: Array
    cross_fitted_threshold: Array


def recalibrate(model: Model, dataset: Dataset, X: Array) -> Recalibrated:
    """The intercept alone when events are few, else the slope too; then the cut-offs anew."""
    blender, uncalibrated = model.stack.blender, model.stack.uncalibrated(X)
    event, weight, score = dataset.event, dataset.fit_weight, blender.calibrator.apply(uncalibrated)
    has_slope, rule = _count_events(model, dataset, X) >= EVENTS_FOR_A_SLOPE, _rule_of(model)

    def fit(rows: Array | slice) -> Platt:
        return (Platt.fit if has_slope else _shift)(score[rows], event[rows], weight[rows])

    line = fit(slice(None))
    if line.slope < LEAST_SLOPE:
        raise UserError(
            "The model hardly ranks these rows' events above the rest, and recalibration cannot "
            "mend that. Look at `rarestack validate`, or start a study on this file."
        )
    calibrator = blender.calibrator.then(line)
    stack = replace(model.stack, blender=replace(blender, calibrator=calibrator))
    risk = expit(calibrator.apply(uncalibrated))
    step = {"rows": len(event), "events": int(event.sum()), **vars(line)}
    renewed = replace(
        model,
        stack=stack,
        threshold=choose_threshold(event, risk, rule, weight),
        zones=Zones.choose(event, risk, rule, weight),
        comparators=_comparators(model, dataset, rule),
        fitted_rows=FittedRows.of(X).joined(model.fitted_rows),
        provenance=model.provenance
        | {"recalibrations": [*model.provenance.get("recalibrations", []), step]},
    )
    return Recalibrated(renewed, line, expit(score), *_cross_fitted(fit, score, dataset, rule))


def _cross_fitted(
    fit: Callable[[Array], Platt], score: Array, dataset: Dataset, rule: Threshold
) -> tuple[Array, Array]:
    event, weight = dataset.event, dataset.weight
    risks, thresholds = np.empty((2, len(event)))
    order = np.lexsort([event, score])  # not the file's order
    person = None if dataset.person is None else dataset.person[order]
    for fold in cut_folds(event[order], person, None, FOLDS, seed=0):
        seen, held = order[fold.fit], order[fold.held]
        risk = expit(fit(seen).apply(score))
        risks[held] = risk[held]
        try:
            thresholds[held] = choose_threshold(event[seen], risk[seen], rule, weight[seen])
        except Unattainable:  # all rows had just enough events, so the rule took their lowest risk
            thresholds[held] = risk[seen][event[seen] == 1].min()
    return risks, thresholds


def _count_events(model: Model, dataset: Dataset, X: Array) -> int:
    """People in the rarer class, if the rows can recalibrate this model at all."""
    person = np.arange(len(dataset)) if dataset.person is None else dataset.person
    others, events = (len(np.unique(person[dataset.event == label])) for label in (0, 1))
    if min(events, others) < LEAST_EVENTS:
        raise UserError(
            f"The file holds {events:,} people with the event and {others:,} without. "
            f"Recalibration takes at least {LEAST_EVENTS} of each."
        )
    seen = model.fitted_rows.count_in(X) if model.fitted_rows else 0
    if seen > MOST_FITTED_SHARE * len(X):
        raise UserError(
            f"The model was fitted on at least {seen:,} of these {len(X):,} rows, so its scores "
            "for them are too kind to calibrate by. Leave those rows out."
        )
    return min(events, others)


def _shift(score: Array, event: Array, weight: Array) -> Platt:
    """The intercept that makes the expected events the observed ones."""
    return Platt(1.0, brentq(lambda by: weight @ (expit(score + by) - event), -50, 50))


def _rule_of(model: Model) -> Threshold:
    recorded = model.provenance["settings"].get("threshold", {})
    return parse(Threshold, overlaid(default_params()["threshold"], recorded))


def _comparators(model: Model, dataset: Dataset, rule: Threshold) -> list[Comparator]:
    """An existing score in the file is recalibrated too, so that later comparisons stay fair."""
    renewed = {own.name: own for own in model.comparators}
    for name, calibration in calibrate_existing(dataset).items():
        risk = calibration.risk(dataset.existing_scores[name].to_numpy())
        threshold = choose_threshold(dataset.event, risk, rule, dataset.weight)
        renewed[name] = Comparator(name, calibration, threshold)
    return list(renewed.values())
