"""Table 1: what the rows are like, group by group, with standardised differences."""

from typing import Any

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array, two_values
from rarestack.core.privacy import blurred, shared_levels, shared_range
from rarestack.diagnostics.describe import common_levels

OVERALL = "all"


def characteristics(
    frame: pd.DataFrame, groups: dict[str, Array], weight: Array, person: Array | None
) -> pd.DataFrame:
    """A line for each number, or each level, in each group and overall. `groups` holds masks.

    Counts are of rows, and all else is weighted. `smd` is a group's mean less the first group's,
    over their pooled standard deviation. Shares leave out the rows with a gap.
    """
    masks, lines = {OVERALL: np.ones(len(frame), bool)} | groups, []
    for name, column in frame.items():
        for level, values in _views(column, person).items():
            found = {
                group: _summary(values[mask], weight[mask], _of(person, mask), level is None)
                for group, mask in masks.items()
            }
            first, *later = (found[group] for group in groups)
            for own in later:
                own["smd"] = _standardised_difference(own, first)
            lines += [
                {"column": name, "level": level, "group": g} | own for g, own in found.items()
            ]
    return pd.DataFrame(lines)


def _of(person: Array | None, mask: Array) -> Array | None:
    return None if person is None else person[mask]


def _views(column: pd.Series, person: Array | None) -> dict[str | None, Array]:
    """A number as it is; else a 0/1 column for each level that may be named."""

    def marked(is_level: pd.Series) -> Array:
        return np.where(column.isna(), np.nan, is_level)

    if column.dtype.kind == "f":
        if len(two_values(column.to_numpy())) and column.max() in shared_levels(column, person):
            return {f"{column.max():g}": marked(column == column.max())}
        return {None: column.to_numpy()}
    named = common_levels(column, person).index.sort_values()
    views: dict[str | None, Array] = {str(level): marked(column == level) for level in named}
    if (is_other := column.notna() & ~column.isin(named)).any():
        views["(other)"] = marked(is_other)
    return views


def _summary(values: Array, weight: Array, person: Array | None, is_number: bool) -> dict[str, Any]:
    known = ~np.isnan(values)
    line: dict[str, Any] = {"rows": len(values), "missing": int((~known).sum())}
    shared = shared_range(values, person) if is_number else None
    if not known.any() or (is_number and not shared):
        return line
    values, weight = values[known], weight[known]
    mean = np.average(values, weights=weight)
    line |= {"mean": mean, "sd": np.sqrt(np.average((values - mean) ** 2, weights=weight))}
    if not is_number:
        return line | {"n": int(values.sum())}
    quartiles = [0.25, 0.5, 0.75]
    if np.ptp(weight):
        found = np.quantile(values, quartiles, weights=weight, method="inverted_cdf")
    else:
        found = np.quantile(values, quartiles)
    return line | dict(zip(["q25", "median", "q75"], blurred(found, shared), strict=True))


def _standardised_difference(own: dict[str, Any], first: dict[str, Any]) -> float:
    if "mean" not in own or "mean" not in first:
        return np.nan
    spread = np.sqrt((own["sd"] ** 2 + first["sd"] ** 2) / 2)
    return (own["mean"] - first["mean"]) / spread if spread > 1e-12 else np.nan
