"""A study's report: the page, the manuscript, and every figure and table as a file."""

from itertools import chain

import pandas as pd

from rarestack.cohort.build import Record
from rarestack.core.arrays import Tables
from rarestack.evaluation.tables import flow_table
from rarestack.report import breakdowns, details, headline, performance
from rarestack.report.checklist import checklist, references
from rarestack.report.document import Document, Exhibits
from rarestack.report.evaluation_figures import evaluation_figures
from rarestack.report.flow_diagram import flow_diagram
from rarestack.report.manuscript import manuscript_files
from rarestack.report.methods import Plan, methods, outcome_sentence, unused_sentence
from rarestack.report.page import page_html
from rarestack.report.participants import participants
from rarestack.report.simple_model import simple_model
from rarestack.report.style import PRINT_FOLDER, SIMULATED, Files, Look, exhibit_files


def study_report(
    plan: Plan,
    record: Record,
    outcomes: Tables,
    findings: list[str],
    evaluated: Tables,
    described: Tables,
    drawn: Files,
    look: Look,
) -> Files:
    """`outcomes` has a frame for each partition; `described` and `drawn` were made earlier."""
    events = {part: own["event"].to_numpy() for part, own in outcomes.items()}
    tables = evaluated | {"flow": flow_table(record.rows_read, record.exclusions, events)}
    if record.unused:
        tables["unused"] = pd.DataFrame(record.unused.items(), columns=["column", "reason"])
    figures = chain(flow_diagram(tables, plan.export, look), evaluation_figures(tables, look))
    files = drawn | exhibit_files("evaluation", tables, figures, look, for_print=True)
    findings = [*map(look.say, [*record.findings, *findings]), unused_sentence(record.unused, look)]
    exhibits = Exhibits(tables | described, files, look)
    document = _document(plan, record, outcomes["train"], list(filter(None, findings)), exhibits)
    on_screen = {name: own for name, own in files.items() if not name.startswith(PRINT_FOLDER)}
    page = {"report.html": page_html(document, files).encode()}
    return on_screen | manuscript_files(document, files) | page


def _document(
    plan: Plan, record: Record, train: pd.DataFrame, findings: list[str], exhibits: Exhibits
) -> Document:
    """Sections are written in the manuscript's order, which numbers their exhibits."""
    tables, look, export = exhibits.tables, exhibits.look, plan.export
    how = methods(plan, record, train, exhibits)
    results = [
        participants(exhibits, len(tables["associations"])),
        performance.performance(exhibits, headline.zones_sentence(**export["zones"])),
        breakdowns.sites(exhibits),
        breakdowns.subgroups(exhibits),
        simple_model(exhibits, export),
        details.explanations(exhibits),
        details.threshold(exhibits),
        details.ablations(exhibits),
        details.data(exhibits, findings, list(map(look.say, record.notes))),
    ]
    advice = headline.simpler_advice(tables, export["model"])
    return Document(
        title=look.say(plan.title, in_prose=True),
        lead=f"{outcome_sentence(plan.label, look)} {headline.export_sentence(export)}",
        verdict=[headline.verdict(tables), *filter(None, [advice])],
        cards=headline.cards(tables),
        findings=findings,
        results=results,
        methods=how,
        closing=[references(how), checklist(how, exhibits)],
        warning=SIMULATED if look.is_simulated else "",
    )
