"""Results for parts of the held-out rows: each site, and each level of a subgroup."""

from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here
from rarestack.evaluation.bootstrap import affordable
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.ratios import ENDS, difference

MOST_LEVELS = 24
LEAST_ROWS = 20
LEAST_EVENTS = 5
METRICS = [
    "roc_auc", "pr_auc", "precision", "recall", "specificity", "observed_expected",
    "calibration_slope",
]  # fmt: skip
CONTRASTED = ["roc_auc", "recall", "specificity"]
_SUFFIXES = ["", "_low", "_high"]


def site_table(evidence: Evidence, site: Array, resamples: int, seed: int) -> pd.DataFrame:
    """Each site alone. The question is then about that site, so its people are resampled."""
    folds = 0 if evidence.kind == "sites" else evidence.folds

    def lines_of(name: str) -> list[dict[str, Any]]:
        own = replace(evidence.take(np.flatnonzero(site == name)), group=None, folds=folds)
        return [{"site": name} | line for line in _lines(own, resamples, seed)]

    return pd.DataFrame(chain(*run_here(lines_of, [(name,) for name in np.unique(site)])))


def subgroup_table(
    evidence: Evidence, subgroups: pd.DataFrame, resamples: int, seed: int
) -> pd.DataFrame:
    """Of one model. A `_gap` is a level's figure less that of the level with most events."""
    resamples, table = affordable(resamples, len(evidence.first.event)), []

    def line_of(name: str, level: str, rows: Array) -> dict[str, Any]:
        return {"column": name, "level": level} | _lines(evidence.take(rows), resamples, seed)[0]

    levels = [(name, *own) for name in subgroups for own in _rows_by_level(subgroups[name]).items()]
    for _, of_column in groupby(run_here(line_of, levels), itemgetter("column")):
        lines = list(of_column)
        reference = max(lines, key=itemgetter("events"))
        table += [line | _gaps(line, reference) for line in lines]
    return pd.DataFrame(table).drop(columns="model", errors="ignore")


def _rows_by_level(column: pd.Series) -> dict[str, Array]:
    """Rare levels are pooled: they support no estimate, and could name a person."""
    sizes = column.value_counts(sort=False)
    common = sizes[sizes >= LEAST_ROWS].nlargest(MOST_LEVELS).index.drop("(other)", "ignore")
    masks = {str(level): column == level for level in sizes.index if level in common}
    masks |= {"(other)": column.notna() & ~column.isin(common), "(missing)": column.isna()}
    return {level: np.flatnonzero(mask) for level, mask in masks.items() if mask.any()}


def _lines(evidence: Evidence, resamples: int, seed: int) -> list[dict[str, Any]]:
    """One for each model; only counts, where events are too few."""
    rows, events = len(evidence.first.event), int(evidence.first.event.sum())
    lines = {name: {"model": name, "rows": rows, "events": events} for name in evidence.models}
    if min(events, rows - events) >= LEAST_EVENTS:
        found = estimate(evidence, resamples, seed).intervals.set_index(["model", "metric"])
        for name, line in lines.items():
            for metric, *ends in found.loc[name].loc[METRICS, ENDS].itertuples():
                line |= _named(metric, np.array(ends))
    return list(lines.values())


def _gaps(line: dict[str, Any], reference: dict[str, Any]) -> dict[str, Any]:
    gaps: dict[str, Any] = {"is_reference": line is reference}
    for metric in CONTRASTED:
        if line is not reference and metric in line and metric in reference:
            pair = [np.array([own[metric + end] for end in _SUFFIXES]) for own in (line, reference)]
            gaps |= _named(f"{metric}_gap", difference(*pair))
    return gaps


def _named(metric: str, ends: Array) -> dict[str, float]:
    return {metric + suffix: value for suffix, value in zip(_SUFFIXES, ends, strict=True)}
