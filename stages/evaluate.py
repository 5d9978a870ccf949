"""Measure every model on the held-out rows."""

from pathlib import Path

import pandas as pd

from rarestack.core.files import write_csv
from rarestack.evaluation import evidence
from rarestack.evaluation.cross_validation import cross_validation_tables, mean_metrics
from rarestack.evaluation.curves import plot_data, threshold_curve
from rarestack.evaluation.evidence import STACK
from rarestack.evaluation.metrics import Scored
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
    outcomes = {p: store.load(f"split/{p}_outcomes.parquet") for p in ("validation", "test")}
    groups = {p: own["group"].to_numpy() if "group" in own else None for p, own in outcomes.items()}
    thresholds = store.load("thresholds.json")

    def scored(risks: pd.DataFrame, part: str) -> dict[str, Scored]:
        event = outcomes[part]["event"].to_numpy()
        return {name: Scored(event, risks[name].to_numpy(), thresholds[name]) for name in risks}

    models = {part: scored(store.all_risks(baselines, part), part) for part in outcomes}
    stack = models["validation"][STACK]
    variants = {"Full stack": stack} | scored(store.load("stack/ablations.parquet"), "validation")
    subgroups = store.load("split/test_subgroups.parquet")
    folded = {method: store.load(f"cross_validation/{method}.parquet") for method in resampling}
    tables = {
        **evidence.performance(
            models["test"], subgroups, groups["test"], evaluation.resamples, seed
        ),
        **cross_validation_tables(folded, threshold),
        "models": pd.concat(evidence.model_table(models[part], part) for part in models),
        "ablations": evidence.model_table(variants, "validation").rename(
            columns={"model": "variant"}
        ),
        "objective": threshold_curve(stack.event, stack.risk, threshold.weights),
        "rules": evidence.rule_table(stack, threshold),
        "stability": evidence.threshold_stability(stack, groups["validation"], threshold, seed),
    }
    store.save_tables("evaluation", tables)
    for part in models:
        store.save_metrics(part, models[part][STACK].headline(), source)
    store.save_metrics("cross_validation", mean_metrics(tables), source)
    for name, points in plot_data(tables).items():
        write_csv(Path("plots/data") / f"{name}.csv", points.assign(data=source))
