"""Draw the figures that do not depend on the threshold."""

from pathlib import Path

from rarestack.explanation.attribution import importance
from rarestack.report.data_figures import data_figures
from rarestack.report.explanation_figures import explanation_figures
from rarestack.report.style import Look, save_exhibits
from rarestack.settings.sections import Label
from stages import store


def run(source: str, label: Label, names: dict[str, str]) -> None:
    look = Look(store.load("names.json") | names, source == "simulated")
    described = store.load_tables("description")
    outcome = label.column if label.is_measured else "the event"
    save_exhibits(
        Path("plots/description"), described, data_figures(described, look, outcome), look
    )
    explained, clustered = store.load_tables("explanation"), store.load_tables("clusters")
    # Only aggregates leave data/: the other tables have a line for each explained row.
    tables = {name: table for name, table in clustered.items() if not name.endswith("_points")}
    tables |= {
        f"{v}_importance": importance(explained[v])
        for v in ("stack", "measurement")
        if v in explained
    }
    tables |= {name: explained[name] for name in ["attention"] if name in explained}
    save_exhibits(
        Path("plots/explanation"),
        tables,
        explanation_figures(explained, clustered, look, outcome),
        look,
    )
