"""The tables of an evaluation. Each function takes scored rows and returns a tidy frame."""

from dataclasses import asdict
from typing import get_args

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.decision.confusion import confusion_at
from rarestack.decision.rules import Unattainable, choose_threshold, describe_rule
from rarestack.evaluation.bootstrap import metric_draws, resampled, with_intervals
from rarestack.evaluation.calibration import calibration_curve, calibration_line
from rarestack.evaluation.curves import decision_curve, threshold_curve
from rarestack.evaluation.delong import delong_p
from rarestack.evaluation.metrics import HEADLINE, Scored
from rarestack.settings.sections import Rule, Threshold

STACK = "stack"
MOST_SUBGROUPS = 24
LEAST_SUBGROUP_ROWS = 20
LEAST_SUBGROUP_EVENTS = 5
SIDE_RESAMPLES = 200


def performance(
    models: dict[str, Scored],
    subgroups: pd.DataFrame,
    group: Array | None,
    resamples: int,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """How the stack does on held-out rows, beside the other `models`: tables by name."""
    stack, draws = models[STACK], metric_draws(models, group, resamples, seed)
    values = {name: model.metrics() for name, model in models.items()}
    intervals = [with_intervals(values[name], draws[name]).assign(model=name) for name in models]
    line = calibration_line(stack.event, stack.risk, group).assign(model=STACK)
    differences = [
        with_intervals(
            {metric: values[STACK][metric] - values[name][metric] for metric in HEADLINE},
            (draws[STACK] - draws[name])[list(HEADLINE)],
        ).assign(model=name, delong_p=delong_p(stack.event, stack.risk, model.risk, group))
        for name, model in models.items()
        if name != STACK
    ]
    shown = {name: models[name] for name in (STACK, "logistic") if name in models}
    curves = [threshold_curve(m.event, m.risk).assign(model=name) for name, m in shown.items()]
    tables = {
        "intervals": pd.concat([*intervals, line], ignore_index=True),
        "curves": pd.concat(curves, ignore_index=True),
        "calibration": calibration_curve(stack.event, stack.risk),
        "decision_curve": decision_curve(stack.event, {n: m.risk for n, m in shown.items()}),
    }
    if differences:
        tables["differences"] = pd.concat(differences, ignore_index=True)
    if by_level := _subgroups(stack, subgroups, group, seed):
        tables["subgroups"] = pd.DataFrame(by_level)
    return tables


def model_table(models: dict[str, Scored], partition: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": name, "partition": partition}
        | model.headline()
        | asdict(confusion_at(model.event, model.risk, model.threshold))
        for name, model in models.items()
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


def _subgroups(
    stack: Scored, subgroups: pd.DataFrame, group: Array | None, seed: int
) -> list[dict[str, object]]:
    table: list[dict[str, object]] = []
    for name, column in subgroups.items():
        levels = column.fillna("(missing)")
        sizes = levels.value_counts().sort_index().nlargest(MOST_SUBGROUPS)
        # Rare levels are pooled: they support no estimate, and could name a person.
        levels = levels.where(levels.isin(sizes.index[sizes >= LEAST_SUBGROUP_ROWS]), "(other)")
        for level, rows in sorted(levels.groupby(levels).indices.items()):
            own = stack.take(rows)
            events = int(own.event.sum())
            entry = {"column": name, "level": level, "rows": len(rows), "events": events}
            if min(events, len(rows) - events) >= LEAST_SUBGROUP_EVENTS:
                within = None if group is None else group[rows]
                draws = metric_draws({STACK: own}, within, SIDE_RESAMPLES, seed)[STACK]
                metrics = own.metrics()
                shown = ("roc_auc", "pr_auc", "precision", "recall", "observed_expected")
                low, high = draws["roc_auc"].quantile([0.025, 0.975])
                entry |= {m: metrics[m] for m in shown} | {"roc_auc_low": low, "roc_auc_high": high}
            table.append(entry)
    return table


def rule_table(validation: Scored, settings: Threshold) -> pd.DataFrame:
    """What each threshold rule would choose, and what that does on the validation rows."""
    table = []
    for rule in get_args(Rule):
        own = settings.model_copy(update={"rule": rule})
        entry: dict[str, object] = {"rule": rule, "aim": describe_rule(own)}
        try:
            threshold = choose_threshold(validation.event, validation.risk, own)
        except Unattainable:
            entry["aim"] = f"{entry['aim']}: unattainable with so few events"
        else:
            counts = confusion_at(validation.event, validation.risk, threshold)
            rates = {name: getattr(counts, name) for name in ("flagged", "precision", "recall")}
            entry |= {"threshold": threshold, **rates}
        table.append(entry)
    return pd.DataFrame(table)


def threshold_stability(
    validation: Scored, group: Array | None, settings: Threshold, seed: int
) -> pd.DataFrame:
    """The spread of the threshold when it is chosen again on resamples of the validation rows."""
    order = np.argsort(-validation.risk, kind="stable")  # sorted once, so each sweep is quick
    event, risk = validation.event[order], validation.risk[order]

    def outcome(threshold: float) -> dict[str, float]:
        counts = confusion_at(event, risk, threshold)
        rates = {name: float(getattr(counts, name)) for name in ("flagged", "precision", "recall")}
        return {"threshold": threshold, **rates}

    def choose_again(weights: Array) -> list[dict[str, float]]:
        chosen = []
        for times in weights.astype(int):
            try:
                chosen.append(
                    outcome(choose_threshold(event.repeat(times), risk.repeat(times), settings))
                )
            except Unattainable:
                chosen.append(outcome(0.0))
        return chosen

    in_order = None if group is None else group[order]
    batches = resampled(choose_again, len(event), in_order, SIDE_RESAMPLES, seed)
    draws = pd.DataFrame([draw for batch in batches for draw in batch])
    return with_intervals(outcome(validation.threshold), draws)
