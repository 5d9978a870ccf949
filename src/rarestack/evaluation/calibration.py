"""Whether predicted risks match observed rates, and whether acting on them pays."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, cross_entropy
from rarestack.evaluation.influence import Linearised

Z = 1.959964
NEWTON_STEPS = 30
# Finer at the top, where the flagged rows are.
RISK_BANDS = (0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.88, 0.93, 0.965, 0.985)
LEAST_BAND_ROWS = 20


def calibration_line(event: Array, risk: Array, weight: Array, fold: Array) -> Linearised:
    """The slope (ideally 1), and the intercept at slope 1 (ideally 0).

    For the slope each `fold` has its own intercept, or a shift between sites would flatten it.
    """
    if not 0 < event.sum() < len(event):
        return Linearised(np.full(2, np.nan), np.zeros((2, len(risk))), weight)
    score = clipped_logit(risk)
    shift = _intercept(score, event, weight)
    slope, on_slope = _slope(score + shift, event, weight, fold)
    on_shift = _influence(np.ones(len(score)), event, expit(score + shift), weight)
    return Linearised(np.array([slope, shift]), np.array([on_slope, on_shift]), weight)


def _intercept(score: Array, event: Array, weight: Array) -> float:
    from scipy.optimize import brentq

    def excess(shift: float) -> float:
        """On the log scale, where it is nearly straight."""
        return float(np.log(weight @ expit(score + shift) / (weight @ event)))

    return float(brentq(excess, -40, 40, xtol=1e-9))


def _slope(score: Array, event: Array, weight: Array, fold: Array) -> tuple[float, Array]:
    """By Newton's steps from 0 or 1, whichever fits better, the folds' intercepts eliminated."""
    flat = np.full(len(score), clipped_logit(np.average(event, weights=weight)))
    starts = (0.0, flat), (1.0, score)
    slope, log_odds = min(starts, key=lambda start: weight @ cross_entropy(start[1], event))
    for _ in range(NEWTON_STEPS):
        fitted = expit(log_odds)
        curvature, residual = weight * fitted * (1 - fitted) + 1e-12, weight * (event - fitted)
        totals = np.bincount(fold, curvature)
        centred = score - (np.bincount(fold, curvature * score) / totals)[fold]
        if (spread := curvature @ centred**2) < 1e-12 * totals.sum():
            return np.nan, np.zeros(len(score))
        step = residual @ centred / spread
        change = step * centred + (np.bincount(fold, residual) / totals)[fold]
        damping = 1 / max(np.sqrt(curvature @ change**2 / totals.sum()), 1)
        slope, log_odds = slope + damping * step, log_odds + damping * change
        if abs(step) < 1e-7:
            break
    return slope, _influence(centred, event, fitted, weight)


def _influence(direction: Array, event: Array, fitted: Array, weight: Array) -> Array:
    """On the coefficient of `direction`, allowing for each row's leverage as a jackknife would."""
    information = weight * fitted * (1 - fitted) * direction**2
    without_row = np.maximum(information.sum() - information, 0.1 * information.sum() + 1e-300)
    return weight * (event - fitted) * direction / without_row


def calibration_bands(event: Array, risk: Array, weight: Array) -> pd.DataFrame:
    """Mean risk and event rate, with Wilson intervals, in bands of predicted risk."""
    shares = [share for share in RISK_BANDS if (1 - share) * len(risk) >= LEAST_BAND_ROWS] or [0]
    band = np.searchsorted(np.unique(np.quantile(risk, shares)), risk, "right")
    parts = {"predicted": weight * risk, "observed": weight * event, "weight": weight}
    sums = pd.DataFrame(parts | {"square": weight**2, "rows": 1}).groupby(band).sum()
    curve = sums[["predicted", "observed"]].div(sums["weight"], axis=0).assign(rows=sums["rows"])
    low, high = wilson(curve["observed"], sums["weight"] ** 2 / sums["square"])
    return curve.assign(low=low, high=high).reset_index(drop=True)


def wilson(share: Any, trials: Any, z: Any = Z) -> tuple[Any, Any]:
    centre = (share + z**2 / (2 * trials)) / (1 + z**2 / trials)
    margin = (
        z * np.sqrt(share * (1 - share) / trials + z**2 / (4 * trials**2)) / (1 + z**2 / trials)
    )
    return np.minimum(centre - margin, share).clip(0), np.maximum(centre + margin, share).clip(
        None, 1
    )


def net_benefit(event: Array, risk: Array, thresholds: Array, weight: Array) -> Array:
    """Events found per row, less false alarms at the odds that each rising threshold implies."""
    reached = np.searchsorted(thresholds, risk, "right")
    cells = np.bincount(2 * reached + event, weight, 2 * len(thresholds) + 2).reshape(-1, 2)
    fp, tp = cells[:0:-1].cumsum(axis=0)[::-1].T
    return (tp - fp * thresholds / (1 - thresholds)) / weight.sum()
