"""The tables of an evaluation. Each function takes scored rows and returns tidy frames."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, Tables
from rarestack.core.parallel import run_together
from rarestack.decision.confusion import confusion_at
from rarestack.decision.rules import choose_threshold
from rarestack.evaluation.bootstrap import MOST_UNITS, Units, affordable
from rarestack.evaluation.calibration import calibration_bands
from rarestack.evaluation.calibration_curve import risk_distribution, smooth_calibration
from rarestack.evaluation.curves import decision_curve, threshold_curve
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.intervals import Estimates
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.subgroups import MOST_LEVELS, site_table, subgroup_table
from rarestack.evaluation.verdicts import verdicts
from rarestack.settings.sections import Threshold

MOST_CURVES = 4


def headline_tables(
    evidence: Evidence,
    estimates: Estimates,
    rows: Dataset,
    resamples: int,
    seed: int,
) -> Tables:
    """The headline, which is the same tables for every kind of evidence."""
    stack = evidence.stack
    rivals = [name for name in evidence.models if not name.startswith("member:")]
    site, existing = rows.site, list(rows.existing_scores.columns.intersection(rivals))
    drawn = rivals if len(rivals) <= MOST_CURVES else [STACK, *{"logistic"} & {*rivals}, *existing]
    headline = estimates.intervals[estimates.intervals["model"].isin(rivals)]
    about = {
        "evidence": evidence.kind,
        "rows": len(stack.event),
        "events": stack.event.sum(),
        "event_rate": np.average(stack.event, weights=stack.weights),
        "folds": evidence.folds,
        "repeats": len(evidence.models[STACK]),
        "groups": 0 if evidence.group is None else len(np.unique(evidence.group)),
        "is_weighted": "weight" in rows.outcomes,
        "is_survey": evidence.design is not None,
        "has_repeats": evidence.person is not None,
        "resamples": affordable(resamples, len(stack.event)),
        "is_pooled": len(Units.of(evidence, seed)) == MOST_UNITS,
        "threshold": float(np.median(stack.threshold)),
        "why_no_intervals": estimates.why_none or "",
    }
    tables = {
        "evidence": pd.DataFrame([about]),
        "headline": headline.assign(events=about["events"], evidence=evidence.kind),
        **_curve_tables(evidence.only(*drawn), seed),
        "subgroups": subgroup_table(evidence.only(STACK), rows.subgroups, resamples, seed),
        "differences": estimates.differences,
    }
    if len(rivals) > 1:
        tables["verdicts"] = verdicts(estimates.differences.query("model in @rivals"))
    if site is not None and 1 < len(np.unique(site)) <= MOST_LEVELS:
        tables["sites"] = site_table(evidence.only(*drawn), site, resamples, seed)
    return {name: table for name, table in tables.items() if len(table)}


def _curve_tables(evidence: Evidence, seed: int) -> Tables:
    stack, shown = evidence.stack, {name: own[0] for name, own in evidence.models.items()}
    makers = {
        "curves": lambda: pd.concat(
            threshold_curve(own).assign(model=name) for name, own in shown.items()
        ),
        "calibration": lambda: calibration_bands(stack.event, stack.risk, stack.weights),
        "calibration_curve": lambda: smooth_calibration(evidence, seed),
        "risk_histogram": lambda: risk_distribution(stack, is_logged=False),
        "risks_by_outcome": lambda: risk_distribution(stack, is_logged=True),
        "decision_curve": lambda: decision_curve(shown),
    }
    return dict(zip(makers, run_together(*makers.values()), strict=True))


def model_table(models: dict[str, list[Scored]], partition: str) -> pd.DataFrame:
    """The confusion counts are of rows, whatever their weights."""
    return pd.DataFrame(
        {"model": name, "partition": partition}
        | model.headline()
        | asdict(confusion_at(model.event, model.risk, model.threshold))
        for name, (model,) in models.items()
    )


def ablation_table(stack: Scored, risks: pd.DataFrame, rule: Threshold) -> pd.DataFrame:
    """`risks` has a column for each variant of the stack, on the same validation rows."""
    variants = {"Full stack": [stack]}
    for name, risk in risks.items():
        threshold = choose_threshold(stack.event, risk.to_numpy(), rule, stack.weight)
        variants[str(name)] = [Scored(stack.event, risk.to_numpy(), threshold, stack.weight)]
    return model_table(variants, "validation").rename(columns={"model": "variant"})


def flow_table(
    rows_read: int, exclusions: list[tuple[str, int]], events: dict[str, Array]
) -> pd.DataFrame:
    """From the file to the partitions, whose outcomes are `events`."""
    kept = sum(map(len, events.values()))
    late = rows_read - sum(count for _, count in exclusions) - kept
    steps: list[tuple[str, int, int | None]] = [("Read", rows_read, None)]
    steps += [(f"Excluded: {reason}", count, None) for reason, count in exclusions]
    if late:
        steps.append(("Excluded: later than their group's partition", late, None))
    if len(events) > 1:
        steps.append(("Analysed", kept, int(sum(own.sum() for own in events.values()))))
    steps += [(name.capitalize(), len(own), int(own.sum())) for name, own in events.items()]
    return pd.DataFrame(steps, columns=["step", "rows", "events"]).astype({"events": "Int64"})
