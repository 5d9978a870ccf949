"""Forest plots of each site, and of each subgroup."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rarestack.report.names import METRICS, model_name
from rarestack.report.style import (
    BLUE,
    COLOURS,
    GREY,
    Look,
    label_rows,
    panels,
    shortened,
)


def subgroups_figure(table: pd.DataFrame, overall: pd.Series, look: Look) -> Figure:
    labels, places = list[str](), list[int]()
    for column, lines in table.groupby("column", sort=False):
        labels += look.ticks([str(column)], 28)
        places += range(len(labels), len(labels) + len(lines))
        labels += [shortened(level, 28) for level in lines["level"]]
    figure, grid = panels("Results by subgroup", 2, 2, (3.6, 0.6 + 0.21 * len(labels)))
    marks = {"roc_auc": overall["roc_auc"], "observed_expected": 1}
    for axes, (metric, mark) in zip(grid, marks.items(), strict=True):
        axes.hlines(places, table[f"{metric}_low"], table[f"{metric}_high"], BLUE)
        axes.plot(table[metric], places, "o", color=BLUE, markersize=4)
        axes.axvline(mark, linestyle=":", color=GREY)
        label_rows(axes, labels if axes is grid[0] else [""] * len(labels))
        axes.tick_params("y", length=0, labelsize=9)
        axes.set_xlabel(METRICS[metric])
    for place, label in enumerate(grid[0].get_yticklabels()):
        label.set_fontweight("normal" if place in places else "bold")
    grid[1].set_xlim(right=min(grid[1].get_xlim()[1], 4))
    return figure


def sites_figure(sites: pd.DataFrame, pooled: pd.DataFrame, look: Look) -> Figure:
    counts, models = sites.drop_duplicates("site"), list(sites["model"].unique())
    names = look.ticks(counts["site"], 18)
    labels = [
        *(f"{name} ({events:,})" for name, events in zip(names, counts["events"], strict=True)),
        "Pooled",
    ]
    figure, grid = panels(
        "Each site, with its events in brackets",
        2,
        2,
        (3.6, 0.9 + (0.2 + 0.1 * len(models)) * len(labels)),
    )
    for axes, (metric, ideal) in zip(
        grid, {"roc_auc": 0.5, "observed_expected": 1}.items(), strict=True
    ):
        for place, model in enumerate(models):
            own = sites.loc[sites["model"] == model, [metric, f"{metric}_low", f"{metric}_high"]]
            overall = pooled.loc[
                (pooled["model"] == model) & (pooled["metric"] == metric), ["value", "low", "high"]
            ]
            value, low, high = np.vstack([own, overall]).T
            y, colour = (
                np.arange(len(labels)) + 0.6 * (place + 0.5) / len(models) - 0.3,
                COLOURS[place % len(COLOURS)],
            )
            axes.hlines(y, low, high, colour)
            axes.plot(
                value, y, "osD^v<"[place % 6], color=colour, markersize=5, label=model_name(model)
            )
        axes.axvline(ideal, linestyle=":", color=GREY)
        axes.axhline(len(labels) - 1.5, color=GREY, linewidth=0.5)
        label_rows(axes, labels if axes is grid[0] else [""] * len(labels))
        axes.set_xlabel(METRICS[metric])
    grid[1].set_xlim(0, min(grid[1].get_xlim()[1], 4))
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center")
    return figure
