"""`rarestack validate`: a frozen model on another labelled file."""

from pathlib import Path

import pandas as pd

from rarestack.cohort.split import groups_of
from rarestack.core.errors import UserError
from rarestack.core.files import write_json, write_text
from rarestack.core.logistic import sigmoid
from rarestack.diagnostics.drift import LARGE_SHIFT
from rarestack.evaluation.bootstrap import affordable
from rarestack.evaluation.evidence import STACK, flow_table, model_table, performance
from rarestack.evaluation.metrics import Scored
from rarestack.model.model import Model, unseen_notices
from rarestack.report.data_figures import drift_figure
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.page import Page, render
from rarestack.report.prose import interval_method, outcome_sentence
from rarestack.report.style import Figures, Look, Tables, save_exhibits
from rarestack.schema.cells import Cells
from rarestack.schema.schema import Column, as_levels
from rarestack.settings.sections import Reading
from rarestack.sources.table import read_table

RESAMPLES = 1000
PARTITION = "new"
_OUTPUTS = {"report.html", "metrics.json", "exhibits"}


def validate(
    model: Model, source: Path, folder: Path, reading: Reading
) -> tuple[dict[str, float], list[str]]:
    """Write the report, metrics and exhibits into `folder`; return the metrics and findings."""
    if folder.exists() and (
        folder.is_file() or {p.name for p in folder.iterdir()} not in (set(), _OUTPUTS)
    ):
        raise UserError(f"{folder} already holds other files. Name a new or empty folder.")
    cells = Cells(read_table(source, reading), reading, habit=model.reading)
    outcome, exclusions = model.labelling.apply(cells, is_training=False)
    rows = outcome.table.index
    cells.repairs.clear()
    X, columns = model.matrix(cells)[rows], model.stack.columns
    notes = [*outcome.notes, *cells.notes()]
    ties = {"id": model.cleaning.id, "group": model.group}
    roles = _levels(
        cells, {role: Column(name=n, kind="text") for role, n in ties.items() if n}, rows
    )
    group = groups_of(roles.assign(key=range(len(rows))))
    subgroups = _levels(cells, {column.name: column for column in model.subgroups}, rows)
    scored = Scored(
        outcome.table["event"].to_numpy(), sigmoid(model.stack.log_odds(X)), model.threshold
    )
    tables = performance({STACK: scored}, subgroups, group, RESAMPLES, seed=0) | {
        "models": model_table({STACK: scored}, PARTITION),
        "drift": model.reference.drift(X, columns),
        "flow": flow_table(len(cells.table.frame), exclusions, {"evaluated": scored.event}),
    }
    look = Look(model.names, model.is_simulated)
    findings = [*_drift_findings(tables["drift"], look), *unseen_notices(columns.unseen(X))]
    page = Page(
        title=f"{model.title}: validation on new data",
        outcome=outcome_sentence(model.labelling.label, look),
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
    save_exhibits(folder / "exhibits", tables, _figures(tables, look), look)
    write_json(folder / "metrics.json", scored.headline())
    write_text(folder / "report.html", render(page, tables, [folder / "exhibits"], look))
    return scored.headline(), findings


def _levels(cells: Cells, columns: dict[str, Column], rows: pd.Index) -> pd.DataFrame:
    present = {key: as_levels(c).read(cells) for key, c in columns.items() if cells.has(c.name)}
    return pd.DataFrame(present, index=cells.table.frame.index).loc[rows].reset_index(drop=True)


def _drift_findings(drift: pd.DataFrame, look: Look) -> list[str]:
    shifted = [look.name(name) for name in drift.loc[drift["psi"] > LARGE_SHIFT, "column"]]
    if not shifted:
        return []
    more = f" and {len(shifted) - 6} more" if len(shifted) > 6 else ""
    return [f"These differ greatly from the training rows: {', '.join(shifted[:6])}{more}."]


def _figures(tables: Tables, look: Look) -> Figures:
    yield from evaluation_figures(tables, look, PARTITION)
    yield "drift", drift_figure(tables["drift"], LARGE_SHIFT, look)
