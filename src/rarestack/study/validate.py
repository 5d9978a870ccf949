"""`rarestack validate`: a frozen model on another labelled file."""

from pathlib import Path

import pandas as pd

from rarestack.cohort.build import subgroup_levels
from rarestack.cohort.groups import groups_of, id_values
from rarestack.core.errors import UserError
from rarestack.core.files import WRITTEN, write_files, write_metrics
from rarestack.diagnostics.drift import LARGE_SHIFT, drift_table
from rarestack.evaluation.bootstrap import affordable
from rarestack.evaluation.evidence import STACK, flow_table, model_table, performance
from rarestack.evaluation.metrics import Scored
from rarestack.model.model import Model
from rarestack.report.data_figures import drift_figure
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.page import Page, render
from rarestack.report.prose import interval_method, outcome_sentence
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
    subgroups = subgroup_levels(cells, rules.subgroups, rows, person)
    scored = Scored(outcome.table["event"].to_numpy(), model.risk(X), model.threshold)
    tables = performance({STACK: scored}, subgroups, group, RESAMPLES, seed=0) | {
        "models": model_table({STACK: scored}, PARTITION),
        "drift": drift_table(X, columns, model.stack.reference),
        "flow": flow_table(len(cells.table.frame), exclusions, {"evaluated": scored.event}),
    }
    look = Look(model.names, model.is_simulated)
    findings = [*_drift_findings(tables["drift"], look), *guards.notices()]
    page = Page(
        title=f"{model.title}: validation on new data",
        outcome=outcome_sentence(model.cohort.label, look),
        partition=PARTITION,
        findings=findings,
        notes=notes,
        methods=[
            "The model and its threshold were frozen; nothing was fitted on these rows. They were "
            "cleaned and labelled by the study's rules. If some were also in the study, these "
            "figures are too kind.",
            interval_method(group is not None, affordable(RESAMPLES, len(rows))),
        ],
    )
    files = exhibits("exhibits", tables, _figures(tables, look), look)
    write_files(folder, files | {"report.html": render(page, tables, files, look).encode()})
    write_metrics(folder / "metrics.json", scored.headline())
    return scored.headline(), findings


def _drift_findings(drift: pd.DataFrame, look: Look) -> list[str]:
    shifted = [look.name(name) for name in drift.loc[drift["psi"] > LARGE_SHIFT, "column"]]
    if not shifted:
        return []
    more = f" and {len(shifted) - 6} more" if len(shifted) > 6 else ""
    return [f"These differ greatly from the training rows: {', '.join(shifted[:6])}{more}."]


def _figures(tables: Tables, look: Look) -> Figures:
    yield from evaluation_figures(tables, look, PARTITION)
    yield "drift", drift_figure(tables["drift"], LARGE_SHIFT, look)
