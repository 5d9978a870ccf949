"""Figures of the data, drawn from summaries and never from single rows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rarestack.report.style import (
    BLUE,
    GREY,
    LOW_TO_HIGH,
    ORANGE,
    TOP,
    Figures,
    Look,
    Tables,
    panel,
    panels,
    ranked,
)  # fmt: skip

CLASSES = {0: ("No event", BLUE), 1: ("Event", ORANGE)}


def data_figures(tables: Tables, look: Look, outcome: str) -> Figures:
    linked, outcome = tables["associations"], look.name(outcome)
    numeric = linked.dropna(subset="pearson")
    if len(numeric):
        strongest = numeric.loc[numeric["spearman"].abs().nlargest(TOP).index]
        measures = {"pearson": "Pearson", "spearman": "Spearman"}
        yield "correlation", _bars(strongest, measures, f"Correlation with {outcome}", look)
    measures = {
        "mutual_information": "Mutual information",
        "distance_correlation": "Distance correlation",
    }
    yield "dependence", _bars(linked.head(TOP), measures, f"Any dependence with {outcome}", look)
    if "distributions" in tables:
        yield "distributions", _distributions(tables["distributions"], look)
        yield "box_plots", _box_plots(tables["distributions"], look)
    if "correlation_matrix" in tables:
        yield "correlation_matrix", _matrix(tables["correlation_matrix"], look)
    if "selection_curve" in tables:
        figure, axes = panel(
            "F1 against the number of inputs kept", "k, by ANOVA F", "Out-of-fold F1"
        )
        axes.plot(tables["selection_curve"]["k"], tables["selection_curve"]["f1"], "o-")
        axes.locator_params("x", integer=True)
        axes.set_ylim(0, 1.3 * tables["selection_curve"]["f1"].max())
        yield "selection_curve", figure


def drift_figure(drift: pd.DataFrame, large: float, look: Look) -> Figure:
    top = drift.head(TOP)
    figure, axes = ranked(
        "Drift from the training rows", "Stability index; dotted: large", look.ticks(top["column"])
    )
    axes.barh(
        range(len(top)), top["psi"], color=[ORANGE if psi > large else BLUE for psi in top["psi"]]
    )
    axes.axvline(large, linestyle=":", color=GREY)
    return figure


def _bars(table: pd.DataFrame, measures: dict[str, str], title: str, look: Look) -> Figure:
    figure, axes = ranked(title, "", look.ticks(table["column"]))
    for shift, (measure, label) in zip((-0.2, 0.2), measures.items(), strict=True):
        axes.barh(np.arange(len(table)) + shift, table[measure].fillna(0), 0.4, label=label)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    return figure


def _distributions(percentiles: pd.DataFrame, look: Look) -> Figure:
    columns = percentiles.groupby("column", sort=False)
    figure, grid = panels(
        "Distributions by class, 1st to 99th percentile", len(columns), 3, (2.9, 2.1)
    )
    for axes, (name, own) in zip(grid, columns, strict=True):
        edges = np.histogram_bin_edges(own["value"], 14)
        for label, values in own.groupby("event")["value"]:
            title, colour = CLASSES[label]
            shares = np.histogram(values, edges)[0]
            axes.stairs(shares, edges, fill=True, alpha=0.5, color=colour, label=title)
        axes.set(xlabel=look.ticks([name])[0], ylabel="% of class")
    grid[0].legend()
    return figure


def _box_plots(percentiles: pd.DataFrame, look: Look) -> Figure:
    columns = percentiles.groupby("column", sort=False)
    figure, grid = panels("Box plots by class; whiskers at 5% and 95%", len(columns), 3, (2.9, 2.1))
    marks = {"whislo": 5, "q1": 25, "med": 50, "q3": 75, "whishi": 95}
    for axes, (name, own) in zip(grid, columns, strict=True):
        for label, values in own.set_index("percent").groupby("event")["value"]:
            title, colour = CLASSES[label]
            box = {key: values[percent] for key, percent in marks.items()} | {"label": title}
            style: dict[str, Any] = {
                "boxprops": {"facecolor": colour, "alpha": 0.6},
                "medianprops": {"color": "k"},
            }
            axes.bxp([box], [label], widths=0.5, showfliers=False, patch_artist=True, **style)
        axes.set_title(look.ticks([name])[0])
    return figure


def _matrix(table: pd.DataFrame, look: Look) -> Figure:
    labels = look.ticks(map(look.say, table["input"]))
    figure, (axes,) = panels("Correlations among the leading inputs", 1, 1, (8, 6.6))
    cells = axes.pcolormesh(table.iloc[:, 1:].to_numpy(float), cmap=LOW_TO_HIGH, vmin=-1, vmax=1)
    centres = np.arange(len(labels)) + 0.5
    axes.set_xticks(centres, labels, rotation=50, ha="right", rotation_mode="anchor", fontsize=9)
    axes.set_yticks(centres, labels, fontsize=9)
    axes.invert_yaxis()
    figure.colorbar(cells, label="Pearson r", shrink=0.6)
    return figure
