"""The table that the `data` settings describe."""

from pathlib import Path

from rarestack.settings.sections import Data
from rarestack.sources.nhanes.read import read_nhanes, readable_names
from rarestack.sources.simulated import simulate
from rarestack.sources.table import Table, read_table


def read_source(data: Data, path: Path) -> tuple[Table, dict[str, str]]:
    """The cells, and readable names for the columns that have them."""
    if data.source == "table":
        return read_table(path, data.reading), {}
    if data.source == "nhanes":
        rows = read_nhanes(path, data.bridge_assays, data.routine_panel)
        return Table(rows, "NHANES"), readable_names()
    rows = simulate(data.simulation.rows, data.simulation.seed, data.routine_panel)
    return Table(rows), readable_names()
