"""Reading a column's cells as numbers, dates, times or levels.

Where cells could mean two things, the column's own proof comes first, then the user's word, then
the training file's way, unless this file contradicts it. Otherwise they are refused.
"""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import given_settings, option
from rarestack.schema.cells import Cells, code_text, level_key
from rarestack.schema.column import Column, within
from rarestack.schema.dates import (
    as_days,
    hours,
    is_placeholder,
    parse_dates,
    proven_orders,
    unclear_date,
)
from rarestack.schema.numbers import GAPS, Number, as_typed, is_gap, parse_number, plain_numbers

TEXT = pd.StringDtype(na_value=np.nan)


def read_column(column: Column, cells: Cells) -> pd.Series:
    """Text for levels, floats for all else. Repairs are counted in `cells`."""
    repairs = cells.repairs[column.name] = Counter()
    missing = {level_key(code) for code in (*column.missing_codes, *cells.reading.missing)}
    if column.is_categorical:
        values = _levels(column, cells, missing)
    else:
        read = {"number": _numbers, "date": _days, "time": _hours}[column.kind]
        values = pd.Series(read(column, cells, missing), name=column.name, copy=False)
    if column.valid:
        outside = values.notna() & ~within(values, column.valid, column)
        repairs["range"] += int(outside.sum())
        values = values.mask(outside)
    return values


def _levels(column: Column, cells: Cells, missing: set[str]) -> pd.Series:
    place, distinct = cells.distinct(column.name)
    texts = [unicodedata.normalize("NFC", text) for text in distinct]  # macOS stores accents apart
    _check_levels_survived(column, cells, texts, gaps=int((place < 0).sum()))
    if short := [
        at for at, text in enumerate(texts) if len(text) < column.padded_to and text.isdigit()
    ]:
        cells.repairs[column.name]["zeros"] += int(np.isin(place, short).sum())
        texts = [text.zfill(column.padded_to) if text.isdigit() else text for text in texts]
    names = _level_names(column, cells)

    def level(text: str) -> str | None:
        code = text if column.kind == "text" or text in column.na_levels else code_text(text)
        if code is None or (missing and level_key(code) in missing):
            return None
        name = names.get(code, code)
        return None if missing and level_key(name) in missing else name

    levels = pd.array(list(map(level, texts)), TEXT).take(place, allow_fill=True)
    return pd.Series(levels, name=column.name, copy=False)


def _level_names(column: Column, cells: Cells) -> dict[str, str]:
    """A file's own value labels count where they name the model's levels: its codes may differ."""
    labels, known = (
        cells.value_labels(column.name),
        {*map(str.casefold, column.level_names.values())},
    )
    if column.kind == "text" and not known:
        return labels
    return column.level_names | {c: name for c, name in labels.items() if name.casefold() in known}


def _check_levels_survived(column: Column, cells: Cells, texts: list[str], gaps: int) -> None:
    """pandas and spreadsheets turn None into a gap, and 250.10 into 250.1, past recovery."""
    remedy = "Pass the file's path, or read it with `dtype=str, keep_default_na=False`."
    if column.needs_text and texts and cells.raw(column.name).dtype.kind in "fiu":
        raise UserError(
            f"{cells.where(column.name)} has been turned into numbers, but its codes differ by "
            f"their zeros. {remedy if cells.table.is_frame else 'Save that column as text.'}"
        )
    is_faithful = not cells.table.is_frame or not set(column.na_levels).isdisjoint(texts)
    if (
        column.na_levels
        and gaps
        and not is_faithful
        and (nulls := cells.raw(column.name).isna().sum())
    ):
        raise UserError(
            f"{cells.where(column.name)} has {nulls:,} gaps, which may be the level "
            f"{listed(column.na_levels)}: pandas reads that as missing. {remedy} "
            'Write a true gap as "".'
        )


