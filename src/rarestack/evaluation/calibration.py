"""Whether predicted risks match observed rates, and whether acting on them pays."""

import numpy as np
import pandas as pd
from scipy.special import expit

from rarestack.core.arrays import Array
from rarestack.core.logistic import clipped_logit, fit_logistic
from rarestack.decision.confusion import sweep

Z = 1.959964
# Finer at the top, where the flagged rows are.
RISK_BANDS = (0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.88, 0.93, 0.965, 0.985)
LEAST_BAND_ROWS = 20


def calibration_line(event: Array, risk: Array, group: Array | None = None) -> pd.DataFrame:
    """The calibration slope (ideally 1) and the intercept at slope 1 (ideally 0).

    Intervals come from the sandwich variance, clustered by group.
    """
    score, ones = clipped_logit(risk), np.ones(len(risk))
    (slope,), offset = fit_logistic(score[:, None], event, ones, 1e-9)
    intercept = 0.0
    for _ in range(50):
        fitted = expit(score + intercept)
        step = float(np.clip((event - fitted).sum() / (fitted * (1 - fitted)).sum(), -1, 1))
        intercept += step
        if abs(step) < 1e-10:
            break
    errors = [
        _sandwich(np.column_stack([score, ones]), event, slope * score + offset, group),
        _sandwich(ones[:, None], event, score + intercept, group),
    ]
    value, margin = np.array([slope, intercept]), Z * np.array(errors)
    names = ["calibration_slope", "calibration_intercept"]
    return pd.DataFrame(
        {"metric": names, "value": value, "low": value - margin, "high": value + margin}
    )


def _sandwich(design: Array, event: Array, score: Array, group: Array | None) -> float:
    """The standard error of the first coefficient."""
    fitted = expit(score)
    bread = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design)
    influence = (event - fitted) * (design @ bread[0])
    if group is not None:
        influence = np.bincount(np.unique(group, return_inverse=True)[1], influence)
    return float(np.sqrt(np.sum(influence**2)))


def calibration_curve(event: Array, risk: Array) -> pd.DataFrame:
    """Mean risk and event rate, with Wilson intervals, in bands of predicted risk."""
    shares = [share for share in RISK_BANDS if (1 - share) * len(risk) >= LEAST_BAND_ROWS] or [0]
    band = np.searchsorted(np.unique(np.quantile(risk, shares)), risk, "right")
    bands = pd.DataFrame({"risk": risk, "event": event}).groupby(band)
    curve = bands.agg(
        predicted=("risk", "mean"), observed=("event", "mean"), rows=("event", "size")
    )
    low, high = wilson(curve["observed"].to_numpy(), curve["rows"].to_numpy())
    return curve.assign(low=low, high=high).reset_index(drop=True)


def wilson(share: Array, rows: Array) -> tuple[Array, Array]:
    centre = (share + Z**2 / (2 * rows)) / (1 + Z**2 / rows)
    margin = Z * np.sqrt(share * (1 - share) / rows + Z**2 / (4 * rows**2)) / (1 + Z**2 / rows)
    return centre - margin, centre + margin


def net_benefit(event: Array, risk: Array, thresholds: Array) -> Array:
    """Events found per row, less false alarms at the odds that each threshold implies."""
    scores, counts = sweep(event, risk)
    reached = np.searchsorted(-scores, -thresholds, "right")
    tp, fp = np.append(0, counts.tp)[reached], np.append(0, counts.fp)[reached]
    return (tp - fp * thresholds / (1 - thresholds)) / len(event)
