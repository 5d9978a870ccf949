"""Figures of the data, drawn from summaries and never from single rows."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rarestack.core.arrays import Tables
from rarestack.report.numbers import rounded
from rarestack.report.style import (
    BLUE,
    GREY,
    LOW_TO_HIGH,
    ORANGE,
    TOP,
    WIDTH,
    Figures,
    Look,
    panel,
    panels,
    ranked,
    shortened,
)  # fmt: skip

MOST_CORRELATIONS = 40
CLASSES = {0: ("No event", BLUE), 1: ("Event", ORANGE)}


def data_figures(tables: Tables, look: Look, outcome: str) -> Figures:
    linked, outcome = tables["associations"], look.name(outcome)
    if len(correlated := linked.dropna(subset="pearson")):
        yield "correlation", _heat_map(correlated, f"Correlation with {outcome}", look)
    measures = {
        "relative_information": "Mutual information",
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


def _heat_map(table: pd.DataFrame, title: str, look: Look) -> Figure:
    """A panel for the numbers, and one for the categories of two levels, such as sex."""
    table = table.loc[table["spearman"].abs().nlargest(MOST_CORRELATIONS).index]
    parts = [
        own
        for _, own in table.sort_values("spearman", ascending=False).groupby(table["level"].notna())
    ]
    figure = Figure((WIDTH, 1.3 + 0.2 * len(table)), layout="constrained")
    figure.suptitle(textwrap.fill(title, 56))
    grid = figure.subplots(
        len(parts), sharex=True, squeeze=False, height_ratios=list(map(len, parts))
    )
    most = table[["pearson", "spearman"]].abs().max(axis=None)
    for (axes,), part in zip(grid, parts, strict=True):
        values = part[["pearson", "spearman"]].to_numpy()
        rows = np.arange(len(part))
        edges = [-0.5, 0.5, 1.5], np.arange(len(part) + 1) - 0.5
        axes.pcolormesh(*edges, values, cmap=LOW_TO_HIGH, vmin=-1.3 * most, vmax=1.3 * most)
        for (row, column), value in np.ndenumerate(values):
            axes.text(column, row, rounded(value, ".2f"), ha="center", va="center", fontsize=8)
        levels = ["" if pd.isna(own) else f": {shortened(own, 12)}" for own in part["level"]]
        names = [
            name + level for name, level in zip(look.ticks(part["column"]), levels, strict=True)
        ]
        axes.set_yticks(rows, names, fontsize=8)
        axes.set_xticks([0, 1], ["Pearson", "Spearman"])
        axes.set(ylim=(len(part) - 0.5, -0.5), frame_on=False)
        axes.tick_params(length=0)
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
    figure, grid = panels("Box plots by class", len(columns), 3, (2.9, 2.1))
    for axes, (name, own) in zip(grid, columns, strict=True):
        for label, values in own.groupby("event")["value"]:
            title, colour = CLASSES[label]
            style: dict[str, Any] = {
                "boxprops": {"facecolor": colour, "alpha": 0.6},
                "medianprops": {"color": "k"},
                "flierprops": {"markersize": 3},
            }
            axes.boxplot(
                values,
                positions=[label],
                tick_labels=[title],
                widths=0.5,
                patch_artist=True,
                **style,
            )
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
