"""Figures of the predicted risks, and of how well they match what happened."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from rarestack.core.arrays import Tables
from rarestack.report.style import BLUE, GREY, ORANGE, WIDTH, as_percent, panel


def calibration_figure(tables: Tables, rows: str) -> Figure:
    figure = Figure((WIDTH, 4.9), layout="constrained")
    figure.suptitle(f"Calibration, {rows}")
    axes, below = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    bands, histogram = tables["calibration"], tables["risk_histogram"]
    right = max(histogram["to"].max(), bands["predicted"].max())
    axes.plot([0, right], [0, right], ":", color=GREY, label="Perfect")
    if (curve := tables.get("calibration_curve")) is not None:
        axes.fill_between(curve["predicted"], curve["low"], curve["high"], alpha=0.2, linewidth=0)
        axes.plot(curve["predicted"], curve["observed"], color=BLUE, label="Smooth curve")
    axes.plot(bands["predicted"], bands["observed"], "ko", markersize=3, label="Bands of risk")
    top = min(max(axes.get_ylim()[1], right), 2 * max(right, bands["observed"].max()), 1)
    axes.set(ylabel="Observed event rate", xlim=(0, 1.02 * right), ylim=(0, top))
    axes.legend(loc="upper left")
    # Each outcome fills its own half, or the events could not be seen.
    shares = histogram[["share_of_events", "share_of_non_events"]]
    _histograms(below, histogram.assign(**(shares / shares.max() * [1, -1])))
    below.set_yticks([0.5, -0.5], ["Event", "No event"], fontsize=9)
    below.tick_params("y", length=0)
    below.set_xlabel("Predicted risk")
    as_percent(below.xaxis, axes.yaxis)
    return figure


def risks_figure(histogram: pd.DataFrame, threshold: float, rows: str) -> Figure:
    figure, axes = panel(
        f"Risks by outcome, {rows}", "Predicted risk (log scale)", "Share of group"
    )
    _histograms(axes, histogram)
    axes.axvline(
        threshold, ymax=0.85, linestyle="--", color="black", linewidth=1, label="Threshold"
    )
    axes.set_xscale("log")
    is_narrow = histogram["to"].max() < 100 * histogram["from"].min()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    as_percent(axes.xaxis, axes.yaxis)
    axes.set_ylim(0, 1.25 * axes.get_ylim()[1])
    axes.legend(loc="upper left", ncols=3)
    return figure


def _histograms(axes: Axes, histogram: pd.DataFrame) -> None:
    edges = np.append(histogram["from"], histogram["to"].iloc[-1])
    for name, label, colour in [("non_events", "No event", BLUE), ("events", "Event", ORANGE)]:
        shares = histogram[f"share_of_{name}"]
        axes.stairs(shares, edges, fill=True, alpha=0.55, color=colour, label=label)
