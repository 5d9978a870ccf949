"""Figures of how well the model does."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rarestack.core.arrays import Tables
from rarestack.report.breakdown_figures import sites_figure, subgroups_figure
from rarestack.report.calibration_figures import calibration_figure, risks_figure
from rarestack.report.headline import ROWS, of_stack
from rarestack.report.names import METRICS, RESAMPLERS, model_name
from rarestack.report.style import (
    BLUE,
    GREY,
    ORANGE,
    Figures,
    Look,
    as_percent,
    label_rows,
    panel,
    panels,
)


def evaluation_figures(tables: Tables, look: Look) -> Figures:
    models, about, headline = tables["models"], tables["evidence"].iloc[0], of_stack(tables)
    stack, rate, rows = headline["value"], about["event_rate"], ROWS[about["evidence"]]
    curves = [
        (model_name(name), own) for name, own in tables["curves"].groupby("model", sort=False)
    ]
    yield "roc", _roc(curves, f"ROC curve, {rows}", stack)
    yield (
        "precision_recall",
        _precision_recall(curves, f"Precision and recall, {rows}", rate, stack),
    )
    yield "calibration", calibration_figure(tables, rows)
    yield "risks_by_outcome", risks_figure(tables["risks_by_outcome"], about["threshold"], rows)
    yield "decision_curve", _decision_curve(tables["decision_curve"], rate, rows)
    for partition, own in models.groupby("partition", sort=False):
        yield f"confusion_{partition}", _confusion(own, partition)
    if "objective" in tables:
        yield "threshold", _objective(tables["objective"], models["threshold"].iloc[0])
        yield "comparison", _comparison(models, tables["intervals"])
    if "subgroups" in tables and "roc_auc" in tables["subgroups"]:
        yield (
            "subgroups",
            subgroups_figure(tables["subgroups"].dropna(subset="roc_auc"), stack, look),
        )
    if "sites" in tables and "roc_auc" in tables["sites"]:
        yield "sites", sites_figure(tables["sites"], tables["headline"], look)
    if "cross_validation_curves" in tables:
        methods = tables["cross_validation_curves"].groupby("resampling", sort=False)
        pooled = [(RESAMPLERS[str(method)], own) for method, own in methods]
        yield "cross_validation_roc", _roc(pooled, "ROC curve, folds pooled")
        yield (
            "cross_validation_pr",
            _precision_recall(pooled, "Precision and recall, folds pooled", rate),
        )


def _roc(
    curves: list[tuple[str, pd.DataFrame]], title: str, chosen: pd.Series | None = None
) -> Figure:
    figure, axes = panel(title, "1 − specificity", "Sensitivity")
    for name, curve in curves:
        axes.plot([0, *curve["false_positive_rate"]], [0, *curve["recall"]], label=name)
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="Chance")
    if chosen is not None:
        axes.plot(1 - chosen["specificity"], chosen["recall"], "ko", label="At the threshold")
    as_percent(axes.xaxis, axes.yaxis)
    axes.legend(loc="lower right")
    return figure


def _precision_recall(
    curves: list[tuple[str, pd.DataFrame]], title: str, rate: float, chosen: pd.Series | None = None
) -> Figure:
    figure, axes = panel(title, "Sensitivity (recall)", "Positive predictive value (precision)")
    for name, curve in curves:
        axes.plot(curve["recall"], curve["precision"], drawstyle="steps-pre", label=name)
    axes.axhline(rate, linestyle=":", color=GREY, label="Chance")
    if chosen is not None:
        axes.plot(chosen["recall"], chosen["precision"], "ko", label="At the threshold")
    axes.set_ylim(0, 1.02)
    as_percent(axes.xaxis, axes.yaxis)
    axes.legend(loc="best")
    return figure


def _decision_curve(curve: pd.DataFrame, rate: float, rows: str) -> Figure:
    figure, axes = panel(
        f"Decision curve, {rows}", "Risk at which one would act", "Net benefit per 1,000"
    )
    for name in curve.columns.drop(["threshold", "flag_all"]):
        axes.plot(curve["threshold"], 1000 * curve[name], label=model_name(name))
    axes.plot(curve["threshold"], 1000 * curve["flag_all"], "--", color=GREY, label="Flag everyone")
    axes.axhline(0, linestyle=":", color=GREY, label="Flag no one")
    axes.set_ylim(-150 * rate, 1050 * rate)
    as_percent(axes.xaxis)
    axes.legend(loc="upper right")
    return figure


def _objective(curve: pd.DataFrame, threshold: float) -> Figure:
    figure, axes = panel("Choosing the threshold, validation rows", "Threshold")
    for name, label in [
        ("objective", "Weighted objective"),
        ("precision", "Precision"),
        ("recall", "Recall"),
    ]:
        axes.plot(
            curve["threshold"], curve[name], label=label, linewidth=2 if name == "objective" else 1
        )
    axes.axvline(threshold, linestyle="--", color="black", label=f"Chosen: {threshold:.1%}")
    as_percent(axes.xaxis)
    figure.legend(loc="outside right center")
    return figure


def _confusion(models: pd.DataFrame, partition: str) -> Figure:
    figure, grid = panels(f"Confusion matrices, {partition} rows", len(models), 3, (2.3, 1.55))
    for axes, (_, model) in zip(grid, models.iterrows(), strict=True):
        counts = model[["tp", "fn", "fp", "tn"]].to_numpy(int).reshape(2, 2)
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.1)
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=ink)
        axes.set_xticks([0.5, 1.5], ["Flagged", "Not"], fontsize=9)
        axes.set_yticks([0.5, 1.5], ["Event", "Other"], fontsize=9)
        axes.set(title=model_name(model["model"]), ylim=(2, 0), frame_on=False)
        axes.tick_params(length=0)
    return figure


def _comparison(models: pd.DataFrame, intervals: pd.DataFrame) -> Figure:
    names = list(models["model"].unique())
    figure, grid = panels(
        "The stack, its members and the baselines", 4, 4, (2.4, 0.9 + 0.27 * len(names))
    )
    validation = models[models["partition"] == "validation"].set_index("model").loc[names]
    rows = np.arange(len(names))
    for axes, metric in zip(
        grid, ("roc_auc", "pr_auc", "f1_pos", "balanced_accuracy"), strict=True
    ):
        test = intervals[intervals["metric"] == metric].set_index("model").loc[names]
        axes.hlines(rows, test["low"], test["high"], BLUE)
        axes.plot(test["value"], rows, "o", color=BLUE, label="Test, with 95% interval")
        axes.plot(validation[metric], rows + 0.25, "x", color=ORANGE, label="Validation")
        label_rows(axes, [model_name(name) if axes is grid[0] else "" for name in names])
        axes.set_title(METRICS[metric])
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center")
    return figure
