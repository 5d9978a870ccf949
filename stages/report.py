"""Draw the figures that depend on the threshold, and write the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.cohort.split import PARTITIONS
from rarestack.core.files import write_text
from rarestack.evaluation.bootstrap import affordable
from rarestack.evaluation.evidence import flow_table
from rarestack.report import prose
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.page import Page, render
from rarestack.report.style import Look, save_exhibits
from rarestack.settings.sections import Evaluation, Recipe, Report, Split, Threshold
from stages import store

FIGURES = [Path("plots") / name for name in ("evaluation", "description", "explanation")]


def run(
    source: str,
    split: Split,
    threshold: Threshold,
    evaluation: Evaluation,
    report: Report,
    **recipe: Any,
) -> None:
    look = Look(store.load("names.json") | report.names, source == "simulated")
    record, label = (
        store.load("cohort/record.json"),
        store.load("cohort/rules.joblib").labelling.label,
    )
    outcomes = {part: store.load(f"split/{part}_outcomes.parquet") for part in PARTITIONS}
    events = {part: own["event"].to_numpy() for part, own in outcomes.items()}
    tables = store.load_tables("evaluation")
    tables["flow"] = flow_table(record["rows_read"], record["exclusions"], events)
    if record["unused"]:
        tables["unused"] = pd.DataFrame(record["unused"].items(), columns=["column", "reason"])
    save_exhibits(FIGURES[0], tables, evaluation_figures(tables, look), look)
    findings = [finding["message"] for finding in store.load("audit/findings.json")]
    resamples = affordable(evaluation.resamples, len(events["test"]))
    page = Page(
        title=report.title,
        outcome=prose.outcome_sentence(label, look),
        partition="test",
        findings=[*findings, *prose.unused_findings(record["unused"])],
        notes=record["notes"],
        methods=prose.methods(
            Recipe(**recipe), label, split, threshold, outcomes["train"], resamples
        ),
    )
    tables |= store.load_tables("description") | store.load_tables("clusters")
    write_text("plots/report.html", render(page, tables, FIGURES, look))
