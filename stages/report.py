"""Draw the figures that depend on the threshold, and write the report with all its exhibits."""

from pathlib import Path

from rarestack.cohort.build import Record
from rarestack.cohort.split import PARTITIONS
from rarestack.core.files import write_files
from rarestack.report.study import Design, study_report
from rarestack.report.style import Look
from rarestack.settings.sections import RecipeSettings, Report, Split, Threshold
from stages import store


def run(source: str, split: Split, threshold: Threshold, report: Report) -> None:
    _, rules = store.load("cohort/rules.joblib")
    recipe, rounds = RecipeSettings(**store.load("recipe.json")), store.load("stack/rounds.json")
    record = Record(**store.load("cohort/record.json"))
    record.unused.update(store.load("folds/unused.json"))
    files = study_report(
        Design(
            report.title, rules.label, split, recipe, rounds, threshold, store.load("export.json")
        ),
        record,
        outcomes={part: store.load(f"split/{part}_outcomes.parquet") for part in PARTITIONS},
        findings=[finding["message"] for finding in store.load("audit/findings.json")],
        evaluated=store.load("evaluation.joblib"),
        described=store.load("description.joblib") | store.load("clusters.joblib"),
        drawn=store.load("exhibits.joblib"),
        look=Look(store.load("ingest/names.json") | report.names, source == "simulated"),
    )
    write_files(Path("plots"), files)
