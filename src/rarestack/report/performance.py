"""The section on how well the model does overall."""

from functools import partial

from rarestack.evaluation.ratios import ENDS
from rarestack.report.display import plain_grid
from rarestack.report.document import (
    Aside,
    Block,
    Exhibits,
    Grid,
    Section,
    Table,
    cite,
    in_words,
    paragraph,
)
from rarestack.report.headline import (
    about_evidence,
    evidence_words,
    no_intervals,
    of_stack,
    unit_of,
    verdict_sentences,
)
from rarestack.report.names import CLINICAL_METRICS, RESAMPLERS, model_name
from rarestack.report.numbers import in_text, metric_cell, metric_value, p_value, with_interval

MOST_COMPARATORS = 2
AREAS = "ROC-AUC, area under the receiver operating characteristic curve"
INTERVALS = "Values in brackets are 95% confidence intervals."
_PARTS = {
    "Discrimination": ["roc_auc", "pr_auc"],
    "Calibration": ["observed_expected", "calibration_slope", "calibration_intercept"],
    "Overall accuracy": ["log_loss", "brier"],
    "At each model’s threshold": [
        "flagged", "recall", "specificity", "precision", "npv", "lr_positive", "lr_negative",
        "flagged_per_event", "f1_pos", "balanced_accuracy", "net_benefit",
    ],
}  # fmt: skip


def performance(exhibits: Exhibits, zones: str) -> Section:
    """`zones` says where the model file cuts them."""
    tables, figure = exhibits.tables, exhibits.figure
    stack, about = of_stack(tables), about_evidence(tables)
    say = {str(metric): in_text(str(metric), line) for metric, line in stack.iterrows()}
    unit, overall, differences = unit_of(about), _overall(exhibits), _differences(exhibits)
    roc = figure("roc", "Receiver operating characteristic curves of held-out risks.", "main")
    precision = figure(
        "precision_recall",
        "Positive predictive value (precision) against sensitivity (recall), over all thresholds.",
        "supplement",
    )
    band = "" if about["why_no_intervals"] else " with its pointwise 95% band"
    calibration = figure(
        "calibration",
        f"Calibration of the stack: a smooth curve{band}, and the observed "
        "rate in bands of risk. Below, the predicted risks of those with and without the event.",
        "main",
    )
    risks = figure("risks_by_outcome", "The stack’s predicted risks, by outcome.", "supplement")
    decisions = figure(
        "decision_curve",
        "Decision curves. Net benefit is the events found, less false alarms weighed by the odds "
        "of the risk at which one would act.",
        "main",
    )
    threshold = "thresholds whose median was" if about["folds"] else "the threshold of"
    parts = [
        paragraph(
            f"Results come from {evidence_words(about)}, with {about['events']:,} events in "
            f"{about['rows']:,} {unit}{cite(overall)}.",
            no_intervals(about),
            f"The stack’s ROC-AUC was {say['roc_auc']} and its PR-AUC {say['pr_auc']}, at an event "
            f"rate of {about['event_rate']:.1%}{cite(roc, precision)}.",
            *verdict_sentences(tables, tense="was"),
            f"{differences.label} gives the paired differences." if differences else "",
        ),
        f"The ratio of observed to expected events was {say['observed_expected']}, and the "
        f"calibration slope {say['calibration_slope']}{cite(calibration, risks)}. At {threshold} "
        f"{about['threshold']:.1%}, sensitivity was {say['recall']} and specificity "
        f"{say['specificity']}. "
        + (f"For each event found, {say['flagged_per_event']} {unit} were flagged. ")
        * bool(stack.loc["precision", "value"])
        + f"{decisions and decisions.label} shows the net benefit at other thresholds.",
        overall,
        differences,
        *(roc, precision, calibration, risks, decisions),
        figure("confusion_new", "Counts at the frozen threshold."),
        _zones(exhibits, zones),
        _resampling(exhibits),
    ]
    return Section("Performance", parts)


