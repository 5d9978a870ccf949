"""A study's report: the page, and every figure and table as a file."""

from dataclasses import dataclass

import pandas as pd

from rarestack.cohort.build import Record
from rarestack.evaluation.bootstrap import affordable
from rarestack.evaluation.evidence import flow_table
from rarestack.report import prose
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
    resamples: int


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
    resamples = affordable(design.resamples, len(events["test"]))
    page = Page(
        title=design.title,
        outcome=prose.outcome_sentence(design.label, look),
        partition="test",
        findings=[*record.findings, *findings, *prose.unused_findings(record.unused)],
        notes=record.notes,
        methods=prose.methods(
            design.recipe,
            design.rounds,
            design.label,
            design.split,
            design.rule,
            outcomes["train"],
            resamples,
        ),
    )
    return files | {"report.html": render(page, tables | described, files, look).encode()}
