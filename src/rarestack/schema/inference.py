"""Deciding, once and from the training file, how a column is read."""

from dataclasses import replace
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.privacy import shared_range
from rarestack.core.remedies import option
from rarestack.schema.cells import Cells, code_text
from rarestack.schema.column import Column, Kind
from rarestack.schema.kinds import kind_of, spelling_matters
from rarestack.schema.numbers import is_gap
from rarestack.settings.sections import Cohort

T = TypeVar("T")

# What pandas.read_csv takes for a gap.
PANDAS_GAPS = ["None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "#NA", "<NA>"]
# Unlike None or -, these are never a level.
PURE_GAPS = ["?", ".", "#N/A"]


def describe_column(cells: Cells, name: str, cohort: Cohort, setting: str = "") -> Column:
    """From the settings and from its cells. `setting` is the one that named it."""
    name = cells.spelling(name, option(setting) if setting else "")

    def own(by_column: dict[str, T]) -> T | None:
        named = (key for key in by_column if cells.has(key) and cells.spelling(key) == name)
        return next((by_column[key] for key in named), None)

    codes = [*(own(cohort.missing_codes) or []), *cells.reading.missing]
    is_numeric = own(dict.fromkeys(cohort.numeric, True))
    names = own(cohort.levels) or ({} if is_numeric else _labels_of_all(cells, name, codes))
    kind: Kind
    if names or cells.is_declared_categorical(name) or own(dict.fromkeys(cohort.categorical, True)):
        kind = "number" if is_numeric else _kind_of_levels(cells, name)
    else:
        kind = "number" if is_numeric else kind_of(cells, name, codes)
    if kind == "code":
        names = {code_text(code) or code: level for code, level in names.items()}
    column = Column(name, kind, codes, own(cohort.ranges), names)
    if kind == "number":
        return replace(column, percent=_percent(cells, name))
    if kind != "text":
        return column
    text = cells.text(name)
    levels = pd.Index(text.dropna().unique())
    codes = [*codes, *levels.intersection(PURE_GAPS)]
    column = with_spelling(replace(column, missing_codes=codes), levels.difference(codes))
    # A frame that holds both gaps and the level None shows that its maker tells them apart.
    is_trusted = cells.table.is_frame and cells.raw(name).isna().any()
    return replace(column, na_levels=[]) if is_trusted else column


def describe_levels(cells: Cells, name: str, cohort: Cohort, setting: str = "") -> Column:
    """As a category, whatever its cells look like."""
    as_levels = cohort.model_copy(update={"categorical": [name], "numeric": []})
    return describe_column(cells, name, as_levels, setting)


def with_spelling(column: Column, levels: pd.Index) -> Column:
    """Note which of a text column's `levels` another program would mangle."""
    numeric = levels[levels.str.fullmatch(r"\d+(\.\d+)?")]
    loses_zeros = numeric.str.fullmatch(r"0\d.*|.*\.\d*0").any()
    widths = set(numeric.str.len())
    can_be_padded = loses_zeros and len(widths) == 1 and numeric.str.isdigit().all()
    return replace(
        column,
        na_levels=sorted(levels.intersection(PANDAS_GAPS)),
        padded_to=int(min(widths)) if can_be_padded else 0,
        needs_text=bool(loses_zeros and not can_be_padded),
    )


def as_spelt(column: Column, cells: Cells) -> Column:
    """Add the decimal mark or the order of day and month that reading the training file showed."""
    if column.kind == "date":
        order = cells.day_first.get(column.name, cells.reading.day_first)
        return replace(column, day_first=_only(cells.proven_orders) if order is None else order)
    decimal = cells.decimals.get(column.name, cells.reading.decimal) or _only(cells.proven_decimals)
    return replace(column, decimal=decimal) if column.kind == "number" else column


def as_trained(column: Column, cells: Cells, values: pd.Series, person: Array | None) -> Column:
    """Add its spelling, gaps and range. `values` are those of the cohort's rows."""
    column = replace(as_spelt(column, cells), gap_share=round(float(values.isna().mean()), 4))
    if column.is_categorical or not (usual := shared_range(values.to_numpy(), person)):
        return column
    low, high = usual
    return replace(column, usual=[low, high], plausible=_plausible(values, low, high))


def _plausible(values: pd.Series, low: float, high: float) -> list[float] | None:
    """A range's width beyond it, doubled until every training value is inside."""
    if not (span := high - low):
        return None
    overshoots = np.array([low - values.min(), values.max() - high]) / span
    below, above = (span * 2 ** np.ceil(np.log2(1.01 * overshoots.clip(min=0.99)))).tolist()
    is_positive = values.min() > low / 10 > 0
    return [max(low - below, low / 10) if is_positive else low - below, high + above]


def _only(found: set[T]) -> T | None:
    return next(iter(found)) if len(found) == 1 else None


def _labels_of_all(cells: Cells, name: str, missing_codes: list[str]) -> dict[str, str]:
    """The file's value labels, unless they cover only some values, as at the ends of a scale."""
    labels = cells.value_labels(name)
    known = {*labels, *missing_codes}
    return labels if labels and cells.text(name).dropna().isin(known).all() else {}


def _kind_of_levels(cells: Cells, name: str) -> Kind:
    levels = pd.Index(cells.text(name).dropna().unique())
    real = levels[[not is_gap(level) for level in levels]]
    are_plain = real.str.fullmatch(r"(?i)[+-]?(0|[1-9]\d*)([.,]\d+)?|true|false").all()
    return "code" if len(real) and are_plain and not spelling_matters(real) else "text"


def _percent(cells: Cells, name: str) -> Literal["points", "fraction"] | None:
    if name in cells.table.percent_columns:
        return "fraction"
    is_text = cells.raw(name).dtype.kind not in "fiub"
    return "points" if is_text and cells.text(name).str.endswith("%").any() else None