def _numbers(column: Column, cells: Cells, missing: set[str]) -> Array:
    raw, repairs = cells.raw(column.name), cells.repairs[column.name]
    is_fraction = cells.spelling(column.name) in cells.table.percent_columns
    scale = 100 if is_fraction and column.percent == "points" else 1
    if raw.dtype == np.float32 and scale == 1:  # which `as_typed` widens in blocks
        values = raw.to_numpy()
    elif raw.dtype.kind in "fiub":
        values = raw.array.to_numpy(float, na_value=np.nan)
    else:
        text = cells.text(column.name)
        is_typed = raw.dtype == object and not any(isinstance(cell, str) for cell in raw)
        if (plain := plain_numbers(text)) is None:
            plain = plain_numbers(text := _without_markers(text, missing, repairs))
        if plain is not None and (is_typed or not _points_may_group(column, cells, text)):
            values = plain
        else:
            values, scale = _written_numbers(column, cells, text, missing, scale), 1
    values = as_typed(values) if scale == 1 else (values * scale).round(10)
    codes = [number.value(".") for code in missing if (number := parse_number(code))]
    return _without(values, repairs, infinite=np.isinf(values), code=np.isin(values, codes))


def _without_markers(text: pd.Series, missing: set[str], repairs: Counter[str]) -> pd.Series:
    """All cells at once. What R's NA leaves is often plain, and need not be read one by one."""
    lower = text.str.lower()
    is_code, is_marker = lower.isin(missing), lower.isin(GAPS | missing)
    repairs.update(code=int(is_code.sum()), gap=int((is_marker & ~is_code).sum()))
    return text.mask(is_marker)


def _without(values: Array, repairs: Counter[str], **faults: Array) -> Array:
    for repair, wrong in faults.items():
        if wrong.any():
            repairs[repair] += int(wrong.sum())
            values = np.where(wrong, np.nan, values)
    return values


def _distinct(
    column: Column, cells: Cells, text: pd.Series, missing: set[str]
) -> tuple[list[str], Array]:
    """The different texts that are not gaps, and each row's place among them; -1 for a gap."""
    place, texts = pd.factorize(text)
    is_code = np.array([bool(missing) and level_key(own) in missing for own in texts], bool)
    is_marker = np.array([is_gap(own) for own in texts], bool) & ~is_code
    counts = np.bincount(place[place >= 0], minlength=len(texts))
    cells.repairs[column.name].update(code=int(counts @ is_code), gap=int(counts @ is_marker))
    is_kept = ~(is_code | is_marker)
    renumbered = np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)
    return texts[is_kept].tolist(), renumbered[place]


def _written_numbers(
    column: Column, cells: Cells, text: pd.Series, missing: set[str], scale: int
) -> Array:
    texts, place = _distinct(column, cells, text, missing)
    numbers = {own: number for own in texts if (number := parse_number(own))}
    if words := [own for own in texts if own not in numbers]:
        categories = (
            f" If they are categories, name the column with {option('cohort.categorical')}."
        )
        raise UserError(
            f"{cells.where(column.name)} holds numbers, but also {listed(words, 5)}. Correct that, "
            f"or name what means a gap with {option('data.missing')}."
            + categories
            * (column.gap_share is None)
        )
    decimal, values = _decimal(column, cells, numbers), []
    counts = np.bincount(place[place >= 0], minlength=len(texts)).tolist()
    for (own, number), count in zip(numbers.items(), counts, strict=True):
        if not re.fullmatch(r"[-+\d.e]+|true|false", own, re.IGNORECASE):
            cells.repairs[column.name]["bound" if number.is_bound else "text"] += count
        unit = _percent_unit(column, cells, own) if own.endswith("%") else scale
        values.append(
            number.value(decimal) if unit == 1 else round(number.value(decimal) * unit, 12)
        )
    return np.array([*values, np.nan])[place]


def _percent_unit(column: Column, cells: Cells, text: str) -> float:
    if column.percent is None and column.usual and max(map(abs, column.usual)) <= 1:
        raise UserError(
            f"{cells.where(column.name)} holds {text!r}, but the model was fitted on plain numbers "
            f"from {column.usual[0]:g} to {column.usual[1]:g}, which may be fractions or "
            "percentages. Write them as the training file did, without the sign."
        )
    return 0.01 if column.percent == "fraction" else 1


