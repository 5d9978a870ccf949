"""Numbers as a journal prints them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

NONE = "–"
_FORMATS = {
    **dict.fromkeys(["recall", "specificity", "precision", "npv", "flagged"], ".1%"),
    **dict.fromkeys(["observed_expected", "calibration_slope", "calibration_intercept"], ".2f"),
    **dict.fromkeys(["lr_positive", "lr_negative"], ".2f"),
    "flagged_per_event": ".1f",
}


def rounded(value: float, form: str) -> str:
    """With a true minus sign, and none on a zero."""
    if pd.isna(value):
        return NONE
    return "∞" if np.isinf(value) else f"{value:z{form}}".replace("-", "−")


def with_interval(ends: Iterable[float], form: str) -> str:
    """From a value and its low and high limits."""
    value, low, high = ends
    if pd.isna(value) or pd.isna(low):
        return rounded(value, form)
    return f"{rounded(value, form)} ({rounded(low, form)} to {rounded(high, form)})"


def metric_cell(metric: str, ends: Iterable[float]) -> str:
    """A share is in points, and its heading carries the % sign."""
    return with_interval(ends, _FORMATS.get(metric, ".3f")).replace("%", "")


def metric_value(metric: str, value: float) -> str:
    return metric_cell(metric, [value, np.nan, np.nan])


def in_text(metric: str, line: pd.Series) -> str:
    """As in "0.865 (95% CI 0.846 to 0.882)"."""
    text = with_interval(line[["value", "low", "high"]], _FORMATS.get(metric, ".3f"))
    return text.replace("(", "(95% CI ")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else rounded(p, ".3f" if p < 0.1 else ".2f")


def decimals_for(spread: float) -> int:
    """Enough to show two digits of `spread`."""
    return int(np.clip(1 - np.floor(np.log10(spread)), 0, 8)) if spread > 0 else 0


def any_number(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return NONE
    if isinstance(value, int) or abs(value) >= 1000:
        return rounded(value, ",.0f")
    if 0 < abs(value) < 0.01:
        return rounded(value, ".2g" if abs(value) < 1e-4 else ".4f")
    return rounded(value, ".3f" if abs(value) < 10 else ".1f")
