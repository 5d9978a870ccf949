"""Measure every model on the held-out rows."""

from pathlib import Path

import pandas as pd

from rarestack.core.files import write_csv
from rarestack.evaluation.cross_validation import cross_validation_tables, mean_metrics
from rarestack.evaluation.curves import plot_data
from rarestack.evaluation.study import (
    HeldOut,
    evaluation_tables,
    partition_metrics,
    with_partitions,
)
from rarestack.settings.sections import Evaluation, Threshold
from stages import store


def run(
    seed: int,
    source: str,
    threshold: Threshold,
    baselines: list[str],
    evaluation: Evaluation,
    resampling: list[str],
) -> None:
    risks, thresholds = store.load_risks(baselines), store.load("thresholds.json")

    def partition(name: str, risks: pd.DataFrame) -> HeldOut:
        outcomes = store.load(f"split/{name}_outcomes.parquet").assign(partition=name)
        return HeldOut.partition(name, outcomes, risks, thresholds)

    validation, test = (partition(name, risks.loc[name]) for name in ("validation", "test"))
    headline, predicted = test, [validation, test]
    if (evidence := store.load("headline/evidence.json")) != "test":
        outcomes = with_partitions(
            store.load("cohort/all_outcomes.parquet"), store.load("split/rows.joblib")
        )
        headline = HeldOut.refitted(
            evidence, outcomes, store.load("headline/scores.parquet"), threshold
        )
        predicted = [headline]
    ablations = partition("validation", store.load("stack/ablations.parquet"))
    tables = evaluation_tables(
        validation, test, ablations, headline, threshold, evaluation.resamples, seed
    )
    by_method = {method: store.load(f"cross_validation/{method}.parquet") for method in resampling}
    tables |= cross_validation_tables(by_method, threshold)
    store.save("evaluation.joblib", tables)
    store.save(
        "predictions.parquet", pd.concat([own.predictions for own in predicted], ignore_index=True)
    )
    for name in ("validation", "test"):
        store.save_metrics(name, partition_metrics(tables, name), source)
    store.save_metrics("cross_validation", mean_metrics(tables), source)
    for name, points in plot_data(tables).items():
        write_csv(Path("plots/data") / f"{name}.csv", points.assign(data=source))
