"""The sections on how well the model does at each site, and in each subgroup."""

import pandas as pd

from rarestack.evaluation.subgroups import CONTRASTED, LEAST_EVENTS
from rarestack.report.document import (
    Exhibits,
    Grid,
    Section,
    cite,
    paragraph,
)
from rarestack.report.names import CLINICAL_METRICS, model_name
from rarestack.report.numbers import metric_cell
from rarestack.report.performance import INTERVALS, intervals_note, slope_note


def sites(exhibits: Exhibits) -> Section:
    if (table := exhibits.tables.get("sites")) is None:
        return Section("Sites", [])
    caption = (
        "Discrimination and calibration at each site, with 95% confidence intervals and the number "
        f"of events in brackets. A site with under {LEAST_EVENTS} events has no estimate."
    )
    figure = exhibits.figure("sites", caption, "main", is_wide=True)
    metrics = ["roc_auc", "observed_expected", "recall"]
    grid = Grid(["Site and model", "n", "Events", *map(CLINICAL_METRICS.__getitem__, metrics)])
    for site, lines in table.groupby("site", sort=False):
        grid.add(str(site), *_counts(lines.iloc[0]))
        for _, line in lines.iterrows():
            cells = [_cell(line, metric) for metric in metrics]
            grid.add(model_name(line["model"]), "", "", *cells, style="indented")
    shown = exhibits.table("sites", "Performance by site.", grid, "supplement", INTERVALS)
    stack = table[table["model"] == "stack"]
    return Section("Sites", [_spread(stack, "sites", cite(figure, shown)), figure, shown])


def subgroups(exhibits: Exhibits) -> Section:
    if (table := exhibits.tables.get("subgroups")) is None:
        return Section("Subgroups", [])
    metrics = ["roc_auc", "observed_expected", "calibration_slope"]
    grid = Grid(["Subgroup", "n", "Events", *map(CLINICAL_METRICS.__getitem__, metrics)])
    heads = [own for metric in CONTRASTED[1:] for own in (CLINICAL_METRICS[metric], "Difference")]
    gaps = Grid(["Subgroup", "Difference in ROC-AUC", *heads])
    for column, lines in table.groupby("column", sort=False):
        for own in (grid, gaps):
            own.add(exhibits.look.name(str(column)), style="heading")
        for _, line in lines.iterrows():
            cells = [_cell(line, metric) for metric in metrics]
            grid.add(line["level"], *_counts(line), *cells, style="indented")
            _, *cells = (own for metric in CONTRASTED for own in _with_gap(line, metric))
            gaps.add(line["level"], *cells, style="indented")
    note = (
        f"{intervals_note(exhibits)} A subgroup with under {LEAST_EVENTS} events has no estimate."
    )
    caption = "The stack’s performance by subgroup."
    shown = exhibits.table(
        "subgroups", caption, grid, "main", paragraph(note, slope_note(exhibits))
    )
    caption = "Discrimination and calibration by subgroup. Any bars are 95% confidence intervals. "
    caption += "Dotted lines mark the overall ROC-AUC, and as many events as were expected."
    figure = exhibits.figure("subgroups", caption, "main", is_wide=True)
    note += " Differences are from the level with most events, and allow for no multiplicity."
    contrasts = exhibits.table(
        "contrasts", "Contrasts between subgroups.", gaps, "supplement", note
    )
    text = paragraph(
        _spread(table, "subgroups", cite(shown, figure)), _contrasts(table, cite(contrasts))
    )
    return Section("Subgroups", [text, shown, figure, contrasts])


def _counts(line: pd.Series) -> list[str]:
    return [f"{line['rows']:,}", f"{line['events']:,}"]


def _cell(line: pd.Series, metric: str, part: str = "") -> str:
    return metric_cell(metric, line.reindex([metric + part + end for end in ("", "_low", "_high")]))


def _with_gap(line: pd.Series, metric: str) -> tuple[str, str]:
    return _cell(line, metric), "Reference" if line["is_reference"] else _cell(line, metric, "_gap")


def _spread(table: pd.DataFrame, parts: str, citation: str) -> str:
    if "roc_auc" not in table or table["roc_auc"].count() < 2:
        return f"Too few {parts} had enough events to be compared{citation}."
    roc, ratio = table["roc_auc"], table["observed_expected"]
    return (
        f"Across {roc.count()} {parts} with enough events, the stack’s ROC-AUC ranged from "
        f"{roc.min():.3f} to {roc.max():.3f}, and observed/expected from {ratio.min():.2f} to "
        f"{ratio.max():.2f}{citation}."
    )


def _contrasts(table: pd.DataFrame, citation: str) -> str:
    gaps = table.reindex(columns=["roc_auc_gap_low", "roc_auc_gap_high"]).dropna()
    if gaps.empty:
        return f"No contrast in ROC-AUC could be given an interval{citation}."
    clear = int((gaps.prod(axis=1) > 0).sum())
    if len(gaps) == 1:
        verb = "excluded" if clear else "included"
        return f"The interval of the contrast in ROC-AUC {verb} zero{citation}."
    return (
        f"Of {len(gaps)} contrasts in ROC-AUC, {clear or 'none'} had an interval that excluded "
        f"zero{citation}."
    )
