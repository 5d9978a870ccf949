"""Draw the figures that do not depend on the threshold."""

from rarestack.explanation.summary import explanation_tables
from rarestack.report.data_figures import data_figures
from rarestack.report.explanation_figures import explanation_figures
from rarestack.report.odds_figures import odds_figures
from rarestack.report.style import Files, Look, exhibit_files
from rarestack.settings.sections import Label
from stages import store


def run(source: str, label: Label, names: dict[str, str]) -> None:
    look = Look(store.load("ingest/names.json") | names, source == "simulated")
    outcome = label.column if label.is_measured else "the event"
    described = store.load("description.joblib")
    explained, clustered = store.load("explanation.joblib"), store.load("clusters.joblib")
    simple, summaries = store.load("simple/tables.joblib"), explanation_tables(explained, clustered)
    parts = [
        ("description", described, data_figures(described, look, outcome)),
        ("explanation", summaries, explanation_figures(explained, clustered, look, outcome)),
        ("simple_model", simple, odds_figures(simple, look)),
    ]
    files: Files = {}
    for folder, tables, figures in parts:
        files |= exhibit_files(folder, tables, figures, look, for_print=True)
    store.save("exhibits.joblib", (described | summaries | simple, files))
