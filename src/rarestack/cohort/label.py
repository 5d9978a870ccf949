"""The outcome: a category, or a measurement against its limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import option
from rarestack.schema.cells import code_text, level_key
from rarestack.settings.sections import Label

_YES_NO = {"1": "0", "yes": "no", "y": "n", "t": "f"}
# For each kind of limit: its words, the side on which events lie, and whether it is included.
_SIDES = {
    "uln": ("above", 1, False),
    "at_least": ("at least", 1, True),
    "lln": ("below", -1, False),
    "at_most": ("at most", -1, True),
}


@dataclass(frozen=True)
class Outcome:
    # `event`; for a measurement also `measurement` and `margin`.
    table: pd.DataFrame
    # With the event's value named, and the values of the other rows.
    label: Label
    negatives: list[str] | None
    notes: list[str]


def label_rows(
    values: pd.Series, by: pd.Series | None, label: Label, negatives: list[str] | None = None
) -> Outcome:
    """Label rows whose outcome is known. Given `negatives`, any further value is refused."""
    if label.is_measured:
        outcome = _measured(values, by, label)
    else:
        outcome = _categorical(values, label, negatives)
    events = int(outcome.table["event"].sum())
    if events in (0, len(values)):
        raise UserError(
            f"{label.column!r} {event_definition(outcome.label)} in {events:,} of {len(values):,} "
            "rows. Both classes are needed: events, and other rows."
        )
    return outcome


def margin_past(measurement: ArrayLike | None, limit: ArrayLike | None, event: Array) -> Array:
    """How far past its limit each measurement lies, in whichever direction marks an event."""
    if measurement is None or limit is None:
        raise UserError("Graded labels need both `measurement` and `limit`.")
    above = np.asarray(measurement, float) - np.asarray(limit, float)
    if not np.isfinite(above).all():
        raise UserError("`measurement` and `limit` must be finite in every row.")
    for margin in (above, -above):
        # A value exactly at the limit may count either way.
        if ((margin > 0) == event)[margin != 0].all():
            return np.where((margin == 0) & (event == 1), np.finfo(float).tiny, margin)
    raise UserError("y is neither `measurement > limit` nor `measurement < limit`.")


def event_definition(label: Label) -> str:
    sides = [f"{_SIDES[key][0]} {_spell(limits)}" for key, limits in label.limits.items()]
    return "is " + " or ".join(sides or label.positives)


def event_phrase(label: Label, name: str) -> str:
    """As in "ALT above 40", or "stroke = 1"."""
    definition = event_definition(label).removeprefix("is ")
    return f"{name} {definition}" if label.is_measured else f"{name} = {definition}"


def _spell(limits: dict[str, float]) -> str:
    if list(limits) == ["default"]:
        return f"{limits['default']:g}"
    names = {"default": "otherwise"}
    return ", ".join(f"{limit:g} ({names.get(level, level)})" for level, limit in limits.items())


def _categorical(values: pd.Series, label: Label, negatives: list[str] | None) -> Outcome:
    place, texts = pd.factorize(values)
    keys = pd.Series([level_key(text) for text in texts], dtype="str").take(place)
    counts = keys.value_counts().sort_index()
    spelt = {level_key(text): code_text(text) or text for text in sorted(texts, reverse=True)}
    shown = [f"{spelt[key]!r} ({count:,} rows)" for key, count in counts.head(8).items()]
    holds = f"{label.column!r} holds {len(counts):,} values: {', '.join(shown)}"
    positives, notes = [level_key(value) for value in label.positives], []
    if not positives:
        positives = [_usual_event(counts, holds)]
        if positives[0] not in _YES_NO:
            notes.append(f"The event is {label.column} = {spelt[positives[0]]}, the rarer value.")
    elif negatives is None and (absent := [key for key in positives if key not in counts]):
        raise UserError(f"{option('label.positive')} names {listed(absent)}, but {holds}.")
    others = [key for key in counts.index if key not in positives]
    if negatives is not None and (new := [spelt[key] for key in others if key not in negatives]):
        raise UserError(
            f"{label.column!r} holds {listed(new)}, which the study's outcome never did. Recode "
            f"that, or name what means a gap with {option('data.missing')}."
        )
    if len(others) > 1:
        notes.append(
            f"Counted as no event: {label.column} = {listed(spelt[key] for key in others)}."
        )
    named = [spelt.get(key, key) for key in positives]
    label = label.model_copy(update={"positive": named if len(named) > 1 else named[0]})
    table = pd.DataFrame({"event": keys.isin(positives).to_numpy(int)}, index=values.index)
    return Outcome(table, label, others, notes)


def _usual_event(counts: pd.Series, holds: str) -> str:
    positive = option("label.positive")
    if len(counts) < 2:
        raise UserError(f"{holds}. Both events and other rows are needed.")
    if len(counts) > 2:
        raise UserError(
            f"{holds}. Name the event with {positive}, and what means unknown with "
            f"{option('data.missing')}; or for a measurement give a limit, with "
            f"{option('label.uln')} or {option('label.lln')}."
        )
    usual = [yes for yes, no in _YES_NO.items() if {yes, no} == set(counts.index)]
    event = usual[0] if usual else str(counts.idxmin())
    if counts[event] > counts.min() or (not usual and counts.min() == counts.max()):
        raise UserError(
            f"{holds}, so the event is not clearly the rare one. Name it with {positive}."
        )
    return event


def _measured(values: pd.Series, by: pd.Series | None, label: Label) -> Outcome:
    margins, notes = [], []
    for key, limits in label.limits.items():
        _, sign, is_included = _SIDES[key]
        limit, defaulted = _limits(limits, by, f"label.{key}")
        margin = sign * (values.to_numpy() - limit)
        margins.append(np.where(is_included & (margin == 0), np.finfo(float).tiny, margin))
        if defaulted:
            notes.append(f"{defaulted:,} rows took the default limit of label.{key}.")
    margin = np.max(margins, axis=0)
    table = pd.DataFrame({"event": (margin > 0) * 1, "measurement": values, "margin": margin})
    return Outcome(table, label, None, notes)


def _limits(limits: dict[str, float], by: pd.Series | None, setting: str) -> tuple[Array, int]:
    """Each row's limit, and how many rows took the default for want of their own."""
    if by is None:
        return np.array(limits["default"]), 0
    place, levels = pd.factorize(by)
    own = {level_key(level): limit for level, limit in limits.items() if level != "default"}
    limit = np.array([*(own.get(level_key(level), np.nan) for level in levels), np.nan])[place]
    lacking = np.isnan(limit)
    if lacking.any() and "default" not in limits:
        raise UserError(
            f"{lacking.sum():,} rows have a level of {by.name!r} with no limit in {setting}: "
            f"{listed(by[lacking].fillna('(missing)').unique())}. Add it, or a `default`."
        )
    return np.where(lacking, limits.get("default", np.nan), limit), int(lacking.sum())


def check_limit_keys(by: pd.Series, label: Label) -> None:
    levels = sorted(by.dropna().unique())
    known = {"default", *map(level_key, levels)}
    for setting, limits in label.limits.items():
        if unmatched := [key for key in limits if level_key(key) not in known]:
            raise UserError(
                f"label.{setting} has a limit for {listed(unmatched)}, but the levels of "
                f"{by.name!r} are {listed(levels)}. Correct the key, or cohort.levels."
            )
