"""`rarestack validate`: a frozen model on another labelled file."""

from pathlib import Path

import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.groups import groups_of, id_values, site_names
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.files import WRITTEN, write_files, write_metrics
from rarestack.diagnostics.drift import LARGE_SHIFT, drift_table
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.intervals import estimate
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.tables import flow_table, model_table, performance
from rarestack.model.model import Model
from rarestack.report.data_figures import drift_figure
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.headline import evidence_method
from rarestack.report.page import Page, render
from rarestack.report.prose import outcome_sentence
from rarestack.report.style import Figures, Look, Tables, exhibits
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Reading
from rarestack.sources.table import read_table

RESAMPLES = 1000
PARTITION = "new"
_OUTPUTS = {"report.html", "metrics.json", "exhibits"}


def validate(
    model: Model, source: Path, folder: Path, reading: Reading, allow_out_of_range: bool = False
) -> tuple[dict[str, float], list[str]]:
    """Write the report, metrics and exhibits into `folder`; return the metrics and findings."""
    present = {path.name for path in folder.glob("*") if path.suffix != ".partial"}
    is_ours = WRITTEN in present or present in (set(), {"exhibits"}, _OUTPUTS)
    if folder.is_file() or not is_ours:
        raise UserError(f"{folder} already holds other files. Name a new or empty folder.")
    cells, guards, rules = Cells(read_table(source, reading), reading), model.guards(), model.cohort
    outcome, exclusions = rules.apply(cells, {})
    rows, columns = outcome.table.index, model.stack.columns
    _, X = model.clean(cells, guards, rows)
    if not allow_out_of_range:
        guards.check_units()
    notes = [*outcome.notes, *cells.table.remarks, *cells.notes(cells.table.frame.columns)]
    ties = {
        role: own[rows]
        for role, own in id_values(cells, rules.id, rules.person, rules.group).items()
    }
    person = groups_of([own for role, own in ties.items() if role != "group"], rows.to_numpy())
    group = groups_of(list(ties.values()), rows.to_numpy())
    outcomes = outcome.table.reset_index(drop=True).join(rules.extras(cells, rows, person))
    if "group" in ties and group is not None:
        outcomes["site"] = site_names(ties["group"].reset_index(drop=True), group, person)
    dataset = Dataset(outcomes[[]], outcomes)
    scored = Scored(dataset.event, model.risk(X), model.threshold, dataset.weight)
    evidence = Evidence(PARTITION, {STACK: [scored], **_comparators(model, dataset)}, person, group)
    estimates = estimate(evidence, RESAMPLES, seed=0)
    tables = performance(evidence, estimates, dataset, RESAMPLES, seed=0) | {
        "models": model_table(evidence.models, PARTITION),
        "drift": drift_table(X, columns, model.stack.reference),
        "flow": flow_table(len(cells), exclusions, {"evaluated": scored.event}),
    }
    look = Look(model.names, model.is_simulated)
    findings = [*_overlap(model, X), *_drift_findings(tables["drift"], look), *guards.notices()]
    if rules.weight and "weight" not in outcomes:
        findings.append(f"The file has no {rules.weight.name}, so each row counts once.")
    page = Page(
        title=f"{model.title}: validation on new data",
        outcome=outcome_sentence(model.cohort.label, look),
        is_study=False,
        findings=findings,
        notes=notes,
        methods=[
            "The model and its threshold were frozen; nothing was fitted on these rows. They were "
            "cleaned and labelled by the study's rules. If some were also in the study, these "
            "figures are too kind.",
            evidence_method(tables["evidence"].iloc[0]),
        ],
    )
    files = exhibits("exhibits", tables, _figures(tables, look), look)
    write_files(folder, files | {"report.html": render(page, tables, files, look).encode()})
    write_metrics(folder / "metrics.json", scored.headline())
    return scored.headline(), findings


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


def _drift_findings(drift: pd.DataFrame, look: Look) -> list[str]:
    shifted = [look.name(name) for name in drift.loc[drift["psi"] > LARGE_SHIFT, "column"]]
    if not shifted:
        return []
    more = f" and {len(shifted) - 6} more" if len(shifted) > 6 else ""
    return [f"These differ greatly from the training rows: {', '.join(shifted[:6])}{more}."]


def _figures(tables: Tables, look: Look) -> Figures:
    yield from evaluation_figures(tables, look)
    yield "drift", drift_figure(tables["drift"], LARGE_SHIFT, look)
