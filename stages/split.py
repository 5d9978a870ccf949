"""Write each partition's predictors and outcomes to separate files, so that none can leak."""

import pandas as pd

from rarestack.cohort.evidence import choose_evidence
from rarestack.cohort.split import split_rows
from rarestack.settings.sections import Headline, Split
from stages import store


def run(split: Split, headline: Headline) -> None:
    cohort = store.load_dataset("cohort/all")
    partitions = split_rows(cohort, store.load("cohort/strata.parquet"), split)
    for name, rows in partitions.items():
        store.save_dataset(f"split/{name}", cohort.take(rows))
    existing = {
        part: cohort.take(partitions[part]).existing_scores for part in ("validation", "test")
    }
    store.save("split/existing.parquet", pd.concat(existing))
    store.save("split/rows.joblib", partitions)
    store.save("split/evidence.json", choose_evidence(cohort, split, headline))
