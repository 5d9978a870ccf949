"""The simple model's curves."""

import textwrap

import numpy as np
from matplotlib.ticker import NullFormatter

from rarestack.core.arrays import Tables
from rarestack.report.style import BLUE, GREY, Figures, Look, panels


def odds_figures(tables: Tables, look: Look) -> Figures:
    if "odds_curves" not in tables:
        return
    table = tables["odds_curves"]
    curves = table.groupby("column", sort=False)
    figure, grid = panels("The simple model’s curves", len(curves), 3, (2.4, 1.9))
    low, high = max(table["low"].min(), 0.02), min(table["high"].max(), 50)
    powers = np.arange(np.ceil(np.log2(low)), np.log2(high))
    ticks = 2 ** powers[powers % (2 if len(powers) > 6 else 1) == 0]
    ticks = ticks if len(ticks) > 1 else np.round([low**0.8, 1, high**0.8], 2)
    for axes, (name, curve) in zip(grid, curves, strict=True):
        axes.fill_between(curve["value"], curve["low"], curve["high"], alpha=0.2, linewidth=0)
        axes.plot(curve["value"], curve["odds_ratio"], color=BLUE)
        axes.axhline(1, linestyle=":", color=GREY)
        axes.set(yscale="log", ylim=(low, high))
        axes.set_yticks(ticks, [f"{tick:.3g}" for tick in ticks])
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.tick_params(which="minor", left=False)
        axes.tick_params(labelsize=9)
        axes.set_xlabel(textwrap.fill(look.ticks([str(name)], 56)[0], 24), fontsize=9)
    figure.supylabel("Odds ratio", fontsize=10)
    yield "odds_curves", figure
