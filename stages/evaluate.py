"""Measure every model on the held-out rows."""

from pathlib import Path

from rarestack.core.files import write_csv
from rarestack.evaluation.cross_validation import mean_metrics
from rarestack.evaluation.curves import plot_data
from rarestack.evaluation.study import HeldOut, evaluation_tables, headline_metrics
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
    risks = store.load_risks(baselines)
    tables = evaluation_tables(
        HeldOut(store.load("split/validation_outcomes.parquet"), risks.loc["validation"]),
        HeldOut(store.load("split/test_outcomes.parquet"), risks.loc["test"]),
        store.load("stack/ablations.parquet"),
        store.load("split/test_subgroups.parquet"),
        {method: store.load(f"cross_validation/{method}.parquet") for method in resampling},
        store.load("thresholds.json"),
        threshold,
        evaluation.resamples,
        seed,
    )
    store.save("evaluation.joblib", tables)
    for part in ("validation", "test"):
        store.save_metrics(part, headline_metrics(tables, part), source)
    store.save_metrics("cross_validation", mean_metrics(tables), source)
    for name, points in plot_data(tables).items():
        write_csv(Path("plots/data") / f"{name}.csv", points.assign(data=source))
