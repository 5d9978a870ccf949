"""Figures of attributions. None shows a row's raw values."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rarestack.core.logistic import sigmoid
from rarestack.core.stored import Array
from rarestack.diagnostics.describe import LEAST_LEVEL_ROWS, common_levels
from rarestack.explanation.attribution import importance
from rarestack.report.style import (
    BLUE,
    COLOURS,
    GREY,
    LOW_TO_HIGH,
    ORANGE,
    TOP,
    Figures,
    Look,
    Tables,
    label_rows,
    model_name,
    panel,
    panels,
    ranked,
)  # fmt: skip

LOG_ODDS = "Effect on the log-odds"
WATERFALL_STEPS = 8
DECISION_PATHS = 80


def explanation_figures(explained: Tables, clustered: Tables, look: Look, outcome: str) -> Figures:
    base, inputs, outcome = (
        explained["sample"]["base"].iloc[0],
        explained["inputs"],
        look.name(outcome),
    )
    yield from _stack_figures(explained["stack"], base, inputs, look)
    yield from _meta_figures(explained["members"], base, explained["member_scores"], look)
    if "attention" in explained:
        yield "attention", _attention_figure(explained["attention"], look)
    if "measurement" in explained:
        unit = f"Effect on {outcome}"
        yield from _shap_figures(
            "measurement", "the regressor", unit, explained["measurement"], inputs, look
        )
    for name in [key.removesuffix("_points") for key in clustered if key.endswith("_points")]:
        view, projection = name.split("_")
        subject = "the stack" if view == "stack" else "the regressor"
        yield (
            name,
            _cluster_figure(
                clustered[f"{name}_points"], clustered[f"{name}_summary"], subject, projection
            ),
        )


def _shap_figures(
    prefix: str, subject: str, unit: str, values: pd.DataFrame, inputs: pd.DataFrame, look: Look
) -> Figures:
    top = importance(values).head(TOP)
    yield f"{prefix}_beeswarm", _beeswarm(subject, unit, values[top["column"]], inputs, look)
    figure, axes = ranked(
        f"What matters most to {subject}", f"{unit}, mean size", look.ticks(top["column"])
    )
    axes.barh(range(len(top)), top["mean_abs_shap"])
    yield f"{prefix}_bar", figure


def _stack_figures(values: pd.DataFrame, base: float, inputs: pd.DataFrame, look: Look) -> Figures:
    yield from _shap_figures("shap", "the stack", LOG_ODDS, values, inputs, look)
    leading = values[importance(values)["column"].head(6)]
    yield "shap_dependence", _dependence("How the leading predictors act", leading, inputs, look)
    by_risk = values.sum(axis=1).sort_values(kind="stable").index
    for name, place in (("high", -1), ("typical", len(by_risk) // 2)):
        yield (
            f"waterfall_{name}",
            _waterfall(f"One {name}-risk row", values.loc[by_risk[place]], base, look),
        )


def _meta_figures(values: pd.DataFrame, base: float, risks: pd.DataFrame, look: Look) -> Figures:
    """The meta-learner's Shapley values over its members, whose own scores are `risks`."""
    look = Look({name: model_name(name) for name in values}, look.is_simulated)
    yield "meta_summary", _beeswarm("the meta-learner", LOG_ODDS, values, risks, look)
    yield (
        "meta_dependence",
        _dependence("Each member's effect, by its own score", values, risks, look),
    )
    by_risk = values.sum(axis=1).sort_values(kind="stable").index
    yield "meta_force", _force(values.loc[by_risk[-1]], base, look)
    spread = by_risk[np.linspace(0, len(by_risk) - 1, DECISION_PATHS).astype(int)]
    yield "meta_decision", _decision(values.loc[spread.unique()], base, look)


def _attention_figure(weights: pd.DataFrame, look: Look) -> Figure:
    top = weights.head(TOP)
    figure, axes = ranked(
        "Where the attention network looks", "Mean weight", look.ticks(top["column"])
    )
    axes.barh(range(len(top)), top["weight"])
    return figure


def _cluster_figure(
    points: pd.DataFrame, summary: pd.DataFrame, subject: str, projection: str
) -> Figure:
    axis = projection.upper()
    figure, axes = panel(
        f"Exploratory clusters of {subject}: {axis}", f"{axis} 1", f"{axis} 2", 4.4
    )
    for place, (_, cluster) in enumerate(summary.iterrows()):
        own = points[points["cluster"] == cluster["cluster"]]
        label = "{cluster:.0f}: {rows:,.0f} rows, {event_rate:.1%} events".format(**cluster)
        style: dict[str, Any] = {
            "color": COLOURS[place % 6],
            "marker": "o^sDvP"[place % 6],
            "linewidths": 0,
        }
        axes.scatter(own["x"], own["y"], 10, label=label, alpha=0.7, rasterized=True, **style)
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.45, -0.16),
        ncols=2,
        markerscale=2,
        columnspacing=0.6,
        handletextpad=0,
    )
    return figure


