"""Measure the stack on the held-out rows: all that an experiment needs."""

from pathlib import Path

import pandas as pd

from rarestack.core.files import write_csv
from rarestack.decision.zones import Zones
from rarestack.evaluation.comparison import comparable_scores, row_identities
from rarestack.evaluation.cross_validation import cross_validation_tables, mean_metrics
from rarestack.evaluation.study import HeldOut, StudyScores, plot_data, with_partitions
from rarestack.evaluation.zones import refitted_zone_table, zone_table
from rarestack.settings.sections import Threshold
from stages import store


def run(source: str, threshold: Threshold, baselines: list[str], resampling: list[str]) -> None:
    risks, thresholds = store.load_risks(baselines), store.load("thresholds.json")

    def partition(name: str) -> HeldOut:
        outcomes = store.load(f"split/{name}_outcomes.parquet").assign(partition=name)
        return HeldOut.partition(name, outcomes, risks.loc[name], thresholds)

    validation, test = partition("validation"), partition("test")
    partitions = store.load("split/rows.joblib")
    identity = row_identities(store.load("cohort/strata.parquet")["key"].to_numpy())
    comparable = [comparable_scores(validation.evidence, identity[partitions["validation"]])]
    if (evidence := store.load("split/evidence.json")) == "test":
        refitted = None
        zones = zone_table(Zones(**store.load("zones.json")["stack"]), test.evidence.stack)
    else:
        outcomes = with_partitions(store.load("cohort/all_outcomes.parquet"), partitions)
        by_fold = store.load("hold_out.joblib")
        refitted = HeldOut.refitted(evidence, outcomes, by_fold, threshold)
        zones = refitted_zone_table(by_fold, threshold)
        comparable.append(comparable_scores(refitted.evidence, identity))
    scores = StudyScores(validation, test, refitted)
    by_method = {method: store.load(f"cross_validation/{method}.parquet") for method in resampling}
    tables = cross_validation_tables(by_method, threshold) | {"zones": zones}
    store.save("scores.joblib", (scores, tables))
    store.save("comparable.parquet", pd.concat(comparable, ignore_index=True))
    store.save("predictions.parquet", scores.predictions)
    for own in (validation.evidence, test.evidence):
        store.save_metrics(own.kind, own.stack.headline(), source)
    store.save_metrics("cross_validation", mean_metrics(tables), source)
    for name, points in plot_data(scores, threshold).items():
        write_csv(Path("plots/data") / f"{name}.csv", points.assign(data=source))
