"""Read the source into one table of raw cells."""

from pathlib import Path

from rarestack.settings.sections import Data
from rarestack.sources.source import read_source
from stages import store


def run(data: Data, path: Path) -> None:
    table, readable_names = read_source(data, path)
    store.save("ingest/cells.parquet", table.frame)
    store.save("ingest/notes.json", table.notes)
    store.save("ingest/names.json", readable_names)
