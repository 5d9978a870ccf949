"""What a column's cells mean: numbers, dates or text."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, suggestion
from rarestack.schema.dates import as_days, looks_like_date, parse_dates
from rarestack.schema.numbers import TRUTH, Number, is_gap, parse_number
from rarestack.settings.sections import Reading
from rarestack.sources.table import Table, tidy_name

Kind = Literal["number", "date", "text"]

# A column is numeric when this share of its distinct values are numbers.
NUMERIC_SHARE = 0.8
SAMPLE = 2000
CLUE_VALUES = 50
_CODE = re.compile(r"0\d+|\d{16,}")
_REPAIRS = {
    "text": "numbers written as text, read as numbers",
    "gap": "gap markers, read as missing",
    "infinite": "infinite values, read as missing",
    "code": "missing codes, read as missing",
    "range": "values outside the valid range, read as missing",
    "bound": "values such as <0.1 or >200, read as their bound",
}


class Cells:
    """Reads a table's columns by name, whatever the case of its header, and counts repairs."""

    def __init__(
        self,
        table: Table,
        reading: Reading,
        earlier: "Cells | None" = None,
        trained_on: Reading | None = None,
    ) -> None:
        """`earlier` is the previous piece of the same file, whose clues and counts carry on.

        `trained_on` is how another file was read. It stands in for `reading`, unless this file's
        own numbers contradict it.
        """
        self.table, self.reading = table, reading
        self.repairs: Counter[tuple[str, str]] = earlier.repairs if earlier else Counter()
        self._decimals: dict[str, str] = earlier._decimals if earlier else {}
        self._day_first: dict[str, bool | None] = earlier._day_first if earlier else {}
        self._spellings = {name.casefold(): name for name in table.frame.columns[::-1]}
        if trained_on and trained_on.decimal and self._file_clues <= {trained_on.decimal}:
            self.reading = reading.model_copy(
                update={"decimal": reading.decimal or trained_on.decimal}
            )
        if trained_on and reading.day_first is None:
            self.reading = self.reading.model_copy(update={"day_first": trained_on.day_first})

    def notes(self) -> list[str]:
        """The repairs so far, in words."""
        return [
            f"{name} had {_REPAIRS[repair]}: {count:,} in the file."
            for (name, repair), count in self.repairs.items()
            if count
        ]

    def has(self, name: str) -> bool:
        return tidy_name(name).casefold() in self._spellings

    def spelling(self, name: str, setting: str = "") -> str:
        """The table's own name for a column."""
        if name in self.table.frame:
            return name
        if not self.has(name):
            named = f" ({setting})" if setting else ""
            hint = suggestion(name, self.table.frame.columns)
            raise UserError(f"{self.table.name} has no column {name!r}{named}. {hint}")
        return self._spellings[tidy_name(name).casefold()]

    def kind(self, name: str, missing_codes: Collection[str] = ()) -> Kind:
        column = self._column(name)
        if column.dtype.kind in "fiubM":
            return "date" if column.dtype.kind == "M" else "number"
        cells = _as_text(column).dropna()
        if cells.str.fullmatch(_CODE.pattern).any():
            return "text"
        if _plain_numbers(cells) is not None:
            return "number"
        distinct = cells.drop_duplicates().sort_values()
        sample = distinct.iloc[:: len(distinct) // SAMPLE + 1]
        texts = [text for text in sample if not is_gap(text) and text not in missing_codes]
        if not texts:
            return "text" if len(distinct) > 1 else "number"
        numbers = [parse_number(text) for text in texts]
        # Bands such as <50K and >50K, with no plain number among them, are levels.
        has_plain = any(number and not number.is_bound for number in numbers)
        if has_plain and sum(n is not None for n in numbers) >= NUMERIC_SHARE * len(texts):
            return "number"
        return "date" if sum(map(looks_like_date, texts)) >= NUMERIC_SHARE * len(texts) else "text"

    def read(self, name: str, kind: Kind, missing_codes: Collection[str] = ()) -> pd.Series:
        """Floats for numbers and dates, trimmed text otherwise."""
        if kind == "text":
            text = _as_text(self._column(name))
            return text.mask(text.isin(missing_codes)) if missing_codes else text
        values = (self._numbers if kind == "number" else self._days)(name, missing_codes)
        codes = [number.value(".") for code in missing_codes if (number := parse_number(code))]
        for repair, wrong in (("infinite", np.isinf(values)), ("code", np.isin(values, codes))):
            if wrong.any():
                self.repairs[name, repair] += int(wrong.sum())
                values = np.where(wrong, np.nan, values)
        return pd.Series(values, copy=False)

    def is_declared_categorical(self, name: str) -> bool:
        return isinstance(self.table.frame[self.spelling(name)].dtype, pd.CategoricalDtype)

    def codes(self, name: str, missing_codes: Collection[str] = ()) -> pd.Series:
        """Text in which 1, 1.0 and true are one level, for a column of numeric codes."""
        place, texts = pd.factorize(self.read(name, "text"))
        spelt = pd.Series([*map(code_text, texts), None], dtype="str")
        return spelt.mask(spelt.isin(missing_codes)).take(place).reset_index(drop=True)

    def _column(self, name: str) -> pd.Series:
        column = self.table.frame[self.spelling(name)]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        return column.infer_objects() if column.dtype == object else column

    def _where(self, name: str) -> str:
        return f"Column {name!r} of {self.table.name}"

    def _numbers(self, name: str, missing_codes: Collection[str]) -> Array:
        column = self._column(name)
        if column.dtype.kind in "fiub":
            return column.to_numpy(float, na_value=np.nan)
        is_typed = column.dtype == object and not any(isinstance(cell, str) for cell in column)
        text = _as_text(column)
        plain = _plain_numbers(text)
        if plain is not None and (is_typed or not self._points_may_group(name, text)):
            return plain
        place, texts = pd.factorize(text)
        counts = np.bincount(place[place >= 0], minlength=len(texts))
        numbers = [self._number(name, text, missing_codes) for text in texts]
        decimal = self._decimal(name, dict(zip(texts, numbers, strict=True)))
        for text, number, count in zip(texts, numbers, counts.tolist(), strict=True):
            repair = "gap" if number is None else "bound" if number.is_bound else None
            if repair or not re.fullmatch(r"[-+\d.e]+|true|false", text, re.IGNORECASE):
                self.repairs[name, repair or "text"] += count
        values = [number.value(decimal) if number else np.nan for number in numbers]
        return np.array([*values, np.nan])[place]

    def _number(self, name: str, text: str, missing_codes: Collection[str]) -> Number | None:
        number = parse_number(text)
        if number is None and not is_gap(text) and text not in missing_codes:
            raise UserError(
                f"{self._where(name)} holds numbers, but also {text!r}. Correct that cell, or list "
                "the value under cohort.missing_codes, or the column under cohort.categorical."
            )
        return number

    def _points_may_group(self, name: str, text: pd.Series) -> bool:
        """Whether a value like 1.200 needs a second look. Seldom, in a file of decimal points."""
        if not text.str.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}").any():
            return False
        suspicious = self.table.has_semicolons or self.reading.decimal == ","
        return suspicious or self._decimals.get(name) == "," or "," in self._file_clues

    def _decimal(self, name: str, numbers: dict[str, Number | None]) -> str | None:
        """The decimal mark for cells that allow both: by the column, the setting, or the file."""
        clues = {number.clue for number in numbers.values() if number and number.clue}
        if len(clues) == 1:
            self._decimals[name] = min(clues)
        unclear = [text for text, number in numbers.items() if number and number.is_ambiguous]
        decimal = (self._decimals.get(name) if len(clues) < 2 else None) or self.reading.decimal
        if decimal or not unclear:
            return decimal
        marks = {"," if "," in text else "." for text in unclear}
        elsewhere = self._file_clues or (set() if self.table.has_semicolons else {"."})
        if not clues and len(marks) == 1 and elsewhere == marks:
            return marks.pop()
        raise UserError(
            f"{self._where(name)} holds {unclear[0]!r}, which is a thousand times larger if the "
            "mark groups digits than if it starts the decimals. Set data.decimal, or pass "
            '--decimal, as "." or ",".'
        )

    @cached_property
    def _file_clues(self) -> set[str]:
        """The decimal marks that the first rows' numeric columns prove."""
        clues = set(self._decimals.values())
        for _, column in self.table.frame.head(SAMPLE).select_dtypes("string").items():
            texts = column.dropna().unique()[:CLUE_VALUES]
            numbers = [parse_number(text) for text in texts if not is_gap(text)]
            if None not in numbers:
                clues |= {number.clue for number in numbers if number and number.clue}
        return clues

    def _days(self, name: str, missing_codes: Collection[str]) -> Array:
        column = self._column(name)
        if column.dtype.kind == "M":
            return as_days(column)
        place, texts = pd.factorize(_as_text(column))
        known_order = self._day_first.get(name, self.reading.day_first)
        days, self._day_first[name] = parse_dates(list(texts), known_order, self._where(name))
        for text in texts[np.isnan(days)]:
            if not is_gap(text) and text not in missing_codes:
                raise UserError(
                    f"{self._where(name)} should hold dates, but holds {text!r}. Correct that "
                    "cell, or list the value under cohort.missing_codes."
                )
        return np.append(days, np.nan)[place]


def code_text(text: str) -> str | None:
    if is_gap(text):
        return None
    if text.casefold() in TRUTH:
        return str(int(TRUTH[text.casefold()]))
    if re.fullmatch(r"[+-]?\d+[.,]\d+", text):
        return text.replace(",", ".").rstrip("0").removesuffix(".")
    return text


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "f":
        place, numbers = pd.factorize(column)
        spelt = [str(int(n) if float(n).is_integer() else n) for n in numbers.tolist()]
        return pd.Series([*spelt, None], dtype="str").take(place).reset_index(drop=True)
    text = column.astype("str").str.strip()
    return text.mask(text == "")


def _plain_numbers(text: pd.Series) -> Array | None:
    try:
        return pc.cast(pa.array(text), pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
