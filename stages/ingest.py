"""Read the source into one table of raw cells."""

from pathlib import Path

from rarestack.settings.sections import Data
from rarestack.sources.nhanes import read_nhanes, readable_names
from rarestack.sources.simulated import simulate
from rarestack.sources.table import Table, read_table
from stages import store


def run(data: Data) -> None:
    if data.source == "table":
        table = read_table(Path(data.path), data.reading)
    elif data.source == "nhanes":
        table = Table(
            read_nhanes(Path(data.path), data.bridge_assays, data.routine_panel), "NHANES"
        )
    else:
        table = Table(simulate(data.simulation.rows, data.simulation.seed, data.routine_panel))
    store.save("raw/cells.parquet", table.frame)
    store.save(
        "raw/notes.json",
        {
            "name": Path(table.name).name,
            "repeated_columns": table.repeated_columns,
            "has_semicolons": table.has_semicolons,
        },
    )
    store.save("names.json", {} if data.source == "table" else readable_names())
