"""Draw the figures that depend on the threshold, and write the report with all its exhibits."""

from pathlib import Path

from rarestack.cohort.build import Record
from rarestack.cohort.split import PARTITIONS
from rarestack.core.files import write_files
from rarestack.report.methods import Plan
from rarestack.report.study import study_report
from rarestack.report.style import Look
from rarestack.settings.sections import RecipeSettings, Report, Split, Threshold
from stages import store


def run(
    source: str, split: Split, threshold: Threshold, baselines: list[str], report: Report
) -> None:
    schema, rules = store.load("cohort/rules.joblib")
    recipe, rounds = RecipeSettings(**store.load("recipe.json")), store.load("stack/rounds.json")
    record, export = Record(**store.load("cohort/record.json")), store.load("export.json")
    record.unused.update(store.load("folds/unused.json"))
    described, drawn = store.load("exhibits.joblib")
    schema = schema.keeping([name for name in schema.predictors if name not in record.unused])
    plan = Plan(
        report.title, schema, rules.label, split, recipe, rounds, threshold, baselines, export
    )
    files = study_report(
        plan,
        record,
        outcomes={part: store.load(f"split/{part}_outcomes.parquet") for part in PARTITIONS},
        findings=[finding["message"] for finding in store.load("audit/findings.json")],
        evaluated=store.load("evaluation.joblib"),
        described=described,
        drawn=drawn,
        look=Look(store.load("ingest/names.json") | report.names, source == "simulated"),
    )
    write_files(Path("plots"), files)
