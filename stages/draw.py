"""Draw the figures that do not depend on the threshold."""

from rarestack.report.data_figures import data_figures
from rarestack.report.explanation_figures import explanation_figures, explanation_tables
from rarestack.report.style import Look, exhibits
from rarestack.settings.sections import Label
from stages import store


def run(source: str, label: Label, names: dict[str, str]) -> None:
    look = Look(store.load("ingest/names.json") | names, source == "simulated")
    outcome = label.column if label.is_measured else "the event"
    described = store.load("description.joblib")
    explained, clustered = store.load("explanation.joblib"), store.load("clusters.joblib")
    files = exhibits("description", described, data_figures(described, look, outcome), look)
    figures = explanation_figures(explained, clustered, look, outcome)
    files |= exhibits("explanation", explanation_tables(explained, clustered), figures, look)
    store.save("exhibits.joblib", files)