def _beeswarm(
    subject: str, unit: str, values: pd.DataFrame, inputs: pd.DataFrame, look: Look
) -> Figure:
    figure, axes = ranked(f"How each input moves {subject}", unit, look.ticks(values))
    x = values.to_numpy().T.ravel()
    y = np.concatenate([row + _swarm(values[name].to_numpy()) for row, name in enumerate(values)])
    shade = np.concatenate([_shade(inputs[name]) for name in values])
    style: dict[str, Any] = {"s": 6, "linewidths": 0, "rasterized": True}
    axes.scatter(x[np.isnan(shade)], y[np.isnan(shade)], color="#444444", **style)
    dots = axes.scatter(x, y, c=shade, cmap=LOW_TO_HIGH, vmin=0, vmax=1, **style)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    scale = figure.colorbar(dots, ticks=[0, 1], aspect=40)
    scale.set_ticklabels(["Low", "High"])
    scale.set_label(
        "Value (black: missing or a category)" if values.shape[1] > 8 else "Value",
        labelpad=-16,
        fontsize=9,
    )
    return figure


def _shade(column: pd.Series) -> Array:
    if column.dtype.kind != "f":
        return np.full(len(column), np.nan)
    ranks = column.rank()
    return ((ranks - ranks.min()) / max(ranks.max() - ranks.min(), 1)).to_numpy()


def _swarm(values: Array) -> Array:
    """Vertical offsets that fan out points with similar values."""
    slot = ((values - values.min()) / (np.ptp(values) or 1) * 80).astype(int)
    turn = pd.Series(slot).groupby(slot).cumcount().to_numpy()
    return np.where(turn % 2, 1, -1) * 0.4 * turn / max(turn.max(), 1)


def _dependence(title: str, values: pd.DataFrame, inputs: pd.DataFrame, look: Look) -> Figure:
    """Medians and 10-90% bands over groups of rows, so that no point is one person's value."""
    figure, grid = panels(title, values.shape[1], 2 if values.shape[1] == 4 else 3, (2.9, 2.3))
    for axes, name in zip(grid, values, strict=True):
        column, is_number = inputs[name], inputs[name].dtype.kind == "f"
        if is_number:
            count = int(np.clip(column.count() // (2 * LEAST_LEVEL_ROWS), 1, 20))
            band = column if column.nunique() <= count else np.ceil(column.rank(pct=True) * count)
            groups = values[name].groupby(column.groupby(band).transform("median"))
        else:
            groups = values[name].groupby(
                column.where(column.isin(common_levels(column).index[:6]))
            )
        low, middle, high = (groups.quantile(share) for share in (0.1, 0.5, 0.9))
        x = middle.index if is_number else np.arange(len(middle))
        axes.vlines(x, low, high, BLUE, alpha=0.4)
        axes.plot(x, middle, "o-" if is_number else "o", markersize=3.5)
        if not is_number:
            axes.set_xticks(x, look.ticks(middle.index, 14), rotation=30, ha="right", fontsize=9)
            axes.margins(x=0.2)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_xlabel(look.ticks([name])[0])
    figure.supylabel(LOG_ODDS, fontsize=10)
    return figure


def _waterfall(title: str, effects: pd.Series, base: float, look: Look) -> Figure:
    ordered = effects[effects.abs().sort_values(ascending=False, kind="stable").index]
    steps, rest = ordered.iloc[:WATERFALL_STEPS].to_numpy(), ordered.iloc[WATERFALL_STEPS:]
    labels = look.ticks(ordered.index[:WATERFALL_STEPS])
    if len(rest):
        steps, labels = np.append(steps, rest.sum()), [*labels, f"{len(rest)} others"]
    ends = base + steps.cumsum()
    change = f"from {float(sigmoid(base)):.1%} to {float(sigmoid(ends[-1])):.1%}"
    figure, axes = ranked(f"{title}: {change}", "Log-odds; dotted: the baseline", labels)
    bars = axes.barh(
        range(len(steps)), steps, left=ends - steps, color=np.where(steps > 0, ORANGE, BLUE)
    )
    axes.bar_label(bars, [f"{step:+.2f}" for step in steps], padding=3, fontsize=9)
    axes.axvline(base, linestyle=":", color=GREY)
    axes.use_sticky_edges = False
    axes.margins(x=0.25)
    return figure


def _force(effects: pd.Series, base: float, look: Look) -> Figure:
    """Members that raise the score push from the left; those that lower it, from the right."""
    total = base + effects.sum()
    figure, axes = panel(
        f"Forces on one high-risk row ({float(sigmoid(total)):.1%})", "Log-odds", height=2.9
    )
    for own in (
        effects[effects > 0].sort_values(ascending=False),
        effects[effects < 0].sort_values(),
    ):
        for (name, effect), start in zip(own.items(), total - own.cumsum(), strict=True):
            colour = COLOURS[effects.index.get_loc(name) % len(COLOURS)]
            axes.barh(0, effect, left=start, color=colour, label=f"{look.name(name)} {effect:+.2f}")
    axes.axvline(total, color="black", label="Result")
    axes.axvline(base, linestyle=":", color=GREY, label="Baseline")
    axes.use_sticky_edges = False
    axes.set(yticks=[], ylim=(-0.7, 0.7))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.45), ncols=3)
    return figure


def _decision(values: pd.DataFrame, base: float, look: Look) -> Figure:
    figure, axes = panel("Paths from the baseline to each score", "Log-odds")
    paths = base + np.column_stack([np.zeros(len(values)), values.cumsum(axis=1)])
    for path, shade in zip(paths, np.linspace(0, 1, len(paths)), strict=True):
        axes.plot(path, range(len(path)), color=LOW_TO_HIGH(shade), linewidth=0.8)
    label_rows(axes, ["Baseline", *(f"+ {name}" for name in look.ticks(values))])
    return figure
