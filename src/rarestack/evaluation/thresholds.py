"""What other rules would choose on the validation rows, and how steady the choice is."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.decision.confusion import confusion_at
from rarestack.decision.rules import Unattainable, choose_threshold, describe_rule
from rarestack.evaluation.bootstrap import Units, resampled
from rarestack.evaluation.evidence import STACK, Evidence
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import Rule, Threshold

RESAMPLES = 200


def rule_table(validation: Scored, settings: Threshold) -> pd.DataFrame:
    table = []
    for rule in get_args(Rule):
        own = settings.model_copy(update={"rule": rule})
        try:
            threshold = choose_threshold(validation.event, validation.risk, own, validation.weight)
        except Unattainable:
            table.append(
                {"rule": rule, "aim": f"{describe_rule(own)}: unattainable with so few events"}
            )
        else:
            table.append(
                {"rule": rule, "aim": describe_rule(own), **_effects(validation, threshold)}
            )
    return pd.DataFrame(table)


def threshold_stability(validation: Evidence, settings: Threshold, seed: int) -> pd.DataFrame:
    """The middle 95% of the thresholds that the rule chooses on resamples, and of their effects."""
    order = np.argsort(-validation.stack.risk, kind="stable")  # so each sweep is quick
    ordered = validation.only(STACK).take(order)
    stack, rows = ordered.first, np.arange(len(order))
    # A rule counts whole rows, and a survey's bootstrap draws fractions of them.
    units = Units.of(replace(ordered, design=None), seed)

    def choose_again(batch: Array) -> list[dict[str, Any]]:
        chosen = []
        for times in batch.astype(int):
            drawn = stack.take(rows.repeat(times[units.of_row]))
            try:
                threshold = choose_threshold(drawn.event, drawn.risk, settings, drawn.weight)
            except Unattainable:
                threshold = 0.0
            chosen.append(_effects(stack, threshold))
        return chosen

    batches = resampled(choose_again, units, RESAMPLES, seed)
    draws = pd.DataFrame([draw for batch in batches for draw in batch])
    spread = {"low": draws.quantile(0.025), "high": draws.quantile(0.975)}
    table = pd.DataFrame({"value": _effects(stack, stack.threshold), **spread})
    return table.rename_axis("metric").reset_index()


def _effects(scored: Scored, threshold: float) -> dict[str, Any]:
    counts = confusion_at(scored.event, scored.risk, threshold, scored.weight)
    rates = {name: float(getattr(counts, name)) for name in ("flagged", "precision", "recall")}
    return {"threshold": threshold, **rates}
