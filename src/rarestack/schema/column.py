"""From raw cells to predictors, the same way in training and in scoring."""

from typing import Literal, TypeVar

import pandas as pd

from rarestack.core.errors import UserError, listed
from rarestack.core.stored import Stored
from rarestack.schema.cells import Cells, Kind, code_text
from rarestack.schema.indices import index_named
from rarestack.settings.sections import Bounds, Cohort

T = TypeVar("T")


class Column(Stored):
    """How one raw column is read. A `code` column holds numbers that name categories."""

    name: str
    kind: Kind | Literal["code"]
    missing_codes: list[str] = []
    valid: Bounds | None = None
    level_names: dict[str, str] = {}

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("text", "code")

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


class Cleaning(Stored):
    columns: list[Column]
    indices: list[str]
    predictors: list[str]
    id: str | None

    def apply(self, cells: Cells) -> pd.DataFrame:
        if absent := [column.name for column in self.columns if not cells.has(column.name)]:
            raise UserError(
                f"{cells.table.name} lacks {listed(absent)}, which the model needs. Add each as a "
                "column; its cells may be blank."
            )
        return self.assemble({column.name: column.read(cells) for column in self.columns})

    def assemble(self, values: dict[str, pd.Series]) -> pd.DataFrame:
        derived = {name: index_named(name).compute(values) for name in self.indices}
        every = values | derived
        return pd.DataFrame({name: every[name] for name in self.predictors}, copy=False)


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


def as_levels(column: Column) -> Column:
    return column if column.is_categorical else column.model_copy(update={"kind": "code"})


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
