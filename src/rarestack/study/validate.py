"""`rarestack validate`: a frozen model on another labelled file."""

from pathlib import Path

import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, Tables
from rarestack.core.errors import UserError
from rarestack.core.files import WRITTEN, write_files, write_metrics
from rarestack.diagnostics.drift import LARGE_SHIFT, drift_table
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.tables import flow_table, headline_tables, model_table
from rarestack.evaluation.zones import zone_table
from rarestack.model.labelled import read_labelled
from rarestack.model.model import Model
from rarestack.report import breakdowns, details, headline, performance
from rarestack.report.data_figures import drift_figure
from rarestack.report.document import Document, Exhibits, Section
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.evaluation_methods import evaluation_methods
from rarestack.report.methods import outcome_sentence
from rarestack.report.page import page_html
from rarestack.report.style import Figures, Look, exhibit_files
from rarestack.settings.sections import Reading

RESAMPLES = 1000
PARTITION = "new"
FROZEN = (
    "The model, here called the stack, and its threshold were frozen; nothing was fitted on these "
    "rows. They were cleaned and labelled by the study’s rules. If some were also in the study, "
    "these figures are too kind."
)
_OUTPUTS = {"report.html", "metrics.json", "exhibits"}


def validate(
    model: Model, source: Path, folder: Path, reading: Reading, allow_out_of_range: bool = False
) -> tuple[dict[str, float], list[str]]:
    """Write the report, metrics and exhibits into `folder`; return the metrics and findings."""
    present = {path.name for path in folder.glob("*") if path.suffix != ".partial"}
    is_ours = WRITTEN in present or present in (set(), {"exhibits"}, _OUTPUTS)
    if folder.is_file() or not is_ours:
        raise UserError(f"{folder} already holds other files. Name a new or empty folder.")
    rows = read_labelled(model, source, reading, allow_out_of_range)
    dataset, X = rows.dataset, rows.X
    scored = Scored(dataset.event, model.risk(X), model.threshold, dataset.weight)
    models = {STACK: [scored], **_comparators(model, dataset)}
    evidence = Evidence(PARTITION, models, dataset.person, dataset.group, design=dataset.design)
    estimates = estimate(evidence, RESAMPLES, seed=0)
    tables = headline_tables(evidence, estimates, dataset, RESAMPLES, seed=0) | {
        "models": model_table(evidence.models, PARTITION),
        "drift": drift_table(X, model.stack.columns, model.stack.reference),
        "flow": flow_table(rows.rows_read, rows.exclusions, {"evaluated": scored.event}),
    }
    if model.zones:
        tables["zones"] = zone_table(model.zones, scored)
    look = Look(model.names, model.is_simulated)
    findings = _overlap(model, X) or _miscalibration(headline.of_stack(tables))
    findings += [*_drift_findings(tables["drift"], look), *rows.notices]
    files = exhibit_files("exhibits", tables, _figures(tables, look), look)
    document = _document(model, Exhibits(tables, files, look), findings, rows.notes)
    write_files(folder, files | {"report.html": page_html(document, files).encode()})
    write_metrics(folder / "metrics.json", scored.headline())
    return scored.headline(), findings


def _document(model: Model, exhibits: Exhibits, findings: list[str], notes: list[str]) -> Document:
    look = exhibits.look
    findings, notes = list(map(look.say, findings)), list(map(look.say, notes))
    zones = headline.zones_sentence(**vars(model.zones)) if model.zones else ""
    return Document(
        title=f"{look.say(model.title, in_prose=True)}: validation on new data",
        lead=outcome_sentence(model.cohort.label, look),
        verdict=[headline.verdict(exhibits.tables)],
        cards=headline.cards(exhibits.tables),
        findings=findings,
        results=[
            performance.performance(exhibits, zones),
            breakdowns.sites(exhibits),
            breakdowns.subgroups(exhibits),
            details.data(exhibits, findings, notes),
        ],
        methods=Section("Methods", [FROZEN, *evaluation_methods(exhibits)]),
        warning="This model was trained on simulated data." if model.is_simulated else "",
    )


def _comparators(model: Model, dataset: Dataset) -> dict[str, list[Scored]]:
    """The study's existing scores, as far as this file has them."""
    found = {}
    for own in model.comparators:
        if own.name in dataset.existing_scores:
            score, calibration = dataset.existing_scores[own.name].to_numpy(), own.calibration
            risk, rank = calibration.risk(score), calibration.rank(score)
            found[own.name] = [Scored(dataset.event, risk, own.threshold, dataset.weight, rank)]
    return found


def _overlap(model: Model, X: Array) -> list[str]:
    seen = model.fitted_rows.count_in(X) if model.fitted_rows else 0
    finding = f"The model was fitted on at least {seen:,} of these {len(X):,} rows"
    finding += ", so its scores here are too kind."
    return [finding] if seen else []


def _miscalibration(stack: pd.DataFrame) -> list[str]:
    ratios = stack.loc[["observed_expected", "calibration_slope"]]
    is_off = ((ratios["low"] > 1) | (ratios["high"] < 1)) & ((ratios["value"] - 1).abs() > 0.1)
    finding = "Its risks are miscalibrated here. “rarestack recalibrate” can fit them to this site."
    return [finding] if is_off.any() and stack.loc["roc_auc", "low"] > 0.5 else []


def _drift_findings(drift: pd.DataFrame, look: Look) -> list[str]:
    shifted = [look.name(name) for name in drift.loc[drift["psi"] > LARGE_SHIFT, "column"]]
    if not shifted:
        return []
    more = f" and {len(shifted) - 6} more" if len(shifted) > 6 else ""
    return [f"These differ greatly from the training rows: {', '.join(shifted[:6])}{more}."]


def _figures(tables: Tables, look: Look) -> Figures:
    yield from evaluation_figures(tables, look)
    yield "drift", drift_figure(tables["drift"], LARGE_SHIFT, look)
