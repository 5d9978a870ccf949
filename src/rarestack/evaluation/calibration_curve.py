"""The smooth calibration curve, and how the risks are spread."""

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, fit_logistic, information
from rarestack.evaluation.bootstrap import draws_of
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.standard_errors import LEAST_EVENTS, Support, student

POINTS = 60
RESAMPLES = 200
BINS = 30
# The curve stops this many rows short of each end.
OUTER_ROWS = 10
EVENTS_FOR_FOUR_KNOTS = 100
PENALTY = 1e-3


def smooth_calibration(evidence: Evidence, seed: int) -> pd.DataFrame:
    """The `observed` rate at each `predicted` risk, with a pointwise 95% band.

    It is a logistic regression on a restricted cubic spline of the stack's log-odds.
    """
    repeats, support = evidence.models[STACK], Support.of(evidence)
    first, knots = repeats[0], _knots(repeats[0], support.events)
    outer = min(max(OUTER_ROWS / len(first.risk), 0.005), 0.1)
    low, high = np.quantile(first.risk, [outer, 1 - outer])
    if first.event.sum() < LEAST_EVENTS or np.diff(knots).min() < 1e-6 or low == high:
        return pd.DataFrame()
    even = np.linspace(low, high, POINTS // 2)
    predicted = np.union1d(even, np.geomspace(max(low, 1e-6), high, POINTS // 2))
    grid = _with_intercept(_spline(clipped_logit(predicted), knots))
    fits = [_fit(own, knots) for own in repeats]

    def curves(times: Array) -> dict[str, Array]:
        share_kept = (times @ first.weights)[:, None] / first.weights.sum()
        moved = [line + (times - 1) @ influence / share_kept for line, influence in fits]
        return {STACK: np.array(moved) @ grid.T}

    draws = draws_of(curves, evidence, RESAMPLES, seed)[STACK]
    error, freedom = support.errors(draws)
    margin = np.nan if support.why_no_intervals else student(freedom) * error
    ends = {"observed": draws.value, "low": draws.value - margin, "high": draws.value + margin}
    return expit(pd.DataFrame(ends)).assign(predicted=predicted)


def risk_distribution(scored: Scored, is_logged: bool) -> pd.DataFrame:
    """Each outcome's share in bins of risk. The outer bins hold what lies beyond them."""
    low, high = np.quantile(scored.risk, [0.002, 0.998]).clip(1e-6)
    high = max(high, 1.01 * low)
    edges = np.geomspace(low, high, BINS + 1) if is_logged else np.linspace(0, high, BINS + 1)
    table = pd.DataFrame({"from": edges[:-1], "to": edges[1:]})
    for name, outcome in {"share_of_events": 1, "share_of_non_events": 0}.items():
        weight = scored.weights * (scored.event == outcome)
        table[name] = np.histogram(scored.risk.clip(low, high), edges, weights=weight)[0]
        table[name] /= weight.sum()
    return table


def _knots(scored: Scored, events: float) -> Array:
    """At quantiles of both outcomes alike, since the events are what a curve is learnt from."""
    shares = [0.05, 0.35, 0.65, 0.95] if events >= EVENTS_FOR_FOUR_KNOTS else [0.1, 0.5, 0.9]
    balance = 1 / np.bincount(scored.event)[scored.event]
    return clipped_logit(np.quantile(scored.risk, shares, weights=balance, method="inverted_cdf"))


def _spline(score: Array, knots: Array) -> Array:
    """Harrell's basis, which is straight beyond the outer knots."""
    cubes, last = np.maximum(score[:, None] - knots, 0) ** 3, knots[-1]
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (last - knots[:-1])
    return np.column_stack([score, (slopes[:, :-1] - slopes[:, -1:]) / (last - knots[0])])


def _with_intercept(inputs: Array) -> Array:
    return np.column_stack([inputs, np.ones(len(inputs))])


def _fit(scored: Scored, knots: Array) -> tuple[Array, Array]:
    """The coefficients, and each row's influence on them, which spares refitting."""
    inputs = _spline(clipped_logit(scored.risk), knots)
    weight = scored.weights / scored.weights.mean()
    line = np.append(*fit_logistic(inputs, scored.event, weight, PENALTY))
    design = _with_intercept(inputs)
    fitted = expit(design @ line)
    pull = design @ np.linalg.inv(information(inputs, weight, fitted) + PENALTY * np.eye(len(line)))
    leverage = weight * fitted * (1 - fitted) * (pull * design).sum(axis=1)
    residual = weight * (scored.event - fitted) / (1 - leverage.clip(max=0.9))
    return line, pull * residual[:, None]
