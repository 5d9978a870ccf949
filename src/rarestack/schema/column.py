"""All that is decided about one raw column."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from rarestack.core.errors import UserError
from rarestack.schema.cells import code_text
from rarestack.settings.sections import Bounds

# A `code` column holds numbers that name categories, so 1 and 1.0 are one level.
Kind = Literal["number", "date", "time", "text", "code"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing_codes: list[str] = field(default_factory=list)
    valid: Bounds | None = None
    level_names: dict[str, str] = field(default_factory=dict)

    # How the training file spelt it.
    decimal: str | None = None
    day_first: bool | None = None
    # Whether 6.5% was 6.5, as in text, or 0.065, as in a formatted cell.
    percent: Literal["points", "fraction"] | None = None
    # Levels, such as None, that other readers take for gaps.
    na_levels: list[str] = field(default_factory=list)
    # The width of codes with leading zeros, where all have one width.
    padded_to: int = 0
    # Whether its codes, as numbers, would lose zeros that cannot be put back.
    needs_text: bool = False

    # What the training file held.
    gap_share: float | None = None
    usual: list[float] | None = None
    # Beyond this, a value is far out.
    plausible: list[float] | None = None

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("text", "code")

    def level_named(self, value: str) -> str:
        """Settings may name a level by its code."""
        return self.level_names.get(code_text(value) or value, value)


def within(values: pd.Series, bounds: Bounds, column: Column) -> pd.Series:
    """Which values meet every bound. A missing value meets only `none_of`."""

    def among(allowed: list[str]) -> pd.Series:
        if column.is_categorical:
            return values.isin([column.level_named(value) for value in allowed])
        return values.isin(pd.to_numeric(pd.Series(allowed), errors="coerce").dropna())

    only_excludes = bounds.model_dump(exclude_none=True).keys() == {"none_of"}
    inside = values.notna() | only_excludes
    tests = [(bounds.min, "ge"), (bounds.max, "le"), (bounds.above, "gt"), (bounds.below, "lt")]
    for bound, test in tests:
        if bound is not None and column.is_categorical:
            raise UserError(f"Column {column.name!r} is categorical: use `one_of` or `none_of`.")
        if bound is not None:
            inside &= getattr(values, test)(bound)
    if bounds.one_of is not None:
        inside &= among(bounds.one_of)
    return inside & ~among(bounds.none_of) if bounds.none_of else inside
