"""Results from different analysers, put on one scale by CDC's equations."""

from typing import Any

import numpy as np
import pandas as pd

from rarestack.sources.nhanes.catalogue import catalogue, in_usual_units


def bridged(values: pd.Series, variable: str, cycle: int) -> pd.Series:
    usual, factor = in_usual_units(variable)
    for step in catalogue()["bridges"].get(usual, []):
        first, last = step["cycles"]
        if first <= cycle <= last:
            values = factor * _applied(step, values / factor)
    return values


def _applied(step: dict[str, Any], values: pd.Series) -> pd.Series:
    result = values
    for piece in reversed(step.get("pieces", [step])):
        if "log_line" in piece:
            slope, intercept = piece["log_line"]
            converted = 10**intercept * values**slope
        else:
            converted = pd.Series(np.polyval(piece["polynomial"], values), values.index)
        result = converted.where(values <= piece.get("up_to", np.inf), result)
    # A line may pass below zero at the limit of detection, where no concentration can.
    return result.clip(lower=values.min() / 2)