def _overall(exhibits: Exhibits) -> Table:
    """The stack, beside the simple model and the comparators that rank best."""
    headline = exhibits.tables["headline"].set_index(["model", "metric"])[ENDS]
    ranking = headline["value"].xs("roc_auc", level="metric").drop("stack")
    rivals = dict.fromkeys([*ranking.filter(["logistic"]).index, *ranking.nlargest(3).index])
    models = ["stack", *list(rivals)[:MOST_COMPARATORS]]
    grid = Grid(["Measure", *map(model_name, models)])
    for part, metrics in _PARTS.items():
        grid.add(part, style="heading")
        for metric in metrics:
            cells = [metric_cell(metric, headline.loc[(model, metric)]) for model in models]
            grid.add(CLINICAL_METRICS[metric], *cells, style="indented")
    note = (
        f"{AREAS}; PR-AUC, area under the precision–recall curve. Ideal values are 1 for "
        "observed/expected and the slope, and 0 for the intercept, log loss and Brier score."
    )
    note = paragraph(intervals_note(exhibits), note, slope_note(exhibits))
    caption = f"Performance on held-out {unit_of(about_evidence(exhibits.tables))}."
    return exhibits.table("headline", caption, grid, "main", note)


def _differences(exhibits: Exhibits) -> Table | None:
    if "verdicts" not in exhibits.tables:
        return None
    table = exhibits.tables["differences"].set_index(["model", "metric"])
    grid = Grid(["Comparator", "ROC-AUC", "P\u00a0value", "PR-AUC", "Log loss"])
    for model in exhibits.tables["verdicts"]["model"]:
        roc, pr, loss = (
            with_interval(table.loc[(model, metric), ENDS], form)
            for metric, form in {"roc_auc": ".3f", "pr_auc": ".3f", "log_loss": ".4f"}.items()
        )
        grid.add(model_name(model), roc, p_value(table.loc[(model, "roc_auc"), "p"]), pr, loss)
    note = f"{intervals_note(exhibits)} P values are for ROC-AUC. Lower log loss is better."
    return exhibits.table("differences", "The stack minus each comparator.", grid, "main", note)


def _zones(exhibits: Exhibits, cut_offs: str) -> Section | None:
    if "zones" not in exhibits.tables:
        return None
    zones = exhibits.tables["zones"]
    caption = "How held-out risks from the stack fall into the zones."
    table = exhibits.table("zones", caption, plain_grid(exhibits, zones), "supplement")
    low, _, high = (line for _, line in zones.iterrows())
    text = (
        f"The rule-out zone held {low['share_of_people']:.1%} of the "
        f"{unit_of(about_evidence(exhibits.tables))} and {low['share_of_events']:.1%} of the "
        f"events; the rule-in zone held {high['share_of_people']:.1%} and "
        f"{high['share_of_events']:.1%}{cite(table)}."
    )
    return Section("Zones", [text, Aside(cut_offs), table])


def _resampling(exhibits: Exhibits) -> Section | None:
    if (summary := exhibits.tables.get("cross_validation")) is None:
        return None
    grid = Grid(["Measure", *map(RESAMPLERS.__getitem__, summary["resampling"].unique())])
    for metric, lines in summary.groupby("metric", sort=False):
        cells = lines[["mean", "sd"]].map(partial(metric_value, str(metric)))
        grid.add(CLINICAL_METRICS[str(metric)], *(cells["mean"] + " (" + cells["sd"] + ")"))
    note = "Values are the mean (standard deviation) over folds. Only real cases were scored."
    table = exhibits.table("resampling", "Resampling methods compared.", grid, "supplement", note)
    scores = summary[summary["metric"] == "roc_auc"]
    found = [f"{own.mean:.3f} with {RESAMPLERS[own.resampling]}" for own in scores.itertuples()]
    parts: list[Block | None] = [
        "The whole recipe was cross-validated outside the test partition under each resampling "
        f"method. Mean ROC-AUC was {in_words(found).replace('with No', 'with no')}"
        f"{cite(table)}.",
        table,
        exhibits.figure("cross_validation_pr", "Precision and recall of all folds together."),
        exhibits.figure("cross_validation_roc", "The ROC curves of the same rows."),
    ]
    return Section("Resampling methods", parts)


def intervals_note(exhibits: Exhibits) -> str:
    return no_intervals(about_evidence(exhibits.tables)) or INTERVALS


def slope_note(exhibits: Exhibits) -> str:
    about = about_evidence(exhibits.tables)
    may_lack = bool(about["folds"]) and not about["why_no_intervals"]
    return "A slope has no interval unless ROC-AUC is clearly above 0.5." * may_lack
