"""A refusal names a remedy that its reader can take there and then: a key, a flag or a keyword."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Interface = Literal["settings", "flags", "keywords"]

FLAGS = {
    "data.path": "--data",
    "data.files": "--cdc-file",
    "data.decimal": "--decimal",
    "data.day_first": "--day-first or --month-first",
    "data.encoding": "--encoding",
    "data.sheet": "--sheet",
    "data.missing": "--missing",
    "cohort.id": "--id",
    "cohort.person": "--person",
    "cohort.weight": "--weight",
    "cohort.strata": "--strata",
    "cohort.psu": "--psu",
    "cohort.subgroups": "--subgroup",
    "cohort.existing_scores": "--existing-score",
    "cohort.drop": "--drop",
    "cohort.categorical": "--categorical",
    "cohort.numeric": "--numeric",
    "cohort.intended": "--keep",
    "cohort.distinct_rows": "--distinct-rows",
    "label.column": "--target",
    "label.positive": "--positive",
    "label.uln": "--above",
    "label.lln": "--below",
    "label.at_least": "--at-least",
    "label.at_most": "--at-most",
    "split.group": "--group",
    "split.time": "--time",
    "allow_out_of_range": "--allow-out-of-range",
}

_interface: ContextVar[Interface] = ContextVar("interface", default="settings")


@contextmanager
def speaking_of(interface: Interface) -> Iterator[None]:
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def option(key: str) -> str:
    """What the user calls the setting `key`."""
    if _interface.get() == "flags":
        return FLAGS.get(key, key)
    return f"`{key.rpartition('.')[2]}=`" if _interface.get() == "keywords" else key


def given_settings(text: str) -> str:
    """`text`, for a user who has settings to edit; nothing for one who has only flags."""
    return text if _interface.get() == "settings" else ""
