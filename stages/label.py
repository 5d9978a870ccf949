"""Clean the cells, keep the eligible rows, and label them."""

from dataclasses import asdict
from typing import Any

from rarestack.cohort.build import build_cohort
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Cohort, Decimal, Label, Reading, Roles
from rarestack.sources.table import Table
from stages import store


def run(
    source: str,
    decimal: Decimal | None,
    day_first: bool | None,
    missing: list[str],
    cohort: Cohort,
    label: Label,
    **roles: Any,
) -> None:
    table = Table(store.load("ingest/cells.parquet"), **store.load("ingest/notes.json"))
    cells = Cells(table, Reading(decimal=decimal, day_first=day_first, missing=missing))
    built = build_cohort(cells, cohort, label, Roles(**roles))
    store.save_dataset("cohort/all", built.dataset)
    store.save("cohort/strata.parquet", built.strata)
    store.save("cohort/rules.joblib", (built.schema, built.rules))
    store.save("cohort/record.json", asdict(built.record))
    counts = {"rows": len(built.dataset), "events": int(built.dataset.event.sum())}
    store.save_metrics("cohort", counts, source)
    for note in (*built.record.notes, *built.record.findings):
        print(note)
