"""shap's own plots, sized for the report. None is given a row's raw values."""

import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import shap
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.special import expit

from rarestack.diagnostics.describe import LEAST_LEVEL_ROWS, common_levels
from rarestack.explanation.to_shap import shap_explanation
from rarestack.report.style import LOW_TO_HIGH, TOP, WIDTH, Look, panels

LOG_ODDS = "Effect on the log-odds"
WATERFALL_STEPS = 9
DEPENDENCE_BANDS = 20
DEPENDENCE_LEVELS = 6


def beeswarm(
    title: str, unit: str, values: pd.DataFrame, inputs: pd.DataFrame, look: Look
) -> Figure:
    # Ranks colour the dots; a category has no order, and is grey like a gap.
    ranks = inputs.select_dtypes("number").rank().reindex(columns=values.columns)
    explanation = shap.Explanation(
        values.to_numpy(), data=ranks.to_numpy(), feature_names=look.ticks(values)
    )
    with _sheet(title, _height(values.shape[1]), unit) as figure, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")  # a category has no colours to scale
        shap.plots.beeswarm(
            explanation,
            TOP,
            s=6,
            plot_size=None,
            show=False,
            color_bar_label="Value",
            group_remaining_features=False,
        )
    return figure


def bar(title: str, unit: str, values: pd.DataFrame, look: Look) -> Figure:
    top = values[values.abs().mean().nlargest(TOP).index]
    explanation = shap.Explanation(top.to_numpy(), feature_names=look.ticks(top))
    with _sheet(title, _height(values.shape[1]), f"{unit}, mean size") as figure:
        shap.plots.bar(explanation, TOP, ax=figure.gca(), show=False)
        plt.setp(figure.gca().texts, visible=False)  # they round a small effect to +0
    return figure


def waterfall(title: str, effects: pd.Series, base: float, look: Look) -> Figure:
    explanation = shap.Explanation(
        effects.to_numpy(), base, feature_names=look.ticks(effects.index)
    )
    change = f"from {expit(base):.1%} to {expit(base + effects.sum()):.1%}"
    with _sheet(f"{title}: {change}", 2.2 + 0.28 * min(len(effects), WATERFALL_STEPS)) as figure:
        shap.plots.waterfall(explanation, WATERFALL_STEPS, show=False)
        plt.setp(figure.axes[0].texts, color="black")  # a white label may outgrow its bar
        # shap marks both ends in TeX, which is off so that a $ in a user's name stays a dollar.
        start, end = figure.axes[1:]
        start.set_xticks([base], [f"\nBaseline log-odds {base:.2f}"])
        end.set_xticks([base + effects.sum()], [f"Log-odds {base + effects.sum():.2f}"])
    return figure


def force(effects: pd.Series, base: float, look: Look) -> Figure:
    plt.switch_backend("agg")
    figure = shap.plots.force(
        base, effects.to_numpy(), feature_names=look.ticks(effects.index), out_names="Log-odds",
        matplotlib=True, show=False, contribution_threshold=0, text_rotation=30,
    )  # fmt: skip
    for text in figure.axes[0].texts:  # its key, in TeX, would overprint the title
        text.set_visible(not text.get_text().startswith(("$", "higher", "lower")))
    _restyle(figure, f"Forces on one high-risk row ({expit(base + effects.sum()):.1%})", 2.9)
    return figure


def decision(values: pd.DataFrame, base: float, look: Look) -> Figure:
    ends, names = base + values.sum(axis=1), look.ticks(values)
    limits = min(ends.min(), base) - 0.5, max(ends.max(), base) + 0.5
    with _sheet("Paths from the baseline to each score", 4, "Log-odds") as figure:
        shap.plots.decision(base, values.to_numpy(), feature_names=names, xlim=limits, show=False)
    return figure


def dependence(title: str, values: pd.DataFrame, inputs: pd.DataFrame, look: Look) -> Figure:
    plt.switch_backend("agg")
    across = 2 if values.shape[1] == 4 else 3
    figure, grid = panels(title, values.shape[1], across, (2.9, 2.3), plt.figure)  # as shap needs
    for axes, name in zip(grid, values, strict=True):
        shown = _coarse(inputs[name], look).dropna().to_frame(name)
        if len(shown):
            explanation = shap_explanation(values.loc[shown.index, [name]], 0, shown)[:, 0]
            np.random.seed(0)  # shap jitters with the global generator
            shap.plots.scatter(explanation, hist=False, dot_size=5, alpha=0.4, ax=axes, show=False)
        axes.set(xlabel=look.ticks([name])[0], ylabel="")
        if inputs[name].dtype.kind != "f":
            plt.setp(axes.get_xticklabels(), rotation=30, ha="right")
    plt.close(figure)
    _shrink_text(figure)
    figure.suptitle(title)
    figure.supylabel(LOG_ODDS, fontsize=10)
    return figure


def interaction(title: str, values: pd.DataFrame, scores: pd.DataFrame, look: Look) -> Figure:
    """Each member's effect by its own score, coloured by that of the others.

    shap's own colour bar would go on pyplot's current figure.
    """
    figure, grid = panels(title, values.shape[1], 2 if values.shape[1] == 4 else 3, (3.3, 2.3))
    for axes, name in zip(grid, values, strict=True):
        others = scores.drop(columns=name)
        colour = others.mean(axis=1).fillna(0)
        dots = axes.scatter(
            scores[name], values[name], 5, colour, cmap=LOW_TO_HIGH, rasterized=True
        )
        label = look.name(others.columns[0]) if others.shape[1] == 1 else "Others’ mean"
        figure.colorbar(dots, label=label)
        axes.set_xlabel(look.name(name))
    figure.supylabel(LOG_ODDS, fontsize=10)
    return figure


def _coarse(column: pd.Series, look: Look) -> pd.Series:
    """A number becomes the median of its band, and a rare level a gap: neither is one person's."""
    if column.dtype.kind != "f":
        levels = common_levels(column).index[:DEPENDENCE_LEVELS]
        return column.map(dict(zip(levels, look.ticks(levels, 14), strict=True))).astype("str")
    count = int(np.clip(column.count() // (2 * LEAST_LEVEL_ROWS), 1, DEPENDENCE_BANDS))
    bands = column.groupby(
        column if column.nunique() <= count else np.ceil(column.rank(pct=True) * count)
    )
    return bands.transform("median").where(bands.transform("size") >= LEAST_LEVEL_ROWS)


def _height(rows: int) -> float:
    return 1.6 + 0.25 * min(rows, TOP)


@contextmanager
def _sheet(title: str, height: float, x: str | None = None) -> Iterator[Figure]:
    """shap draws on pyplot's current figure."""
    plt.switch_backend("agg")
    np.random.seed(0)  # shap jitters with the global generator
    figure = plt.figure(layout="constrained")
    yield figure
    if x:
        figure.axes[0].set_xlabel(x)
    _restyle(figure, title, height)


def _restyle(figure: Figure, title: str, height: float) -> None:
    plt.close(figure)
    _shrink_text(figure)
    figure.set(size_inches=(WIDTH, height), layout_engine="constrained")
    figure.suptitle(textwrap.fill(title, 56))


def _shrink_text(figure: Figure) -> None:
    for axes in figure.axes:
        axes.tick_params(labelsize=9)
    for text in figure.findobj(Text):
        text.set_fontsize(9)
