"""The outcome: a category, or a measurement against its limits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.schema.cells import code_text
from rarestack.settings.sections import Label

_YES_NO = {"1": "0", "yes": "no", "y": "n", "t": "f"}


@dataclass(frozen=True)
class Outcome:
    """`table` has `event`; for a measurement also `measurement` and `margin`."""

    table: pd.DataFrame
    label: Label
    notes: list[str]


def label_rows(
    values: pd.Series, by: pd.Series | None, label: Label, is_training: bool = True
) -> Outcome:
    """Label rows whose outcome is known. The returned settings name the event's value."""
    if is_training and by is not None:  # another file may well lack a level
        _check_limit_keys(by, label)
    outcome = _measured(values, by, label) if label.is_measured else _categorical(values, label)
    events = int(outcome.table["event"].sum())
    if events in (0, len(values)):
        raise UserError(
            f"{label.column!r} gives {events:,} events and {len(values) - events:,} other rows. "
            "Both are needed: check label.positive, or the limits."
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
    if not label.is_measured:
        return f"is {label.positive}"
    sides = [("above", label.uln), ("below", label.lln)]
    return "is " + " or ".join(f"{word} {_spell(limits)}" for word, limits in sides if limits)


def _spell(limits: dict[str, float]) -> str:
    if list(limits) == ["default"]:
        return f"{limits['default']:g}"
    names = {"default": "otherwise"}
    return ", ".join(f"{limit:g} ({names.get(level, level)})" for level, limit in limits.items())


def level_key(text: str) -> str:
    """The same for 1, 1.0 and TRUE, and in any case."""
    return (code_text(text) or text).casefold()


def _categorical(values: pd.Series, label: Label) -> Outcome:
    place, texts = pd.factorize(values)
    keys = pd.Series([level_key(text) for text in texts], dtype="str").take(place)
    counts = keys.value_counts().sort_index()
    found = ", ".join(f"{key!r} ({count:,} rows)" for key, count in counts.head(8).items())
    if len(counts) != 2:
        remedy = (
            "For a measurement give a limit (--above, --below, label.uln or label.lln); otherwise "
            "recode it, or list values that mean unknown under cohort.missing_codes."
        )
        raise UserError(
            f"{label.column!r} should hold two values, but holds {len(counts):,}: {found}. "
            + (remedy if len(counts) > 2 else "Both events and other rows are needed.")
        )
    notes = []
    if label.positive is not None:
        positive = level_key(label.positive)
        if positive not in counts:
            raise UserError(
                f"label.positive is {label.positive!r}, but {label.column!r} holds {found}."
            )
    else:
        usual = [yes for yes, no in _YES_NO.items() if {yes, no} == set(counts.index)]
        positive = usual[0] if usual else str(counts.idxmin())
        if counts[positive] > counts.min() or (not usual and counts.min() == counts.max()):
            raise UserError(
                f"{label.column!r} holds {found}, so the event is not clearly the rare one. "
                "Name it with label.positive or --positive."
            )
    spelt = min(code_text(text) or text for text in texts if level_key(text) == positive)
    if label.positive is None and positive not in _YES_NO:
        notes.append(f"The event is {label.column} = {spelt}, the rarer of its two values.")
    table = pd.DataFrame({"event": (keys == positive).to_numpy(int)}, index=values.index)
    return Outcome(table, label.model_copy(update={"positive": spelt}), notes)


def _measured(values: pd.Series, by: pd.Series | None, label: Label) -> Outcome:
    margins, notes = [], []
    for setting, sign, limits in (("uln", 1, label.uln), ("lln", -1, label.lln)):
        if limits:
            limit, defaulted = _limits(limits, by, f"label.{setting}")
            margins.append(sign * (values.to_numpy() - limit))
            if defaulted:
                notes.append(f"{defaulted:,} rows took the default limit of label.{setting}.")
    margin = np.max(margins, axis=0)
    table = pd.DataFrame(
        {"event": (margin > 0).astype(int), "measurement": values, "margin": margin}
    )
    return Outcome(table, label, notes)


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


def _check_limit_keys(by: pd.Series, label: Label) -> None:
    levels = sorted(by.dropna().unique())
    known = {"default", *map(level_key, levels)}
    for setting, limits in (("uln", label.uln), ("lln", label.lln)):
        if unmatched := [key for key in limits or {} if level_key(key) not in known]:
            raise UserError(
                f"label.{setting} has a limit for {listed(unmatched)}, but the levels of "
                f"{by.name!r} are {listed(levels)}. Correct the key, or cohort.levels."
            )
