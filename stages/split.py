"""Write each partition's predictors and outcomes to separate files, so that none can leak."""

from rarestack.cohort.split import split_rows
from rarestack.settings.sections import Split
from stages import store


def run(split: Split) -> None:
    predictors = store.load("cohort/predictors.parquet")
    parts = split_rows(
        store.load("cohort/outcomes.parquet"), store.load("cohort/roles.parquet"), split
    )
    for name, rows in parts.rows.items():
        store.save(f"split/{name}.parquet", predictors.iloc[rows])
        store.save(f"split/{name}_outcomes.parquet", parts.outcomes.iloc[rows])
    subgroups = store.load("cohort/subgroups.parquet").reindex(parts.rows["test"])
    store.save("split/test_subgroups.parquet", subgroups)
