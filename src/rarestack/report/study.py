"""A study's report: the page, and every figure and table as a file."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rarestack.cohort.build import Record
from rarestack.diagnostics.sample_size import sample_size_sentence
from rarestack.evaluation.tables import flow_table
from rarestack.report import headline, prose
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.page import Page, render
from rarestack.report.style import Files, Look, Tables, exhibits
from rarestack.settings.sections import Label, RecipeSettings, Split, Threshold


@dataclass(frozen=True)
class Design:
    title: str
    label: Label
    split: Split
    recipe: RecipeSettings
    # Where early stopping ended each learner; None if it did not run.
    rounds: dict[str, int | None]
    rule: Threshold
    # The model file's `rows`, training counts and `threshold`.
    export: dict[str, Any]


def study_report(
    design: Design,
    record: Record,
    outcomes: Tables,
    findings: list[str],
    evaluated: Tables,
    described: Tables,
    drawn: Files,
    look: Look,
) -> Files:
    """`outcomes` has a frame for each partition, and `drawn` the exhibits made earlier."""
    events = {part: own["event"].to_numpy() for part, own in outcomes.items()}
    tables = evaluated | {"flow": flow_table(record.rows_read, record.exclusions, events)}
    if record.unused:
        tables["unused"] = pd.DataFrame(record.unused.items(), columns=["column", "reason"])
    files = drawn | exhibits("evaluation", tables, evaluation_figures(tables, look), look)
    page = Page(
        title=design.title,
        outcome=prose.outcome_sentence(design.label, look),
        is_study=True,
        findings=[*record.findings, *findings, *prose.unused_findings(record.unused)],
        notes=record.notes,
        methods=[
            *prose.methods(
                design.recipe,
                design.rounds,
                design.label,
                design.split,
                design.rule,
                outcomes["train"],
            ),
            headline.evidence_method(tables["evidence"].iloc[0]),
        ],
        sample_size=sample_size_sentence(described["sample_size"]),
        export=headline.export_sentence(design.export),
        zones=prose.zones_promise(design.rule) + prose.zones_sentence(**design.export["zones"]),
    )
    return files | {"report.html": render(page, tables | described, files, look).encode()}
