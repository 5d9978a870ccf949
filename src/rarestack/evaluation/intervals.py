"""95% intervals that hold with few events and few sites.

The bootstrap gives only a standard error. Its percentiles would be too narrow with few events, so
the interval is Student's on as many degrees of freedom as there are independent events: Wilson's
for a share, and on the log scale for a loss or a ratio. benchmarks/coverage.py measures them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from rarestack.core.arrays import Array
from rarestack.decision.confusion import confusion_at
from rarestack.evaluation.bootstrap import Draws, metric_draws
from rarestack.evaluation.calibration import wilson
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.metrics import METRICS, Scored
from rarestack.evaluation.ratios import flag_ratios
from rarestack.evaluation.standard_errors import Support, student

# In standard errors of ROC-AUC above chance. Short of it, a fit may have learnt only noise.
CLEAR_SIGNAL = 4
_LOGGED = ("log_loss", "brier", "observed_expected")
_OF_FLAGS = ("f1_pos", "balanced_accuracy", "precision", "recall")
# These follow where each fit happened to put its threshold, which resampling rows cannot show.
_OF_THRESHOLDS = ["f1_pos", "precision", "recall", "specificity", "npv", "accuracy", "flagged"]
_UNCOMPARED = ("observed_expected", "calibration_slope", "calibration_intercept")


@dataclass(frozen=True)
class Estimates:
    # A line for each `model` and `metric`: `value`, `low` and `high`.
    intervals: pd.DataFrame
    # Likewise for the stack less each other model, with `p`.
    differences: pd.DataFrame
    # Why there are no intervals, if there are none.
    why_none: str | None


def estimate(evidence: Evidence, resamples: int, seed: int, comparisons: int = 1) -> Estimates:
    """The differences' intervals are widened to hold for so many `comparisons` at once."""
    draws, first = metric_draws(evidence, resamples, seed), evidence.first
    support, metrics = Support.of(evidence), pd.Index(METRICS, name="metric")
    events, why_none = support.events, support.why_no_intervals

    def with_errors(own: Draws, is_faint: Array | bool = False) -> pd.DataFrame:
        error, freedom = support.errors(own, is_faint)
        table = pd.DataFrame({"value": own.value, "error": error, "freedom": freedom}, metrics)
        return table.drop(index="kappa")

    intervals, differences = [], []
    for name, own in draws.items():
        table = with_errors(own, (metrics == "roc_auc") & _is_faint(own))
        # Flags that happened to catch no event could have caught one.
        one_event = np.average(first.event, weights=first.weights) / max(events, 1)
        table.loc["net_benefit", "error"] = np.hypot(
            table.loc["net_benefit", "error"], 0.7 * one_event
        )
        table = _with_limits(table, _most_trials(evidence.models[name][0], table["value"], events))
        if evidence.folds and not table.loc["roc_auc", "low"] > 0.5:
            table.loc["calibration_slope", ["low", "high"]] = np.nan  # noise has no slope to find
        intervals.append(pd.concat([table, flag_ratios(table)]).assign(model=name))
        if name != STACK and STACK in draws:
            gap = with_errors(draws[STACK] - own).drop(index=list(_UNCOMPARED))
            gap = _tested(gap, events, comparisons)
            if evidence.folds:
                gap.loc[_OF_THRESHOLDS, ["low", "high", "p"]] = np.nan
            differences.append(gap.assign(model=name))
    return Estimates(_tidy(intervals, why_none), _tidy(differences, why_none), why_none)


def _is_faint(draws: Draws) -> bool:
    place = METRICS.index("roc_auc")
    spread = pd.Series(draws.resampled[..., place].mean(axis=0)).std()
    return bool(draws.value[place] - 0.5 < CLEAR_SIGNAL * spread)


def _most_trials(scored: Scored, value: pd.Series, events: float) -> pd.Series:
    """The most trials that each share can rest on. A sample that looks steadier is lucky."""
    counts = confusion_at(scored.event, scored.risk, scored.threshold)
    tp, fp, rows = counts.tp, counts.fp, len(scored.event)
    smaller = max(events, 1) * (1 - scored.event.mean())
    most = {
        "roc_auc": smaller * (2.2 + 2 * min(value["roc_auc"], 1 - value["roc_auc"])),
        "pr_auc": events / np.sqrt(max(value["pr_auc"], 0.1)),
        "f1_pos": events + fp,
        "balanced_accuracy": 3.5 * smaller,
        "precision": tp + fp,
        "recall": events,
        "specificity": rows - scored.event.sum(),
        "npv": rows - tp - fp,
        "accuracy": rows,
        "flagged": rows,
    }
    return pd.Series(most, dtype=float).clip(lower=1e-9)


def _with_limits(table: pd.DataFrame, most_trials: pd.Series) -> pd.DataFrame:
    value, error, freedom = table[["value", "error", "freedom"]].to_numpy().T
    t, most = student(freedom), most_trials.reindex(table.index).to_numpy()
    with np.errstate(all="ignore"):
        factor = np.exp(np.minimum(t * error / value, 50))
        share = value.clip(0, 1)
        trials = share * (1 - share) / error**2
        of_share = wilson(share, np.fmin(np.where(trials > 0, trials, np.nan), most), t)
        low, high = np.select(
            [table.index.isin(most_trials.index), table.index.isin(_LOGGED)],
            [of_share, (value / factor, value * factor)],
            (value - t * error, value + t * error),
        )
    return pd.DataFrame({"value": value, "low": low, "high": high}, table.index)


def _tested(table: pd.DataFrame, events: float, comparisons: int) -> pd.DataFrame:
    # Two models that happen to flag the same few events may still differ by one.
    floor = table.index.isin(_OF_FLAGS) * table["error"].any() * 0.7 / max(events, 1)
    error = np.hypot(table["error"], floor)
    margin = student(table["freedom"], comparisons) * error
    p = 2 * stdtr(table["freedom"], -(table["value"].abs() / error).fillna(0))
    value = table["value"]
    return pd.DataFrame({"value": value, "low": value - margin, "high": value + margin, "p": p})


def _tidy(tables: list[pd.DataFrame], why_none: str | None) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame()
    table = pd.concat(tables).reset_index()
    table = table[["model", *table.columns.drop("model")]]
    return (
        table.assign(**dict.fromkeys(table.filter(["low", "high", "p"]), np.nan))
        if why_none
        else table
    )
