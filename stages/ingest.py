"""Read the source into one table of raw cells."""

from pathlib import Path

from rarestack.settings.sections import Data
from rarestack.sources.nhanes.read import Question
from rarestack.sources.source import read_source
from stages import store


def run(data: Data, path: Path) -> None:
    table = read_source(data, path, Question(**store.load("question.json")))
    store.save("ingest/cells.parquet", table.frame)
    store.save("ingest/notes.json", table.notes)
    store.save("ingest/names.json", table.readable_names)