def _points_may_group(column: Column, cells: Cells, text: pd.Series) -> bool:
    """Whether a value like 1.200 needs a second look. Seldom, in a file of decimal points."""
    marks = {cells.reading.decimal, column.decimal, *cells.proven_decimals}
    is_in_doubt = cells.table.has_semicolons or "," in marks
    return is_in_doubt and text.str.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}").any()


def _decimal(column: Column, cells: Cells, numbers: dict[str, Number]) -> str | None:
    clues = {number.clue for number in numbers.values() if number.clue}
    unclear = [text for text, number in numbers.items() if number.is_ambiguous]
    marks = {"," if "," in text else "." for text in unclear}
    in_column = clues | {cells.decimals[column.name]} if column.name in cells.decimals else clues
    decimal = min(in_column) if len(in_column) == 1 else cells.reading.decimal
    if not decimal and unclear and not in_column:
        in_file, has_semicolons = cells.proven_decimals, cells.table.has_semicolons
        may_be_comma = has_semicolons and not in_file and marks == {","} and column.decimal == "."
        if column.decimal and in_file <= {column.decimal} and not may_be_comma:
            decimal = column.decimal
        elif len(marks) == 1 and marks == (in_file or (set() if has_semicolons else {"."})):
            decimal = min(marks)
    if decimal:
        cells.decimals[column.name] = decimal
    elif unclear:
        raise UserError(
            f"{cells.where(column.name)} holds {unclear[0]!r}, which is a thousand times larger if "
            "the mark groups digits than if it starts the decimals. Give the decimal mark, "
            f'"." or ",", with {option("data.decimal")}.'
        )
    return decimal


def _days(column: Column, cells: Cells, missing: set[str]) -> Array:
    raw, where = cells.raw(column.name), cells.where(column.name)
    if raw.dtype.kind == "M":
        days, day_first = as_days(raw), cells.reading.day_first
    else:
        texts, place = _distinct(column, cells, cells.text(column.name), missing)
        day_first = _day_first(column, cells, texts)
        parsed = parse_dates(texts, day_first, column.usual, where)
        _check_all_read(texts, parsed, f"{where} should hold dates")
        days = np.append(parsed, np.nan)[place]
    codes = parse_dates(
        [code for code in missing if re.search(r"\d{4}", code)], day_first, None, where
    )
    faults = {"code": np.isin(np.floor(days), codes), "placeholder": is_placeholder(days)}
    return _without(days, cells.repairs[column.name], **faults)


def _day_first(column: Column, cells: Cells, texts: list[str]) -> bool | None:
    proven, where = proven_orders(texts), cells.where(column.name)
    if column.name in cells.day_first:
        proven.add(cells.day_first[column.name])
    if len(proven) == 2:
        raise UserError(f"{where} mixes day-first and month-first dates. Write them as 2024-01-31.")
    unclear = unclear_date(texts)
    if not proven and not unclear:
        return cells.reading.day_first
    elsewhere = [*cells.proven_orders] if len(cells.proven_orders) == 1 else []
    trained = [] if cells.proven_orders else [column.day_first]
    for order in (*proven, cells.reading.day_first, *elsewhere, *trained):
        if order is not None:
            cells.day_first[column.name] = order
            return order
    raise UserError(
        f"{where} holds {unclear!r}, which may be day first or month first. Say which with "
        f"{option('data.day_first')}{given_settings(': true or false')}."
    )


def _hours(column: Column, cells: Cells, missing: set[str]) -> Array:
    texts, place = _distinct(column, cells, cells.text(column.name), missing)
    parsed = np.array([hours(text) for text in texts], float)
    _check_all_read(texts, parsed, f"{cells.where(column.name)} should hold times of day")
    return np.append(parsed, np.nan)[place]


def _check_all_read(texts: list[str], parsed: Array, expectation: str) -> None:
    if unread := [text for text, value in zip(texts, parsed, strict=True) if np.isnan(value)]:
        is_serial = parse_number(unread[0]) is not None
        remedy = "A spreadsheet may have made it a serial number: format it as a date. " * is_serial
        raise UserError(
            f"{expectation}, but holds {listed(unread, 3)}. {remedy}Correct that, or name what "
            f"means a gap with {option('data.missing')}."
        )
