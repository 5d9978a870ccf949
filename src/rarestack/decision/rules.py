"""The rules that choose a threshold from scored, labelled rows."""

import math
from typing import Any

import numpy as np

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.decision.confusion import Confusion, sweep
from rarestack.settings.sections import ObjectiveWeights, Threshold

ROUNDING = 1e-10


class Unattainable(UserError):
    """No threshold can keep the rule's promise on these rows."""


def choose_threshold(
    event: Array, risk: Array, settings: Threshold, weight: Array | None = None
) -> float:
    """Of equally good thresholds, the highest."""
    return clear_of_rounding(_lowest_flagged(event, risk, settings, weight))


def clear_of_rounding(score: float) -> float:
    """Just below `score`, whose last digits vary with the batch that a row is scored in."""
    return score * (1 - ROUNDING)


def _lowest_flagged(event: Array, risk: Array, settings: Threshold, weight: Array | None) -> float:
    if settings.rule == "recall":
        weight = None if weight is None else weight[event == 1]
        return recall_floor(risk[event == 1], settings.recall_floor, settings.confidence, weight)
    thresholds, counts = sweep(event, risk, weight)
    flag_none = float(thresholds[0] * (1 + 10 * ROUNDING) + 1e-300)
    if settings.rule == "budget":
        affordable = thresholds[counts.flagged <= settings.alert_budget]
        return float(affordable[-1]) if len(affordable) else flag_none
    if settings.rule == "cost":
        saving = settings.cost_ratio * counts.tp - counts.fp
        return float(thresholds[saving.argmax()]) if saving.max() > 0 else flag_none
    gains = objective(counts, settings.weights)
    nobody = Confusion(tn=counts.fp[-1], fp=0, fn=counts.tp[-1], tp=0)
    is_worth_flagging = gains.max() > objective(nobody, settings.weights)
    return float(thresholds[gains.argmax()]) if is_worth_flagging else flag_none


def objective(counts: Confusion, weights: ObjectiveWeights) -> Any:
    shares = weights.model_dump()
    return sum(share * getattr(counts, name) for name, share in shares.items()) / sum(
        shares.values()
    )


def recall_floor(
    event_risks: Array, floor: float, confidence: float, weight: Array | None = None
) -> float:
    """The highest threshold whose recall on new rows is at least `floor` with `confidence`.

    The k-th lowest of n event scores misses more than 1 - floor of future events only if fewer
    than k of the n fell in that lowest share, which is a binomial tail. The guarantee needs
    events that are independent, and drawn like the future ones; groups or drift void it.
    """
    from scipy.special import bdtrc

    weight = np.ones(len(event_risks)) if weight is None else weight
    count = round(weight.sum() ** 2 / (weight @ weight)) if len(weight) else 0  # Kish's
    safe = int((bdtrc(np.arange(count), count, 1 - floor) >= confidence).sum())
    if safe == 0:
        needed = math.ceil(math.log(1 - confidence) / math.log(floor))
        raise Unattainable(
            f"A recall of {floor:.0%} with {confidence:.0%} confidence is unattainable with "
            f"{count:,} validation events; it takes {needed:,}. Lower threshold.recall_floor or "
            "threshold.confidence, or raise split.validation."
        )
    order = np.argsort(event_risks)
    missed = (weight[order].cumsum() - weight[order]) / weight.sum()
    return float(event_risks[order][missed <= (safe - 1 + 1e-6) / count][-1])


def describe_rule(settings: Threshold) -> str:
    names = {"f1_pos": "F1", "f1_macro": "macro-F1", "balanced_accuracy": "balanced accuracy"}
    terms = [f"{w:g} × {names[name]}" for name, w in settings.weights.model_dump().items() if w]
    return {
        "weights": "maximise " + " + ".join(terms),
        "cost": f"minimise cost, a missed event counting as {settings.cost_ratio:g} false alarms",
        "budget": f"flag at most {100 * settings.alert_budget:g}% of rows",
        "recall": f"find at least {100 * settings.recall_floor:g}% of events, with "
        f"{100 * settings.confidence:g}% confidence",
    }[settings.rule]
