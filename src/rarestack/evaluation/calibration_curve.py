"""The smooth calibration curve, and how the risks are spread."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, fit_logistic, information
from rarestack.evaluation.bootstrap import Statistics, draws_of
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.influence import Linearised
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

    def curve_of(scored: Scored) -> Statistics:
        fit = _fit(scored, knots)

        def by_unit(unit: Array, units: int) -> Callable[[Array], Array]:
            pooled = fit.by_unit(unit, units)
            return lambda times: pooled.at(times) @ grid.T

        return by_unit

    draws = draws_of({STACK: list(map(curve_of, repeats))}, evidence, RESAMPLES, seed)[STACK]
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
        rows = scored.event == outcome
        risk, weight = scored.risk[rows].clip(low, high), scored.weights[rows]
        bins = np.searchsorted(edges[1:-1], risk, "right")
        table[name] = np.bincount(bins, weight, BINS) / weight.sum()
    return table


def _knots(scored: Scored, events: float) -> Array:
    """At quantiles of both outcomes alike, since the events are what a curve is learnt from."""
    shares = [0.05, 0.35, 0.65, 0.95] if events >= EVENTS_FOR_FOUR_KNOTS else [0.1, 0.5, 0.9]
    by_outcome = [scored.risk[scored.event == outcome] for outcome in (0, 1)]
    evenly = (np.arange(1000) + 0.5) / 1000
    balanced = [np.sort(own)[(evenly * len(own)).astype(int)] for own in by_outcome if len(own)]
    return clipped_logit(np.quantile(balanced, shares, method="inverted_cdf"))


def _spline(score: Array, knots: Array) -> Array:
    """Harrell's basis, which is straight beyond the outer knots."""
    cubes, last = np.maximum(score[:, None] - knots, 0) ** 3, knots[-1]
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (last - knots[:-1])
    return np.column_stack([score, (slopes[:, :-1] - slopes[:, -1:]) / (last - knots[0])])


def _with_intercept(inputs: Array) -> Array:
    return np.column_stack([inputs, np.ones(len(inputs))])


def _fit(scored: Scored, knots: Array) -> Linearised:
    """Rows whose log-odds agree to three decimals are fitted as one, which millions need."""
    level, scores = pd.factorize(clipped_logit(scored.risk).round(3))
    weight = scored.weights / scored.weights.mean()
    inputs, total = _spline(scores, knots), np.bincount(level, weight)
    rate = np.bincount(level, weight * scored.event) / total
    line = np.append(*fit_logistic(inputs, rate, total, PENALTY))
    design = _with_intercept(inputs)
    fitted = expit(design @ line)
    pull = design @ np.linalg.inv(information(inputs, total, fitted) + PENALTY * np.eye(len(line)))
    leverage = weight * (fitted * (1 - fitted) * (pull * design).sum(axis=1))[level]
    residual = weight * (scored.event - fitted[level]) / (1 - leverage.clip(max=0.9))
    return Linearised(line, pull.T.take(level, axis=1) * residual, weight)
