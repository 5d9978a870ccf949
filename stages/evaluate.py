"""Measure every model on the held-out rows."""

from pathlib import Path

import pandas as pd

from rarestack.core.files import write_csv
from rarestack.decision.zones import Zones
from rarestack.evaluation.comparison import comparable_scores, row_identities
from rarestack.evaluation.cross_validation import cross_validation_tables, mean_metrics
from rarestack.evaluation.curves import plot_data
from rarestack.evaluation.study import (
    HeldOut,
    evaluation_tables,
    partition_metrics,
    with_partitions,
)
from rarestack.evaluation.zones import refitted_zone_table, zone_table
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
    partitions = store.load("split/rows.joblib")
    identity = row_identities(store.load("cohort/strata.parquet")["key"].to_numpy())
    comparable = [comparable_scores(validation.evidence, identity[partitions["validation"]])]
    if (evidence := store.load("headline/evidence.json")) == "test":
        headline, predicted = test, [validation, test]
        zones = zone_table(
            Zones(**store.load("zones.json")["stack"]), test.evidence.models["stack"][0]
        )
    else:
        outcomes = with_partitions(store.load("cohort/all_outcomes.parquet"), partitions)
        scores = store.load("headline/scores.parquet")
        headline = HeldOut.refitted(evidence, outcomes, scores, threshold)
        predicted, zones = [headline], refitted_zone_table(scores, threshold)
        comparable.append(comparable_scores(headline.evidence, identity))
    ablations = partition("validation", store.load("stack/ablations.parquet"))
    tables = evaluation_tables(
        validation, test, ablations, headline, threshold, evaluation.resamples, seed
    )
    by_method = {method: store.load(f"cross_validation/{method}.parquet") for method in resampling}
    tables |= cross_validation_tables(by_method, threshold) | {"zones": zones}
    store.save("comparable.parquet", pd.concat(comparable, ignore_index=True))
    store.save("evaluation.joblib", tables)
    store.save(
        "predictions.parquet", pd.concat([own.predictions for own in predicted], ignore_index=True)
    )
    for name in ("validation", "test"):
        store.save_metrics(name, partition_metrics(tables, name), source)
    store.save_metrics("cross_validation", mean_metrics(tables), source)
    for name, points in plot_data(tables).items():
        write_csv(Path("plots/data") / f"{name}.csv", points.assign(data=source))
