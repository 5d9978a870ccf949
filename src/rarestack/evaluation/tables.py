"""The tables of an evaluation. Each function takes scored rows and returns tidy frames."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.decision.confusion import confusion_at
from rarestack.evaluation.bootstrap import affordable
from rarestack.evaluation.calibration import calibration_curve
from rarestack.evaluation.curves import decision_curve, threshold_curve
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.intervals import Estimates, estimate
from rarestack.evaluation.metrics import Scored
from rarestack.evaluation.verdicts import verdicts

MOST_SUBGROUPS = 24
LEAST_SUBGROUP_ROWS = 20
LEAST_SUBGROUP_EVENTS = 5
MOST_CURVES = 4


def performance(
    evidence: Evidence,
    estimates: Estimates,
    rows: Dataset,
    resamples: int,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """The headline, which is the same tables for every kind of evidence."""
    stack = evidence.models[STACK][0]
    rivals = [name for name in evidence.models if not name.startswith("member:")]
    site, existing = rows.site, list(rows.existing_scores.columns.intersection(rivals))
    drawn = rivals if len(rivals) <= MOST_CURVES else [STACK, *{"logistic"} & {*rivals}, *existing]
    shown = {name: evidence.models[name][0] for name in drawn}
    headline = estimates.intervals[estimates.intervals["model"].isin(rivals)]
    about = {
        "evidence": evidence.kind,
        "rows": len(stack.event),
        "events": stack.event.sum(),
        "event_rate": np.average(stack.event, weights=stack.weights),
        "folds": evidence.folds,
        "repeats": len(evidence.models[STACK]),
        "groups": 0 if evidence.group is None else len(np.unique(evidence.group)),
        "resamples": affordable(resamples, len(stack.event)),
        "threshold": float(np.median(stack.threshold)),
        "why_no_intervals": estimates.why_none or "",
    }
    tables = {
        "evidence": pd.DataFrame([about]),
        "headline": headline.assign(events=about["events"], evidence=evidence.kind),
        "curves": pd.concat(threshold_curve(own).assign(model=name) for name, own in shown.items()),
        "calibration": calibration_curve(stack.event, stack.risk, stack.weights),
        "decision_curve": decision_curve(shown),
        "subgroups": _subgroups(evidence.only(STACK), rows.subgroups, resamples, seed),
        "differences": estimates.differences,
    }
    if len(rivals) > 1:
        tables["verdicts"] = verdicts(estimates.differences.query("model in @rivals"))
    if site is not None and 1 < len(np.unique(site)) <= MOST_SUBGROUPS:
        tables["sites"] = _sites(evidence.only(*drawn), site, resamples, seed)
    return {name: table for name, table in tables.items() if len(table)}


def model_table(models: dict[str, list[Scored]], partition: str) -> pd.DataFrame:
    """The confusion counts are of rows, whatever their weights."""
    return pd.DataFrame(
        {"model": name, "partition": partition}
        | model.headline()
        | asdict(confusion_at(model.event, model.risk, model.threshold))
        for name, (model,) in models.items()
    )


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


def _sites(evidence: Evidence, site: Array, resamples: int, seed: int) -> pd.DataFrame:
    """Each site alone. The question is then about that site, so its people are resampled."""
    table = []
    for name in np.unique(site):
        own = evidence.take(np.flatnonzero(site == name))
        own = replace(own, group=None, folds=0 if evidence.kind == "sites" else evidence.folds)
        table += [{"site": name} | line for line in _part(own, resamples, seed)]
    return pd.DataFrame(table)


def _subgroups(
    evidence: Evidence, subgroups: pd.DataFrame, resamples: int, seed: int
) -> pd.DataFrame:
    resamples, table = affordable(resamples, len(evidence.first.event)), []
    for name, column in subgroups.items():
        levels = column.fillna("(missing)")
        sizes = levels.value_counts().sort_index().nlargest(MOST_SUBGROUPS)
        # Rare levels are pooled: they support no estimate, and could name a person.
        levels = levels.where(levels.isin(sizes.index[sizes >= LEAST_SUBGROUP_ROWS]), "(other)")
        for level, rows in sorted(levels.groupby(levels).indices.items()):
            (line,) = _part(evidence.take(rows), resamples, seed)
            table.append({"column": name, "level": level} | line)
    return pd.DataFrame(table).drop(columns="model", errors="ignore")


def _part(evidence: Evidence, resamples: int, seed: int) -> list[dict[str, object]]:
    """A line for each model on some of the rows; only counts, where events are too few."""
    rows, events = len(evidence.first.event), int(evidence.first.event.sum())
    lines = {name: {"model": name, "rows": rows, "events": events} for name in evidence.models}
    if min(events, rows - events) >= LEAST_SUBGROUP_EVENTS:
        for name, own in estimate(evidence, resamples, seed).intervals.groupby("model"):
            found = own.set_index("metric")
            shown = ["roc_auc", "pr_auc", "precision", "recall", "observed_expected"]
            lines[str(name)] |= found.loc[shown, "value"].to_dict()
            for metric in ("roc_auc", "observed_expected"):
                lines[str(name)] |= {
                    f"{metric}_{end}": found.loc[metric, end] for end in ("low", "high")
                }
    return list(lines.values())
