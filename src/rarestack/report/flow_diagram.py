"""The participant flow diagram."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from rarestack.core.arrays import Tables
from rarestack.report.headline import about_evidence, evidence_words, unit_of
from rarestack.report.style import Figures, Look, panel

LINE_INCHES = 0.17
_PARTITIONS = {"Train": "Training", "Validation": "Validation", "Test": "Test"}
_BOX = {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": "black", "linewidth": 0.8}
_ARROW = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}


def flow_diagram(tables: Tables, export: dict[str, Any], look: Look) -> Figures:
    """Heights are in lines of text, from the top down."""
    flow, about = tables["flow"].set_index("step"), about_evidence(tables)
    excluded = flow[flow.index.str.startswith("Excluded") & (flow["rows"] > 0)]["rows"]
    reasons = [
        textwrap.fill(
            f"{look.say(step.removeprefix('Excluded: '), in_prose=True)} (n\xa0=\xa0{rows:,})",
            34,
            initial_indent="• ",
            subsequent_indent="  ",
        )
        for step, rows in zip(excluded.index, excluded, strict=True)
    ]
    aside = "\n".join([f"Excluded (n = {excluded.sum():,})", *reasons])
    uses = _uses(flow, about, export)
    middle = 4 + (aside.count("\n") + 2) / 2
    analysed = 2 * middle - 2
    fork, bottom = analysed + 4.5, analysed + 8 + max(use.count("\n") for use in uses)
    figure, axes = panel(f"Flow of {unit_of(about)}", height=LINE_INCHES * bottom + 0.6)
    axes.set(xlim=(0, 1), ylim=(bottom + 0.5, -1))
    axes.set_axis_off()
    _arrow(axes, (0.3, 1), (0.3, analysed - 0.45))
    _box(
        axes, 0.3, 0, f"{unit_of(about).capitalize()} in the data\nn = {flow.loc['Read', 'rows']:,}"
    )
    _arrow(axes, (0.3, middle - 0.5), (0.485, middle - 0.5))
    axes.text(0.5, middle - 0.5, aside, va="center", fontsize=9, bbox=_BOX)
    _box(axes, 0.3, analysed, f"Analysed\n{_counts(flow.loc['Analysed'], ', ')}")
    places = [(place + 0.5) / len(uses) for place in range(len(uses))]
    axes.plot([0.3, 0.3], [analysed + 1, fork], "k", linewidth=0.8)
    axes.plot([places[0], places[-1]], [fork, fork], "k", linewidth=0.8)
    for x, use in zip(places, uses, strict=True):
        _arrow(axes, (x, fork), (x, fork + 1.55))
        _box(axes, x, fork + 2, use)
    yield "flow", figure


def _uses(flow: pd.DataFrame, about: pd.Series, export: dict[str, Any]) -> list[str]:
    if about["evidence"] == "test":
        return [f"{name}\n{_counts(flow.loc[step])}" for step, name in _PARTITIONS.items()]
    final = flow.loc["Analysed" if export["rows"] == "all" else "Train"]
    evaluation = textwrap.fill(evidence_words(about), 30)
    return [f"Evaluation\n{evaluation}", f"Final model\n{_counts(final)}"]


def _counts(line: pd.Series, between: str = "\n") -> str:
    return f"n = {line['rows']:,}{between}{line['events']:,} events"


def _box(axes: Axes, x: float, top: float, text: str) -> None:
    axes.text(x, top, text, ha="center", va="top", fontsize=9, bbox=_BOX, zorder=5)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops=_ARROW)
