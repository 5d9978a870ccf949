"""Figures of attributions. None shows a row's raw values."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rarestack.core.arrays import Tables
from rarestack.explanation.summary import importance
from rarestack.report import shap_plots
from rarestack.report.names import model_name
from rarestack.report.shap_plots import LOG_ODDS
from rarestack.report.style import COLOURS, GREY, TOP, Figures, Look, panel, ranked

DEPENDENCE_COLUMNS = 6
DECISION_PATHS = 80


def explanation_figures(explained: Tables, clustered: Tables, look: Look, outcome: str) -> Figures:
    base, inputs = explained["sample"]["base"].iloc[0], explained["inputs"]
    subjects = {"stack": "the stack", "measurement": "the regressor"}
    views = [
        ("stack", "shap", LOG_ODDS),
        ("measurement", "measurement", f"Effect on {look.ticks([outcome], 18)[0]}"),
    ]
    for view, prefix, unit in views:
        if view in explained:
            values, subject = explained[view], subjects[view]
            title = f"How each input moves {subject}"
            yield f"{prefix}_beeswarm", shap_plots.beeswarm(title, unit, values, inputs, look)
            yield (
                f"{prefix}_bar",
                shap_plots.bar(f"What matters most to {subject}", unit, values, look),
            )
    yield from _stack_figures(explained["stack"], base, inputs, look)
    yield from _meta_figures(explained["members"], base, explained["member_scores"], look)
    if "attention" in explained:
        yield "attention", _attention_figure(explained["attention"], look)
    for name in [key.removesuffix("_points") for key in clustered if key.endswith("_points")]:
        view, projection = name.split("_")
        points, summary = clustered[f"{name}_points"], clustered.get(f"{name}_summary")
        yield name, _cluster_figure(points, summary, subjects[view], projection)


def _stack_figures(values: pd.DataFrame, base: float, inputs: pd.DataFrame, look: Look) -> Figures:
    leading = values[importance(values)["column"].head(DEPENDENCE_COLUMNS)]
    title = "How the leading predictors act"
    yield "shap_dependence", shap_plots.dependence(title, leading, inputs, look)
    by_risk = values.sum(axis=1).sort_values(kind="stable").index
    for name, place in (("high", -1), ("typical", len(by_risk) // 2)):
        effects = values.loc[by_risk[place]]
        yield f"waterfall_{name}", shap_plots.waterfall(f"One {name}-risk row", effects, base, look)


def _meta_figures(values: pd.DataFrame, base: float, scores: pd.DataFrame, look: Look) -> Figures:
    """The meta-learner's Shapley values over its members, whose own log-odds are `scores`."""
    look = Look({name: model_name(name) for name in values}, look.is_simulated)
    title = "How each input moves the meta-learner"
    yield "meta_summary", shap_plots.beeswarm(title, LOG_ODDS, values, scores, look)
    title = "Each member's effect, by its own score"
    yield "meta_dependence", shap_plots.interaction(title, values, scores, look)
    by_risk = values.sum(axis=1).sort_values(kind="stable").index
    yield "meta_force", shap_plots.force(values.loc[by_risk[-1]], base, look)
    spread = by_risk[np.linspace(0, len(by_risk) - 1, DECISION_PATHS).astype(int)]
    yield "meta_decision", shap_plots.decision(values.loc[spread.unique()], base, look)


def _attention_figure(weights: pd.DataFrame, look: Look) -> Figure:
    top = weights.head(TOP)
    figure, axes = ranked(
        "Where the attention network looks", "Mean weight", look.ticks(top["column"])
    )
    axes.barh(range(len(top)), top["weight"])
    return figure


def _cluster_figure(
    points: pd.DataFrame, summary: pd.DataFrame | None, subject: str, projection: str
) -> Figure:
    axis = projection.upper()
    found = "No clear" if summary is None else "Exploratory"
    figure, axes = panel(f"{found} clusters of {subject}: {axis}", f"{axis} 1", f"{axis} 2", 4.4)
    if summary is None:
        axes.scatter(points["x"], points["y"], 10, GREY, alpha=0.6, linewidths=0, rasterized=True)
        return figure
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
