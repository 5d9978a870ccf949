"""How one raw column is read."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeVar

import pandas as pd

from rarestack.core.errors import UserError
from rarestack.schema.cells import Cells, Kind, code_text
from rarestack.settings.sections import Bounds, Cohort

T = TypeVar("T")


@dataclass(frozen=True)
class Column:
    """A `code` column holds numbers that name categories."""

    name: str
    kind: Kind | Literal["code"]
    missing_codes: list[str] = field(default_factory=list)
    valid: Bounds | None = None
    level_names: dict[str, str] = field(default_factory=dict)

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("text", "code")

    def as_levels(self) -> Self:
        return self if self.is_categorical else replace(self, kind="code")

    def read(self, cells: Cells) -> pd.Series:
        if self.kind == "code":
            values = cells.codes(self.name, self.missing_codes)
        else:
            values = cells.read(self.name, self.kind, self.missing_codes)
        if self.is_categorical and not values.str.isascii().all():
            values = values.str.normalize("NFC")  # macOS stores an accent apart from its letter
        if self.level_names:
            values = values.replace(self.level_names)
        if self.valid:
            outside = values.notna() & ~within(values, self.valid, self.name)
            cells.repairs[self.name, "range"] += int(outside.sum())
            values = values.mask(outside)
        return values.rename(self.name)


def describe_column(cells: Cells, name: str, cohort: Cohort) -> Column:
    """Decide how to read a column, from the settings and from its cells."""

    def own(setting: dict[str, T]) -> T | None:
        matches = (
            v for key, v in setting.items() if cells.has(key) and cells.spelling(key) == name
        )
        return next(matches, None)

    codes, levels = own(cohort.missing_codes) or [], own(cohort.levels) or {}
    kind: Kind | Literal["code"] = cells.kind(name, codes)
    if (
        levels
        or cells.is_declared_categorical(name)
        or own(dict.fromkeys(cohort.categorical, True))
    ):
        kind = "code" if kind == "number" else "text"
    if kind == "code":
        levels = {code_text(code) or code: level for code, level in levels.items()}
    return Column(
        name=name, kind=kind, missing_codes=codes, valid=own(cohort.ranges), level_names=levels
    )


def within(values: pd.Series, bounds: Bounds, name: str) -> pd.Series:
    """Which values meet every bound. A missing value meets none."""
    is_number = values.dtype.kind == "f"
    inside = values.notna()
    tests = [(bounds.min, "ge"), (bounds.max, "le"), (bounds.above, "gt"), (bounds.below, "lt")]
    for bound, test in tests:
        if bound is not None and not is_number:
            raise UserError(f"Column {name!r} is categorical, so bound it with `one_of`.")
        if bound is not None:
            inside &= getattr(values, test)(bound)
    if bounds.one_of is not None:
        allowed = pd.Series(bounds.one_of, dtype="str")
        inside &= values.isin(pd.to_numeric(allowed, errors="coerce") if is_number else allowed)
    return inside
