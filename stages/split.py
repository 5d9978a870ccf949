"""Write each partition's predictors and outcomes to separate files, so that none can leak."""

from rarestack.cohort.split import split_rows
from rarestack.settings.sections import Split
from stages import store


def run(split: Split) -> None:
    cohort = store.load_dataset("cohort/all")
    partitions = split_rows(cohort, store.load("cohort/strata.parquet"), split)
    for name, rows in partitions.items():
        store.save_dataset(f"split/{name}", cohort.take(rows))
    subgroups = store.load("cohort/subgroups.parquet").reindex(partitions["test"])
    store.save("split/test_subgroups.parquet", subgroups.reset_index(drop=True))
