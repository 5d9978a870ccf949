"""The table that the `data` settings describe."""

from pathlib import Path

from rarestack.settings.sections import Data, Settings
from rarestack.sources.nhanes.read import Question, read_nhanes
from rarestack.sources.simulated import simulated_table
from rarestack.sources.table import Table, read_table


def question_of(settings: Settings) -> Question:
    """Empty for a source that is read whole, so that a new role for a column rereads nothing."""
    if settings.data.source != "nhanes":
        return Question()
    cohort, label = settings.cohort, settings.label
    named = {*cohort.named_columns, label.by, *dict(settings.split.roles).values()}
    others = sorted(name for name in named if name and name not in cohort.indices)
    return Question(label.column, list(cohort.eligible), others)


def read_source(data: Data, path: Path, question: Question) -> Table:
    if data.source == "table":
        return read_table(path, data.reading)
    if data.source == "nhanes":
        return read_nhanes(path, data, question)
    return simulated_table(data.simulation.rows, data.simulation.seed, data.routine_panel)
