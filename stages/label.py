"""Clean the cells, keep the eligible rows, and label them."""

from rarestack.cohort.build import build_cohort
from rarestack.schema.cells import Cells
from rarestack.settings.sections import Cohort, Label, Reading
from rarestack.sources.table import Table, read_table
from stages import store


def run(
    source: str,
    decimal: str | None,
    day_first: bool | None,
    cohort: Cohort,
    label: Label,
    group: str | None,
    time: str | None,
    column: str | None,
) -> None:
    table = Table(
        read_table(store.DATA / "raw/cells.parquet").frame, **store.load("raw/notes.json")
    )
    cells = Cells(table, Reading.model_validate({"decimal": decimal, "day_first": day_first}))
    built = build_cohort(cells, cohort, label, {"group": group, "time": time, "column": column})
    for name in ("predictors", "outcomes", "roles", "subgroups"):
        store.save(f"cohort/{name}.parquet", getattr(built, name))
    store.save("cohort/rules.joblib", built.rules)
    store.save("cohort/record.json", built.record.model_dump())
    counts = {"rows": len(built.outcomes), "events": int(built.outcomes["event"].sum())}
    store.save_metrics("cohort", counts, source)
    for note in built.record.notes:
        print(note)
