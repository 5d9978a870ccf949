"""A table's cells by column, with what this one file proves about its own spelling."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, suggestion
from rarestack.schema.dates import proven_orders
from rarestack.schema.numbers import TRUTH, as_typed, is_gap, parse_number
from rarestack.settings.sections import Reading
from rarestack.sources.table import Table, loose_name

SAMPLE_ROWS = 2000
CLUE_VALUES = 50
_REPAIRS = {
    "text": "numbers written as text, read as numbers",
    "gap": "gap markers, read as missing",
    "infinite": "infinite values, read as missing",
    "code": "missing codes, read as missing",
    "placeholder": "dates such as 9999-12-31, read as missing",
    "range": "values outside the valid range, read as missing",
    "bound": "values such as <0.1 or >200, read as their bound",
    "zeros": "codes that had lost their leading zeros, restored",
}


class Cells:
    """Finds columns whatever the header's case and spacing, and counts the repairs made."""

    def __init__(self, table: Table, reading: Reading, earlier: "Cells | None" = None) -> None:
        """`earlier` is the previous piece of the same file, whose findings carry on."""
        self.table, self.reading = table, reading
        self.repairs: dict[str, Counter[str]] = {}
        self._earlier_repairs: Counter[tuple[str, str]] = (
            earlier._counts() if earlier else Counter()
        )
        # The decimal mark and the order of day and month by which each column was read.
        self.decimals: dict[str, str] = earlier.decimals if earlier else {}
        self.day_first: dict[str, bool] = earlier.day_first if earlier else {}
        self._spellings = {loose_name(name): name for name in table.frame.columns[::-1]}

    def __len__(self) -> int:
        return len(self.table.frame)

    def notes(self, names: Collection[str]) -> list[str]:
        """The repairs to these columns so far, in words."""
        return [
            f"{name} had {_REPAIRS[repair]}: {count:,} in the file."
            for (name, repair), count in self._counts().items()
            if count and name in names
        ]

    def has(self, name: str) -> bool:
        return name in self.table.frame or loose_name(name) in self._spellings

    def spelling(self, name: str, setting: str = "") -> str:
        """The table's own name for a column."""
        if name in self.table.frame:
            return name
        if not self.has(name):
            named = f" ({setting})" if setting else ""
            hint = suggestion(name, self.table.frame.columns)
            raise UserError(f"{self.table.name} has no column {name!r}{named}. {hint}")
        return self._spellings[loose_name(name)]

    def where(self, name: str) -> str:
        return f"Column {name!r} of {self.table.name}"

    def raw(self, name: str) -> pd.Series:
        column = self.table.frame[self.spelling(name)]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        return column.infer_objects() if column.dtype == object else column

    def text(self, name: str) -> pd.Series:
        """Trimmed, with a blank as missing."""
        column = self.raw(name)
        if column.dtype.kind == "f":
            place, numbers = pd.factorize(column)
            spelt = [
                str(int(n) if n.is_integer() else n)
                for n in as_typed(numbers.to_numpy(float)).tolist()
            ]
            return pd.Series([*spelt, None], dtype="str").take(place).reset_index(drop=True)
        text = column.astype("str").str.strip()
        return text.mask(text == "")

    def distinct(self, name: str) -> tuple[Array, list[str]]:
        """`text` as each row's place, -1 for a gap, in a list. Quick where values are few."""
        column = self.table.frame[self.spelling(name)].array
        is_coded = isinstance(column, pd.Categorical)
        if not isinstance((column.categories if is_coded else column).dtype, pd.StringDtype):
            place, values = self.text(name).array.factorize()
        elif is_coded and column.codes.min(initial=0) >= 0:
            place, codes = pd.factorize(column.codes)
            values = column.categories.array.take(codes)
        else:
            place, values = column.factorize()
        texts = [text.strip() for text in values.tolist()]
        if "" in texts:
            place[np.isin(place, np.flatnonzero(np.array(texts, object) == ""))] = -1
        return place, texts

    def is_declared_categorical(self, name: str) -> bool:
        return isinstance(self.table.frame[self.spelling(name)].dtype, pd.CategoricalDtype)

    def value_labels(self, name: str) -> dict[str, str]:
        return self.table.value_labels.get(self.spelling(name), {})

    @cached_property
    def proven_decimals(self) -> set[str]:
        """The decimal marks that the first rows' numeric columns prove."""
        marks = set(self.decimals.values())
        for texts in self._samples:
            numbers = [parse_number(text) for text in texts if not is_gap(text)]
            if None not in numbers:
                marks |= {number.clue for number in numbers if number and number.clue}
        return marks

    @cached_property
    def proven_orders(self) -> set[bool]:
        """Likewise, whether their dates have the day first."""
        return proven_orders(text.strip() for texts in self._samples for text in texts)

    @cached_property
    def _samples(self) -> list[list[str]]:
        texts = self.table.frame.head(SAMPLE_ROWS).select_dtypes("string")
        return [list(column.dropna().unique()[:CLUE_VALUES]) for _, column in texts.items()]

    def _counts(self) -> Counter[tuple[str, str]]:
        own = {(name, key): n for name, counts in self.repairs.items() for key, n in counts.items()}
        return self._earlier_repairs + Counter(own)


def code_text(text: str) -> str | None:
    """One spelling for 1, 1.0 and true; None for a gap marker."""
    if is_gap(text):
        return None
    if text.casefold() in TRUTH:
        return str(int(TRUTH[text.casefold()]))
    if re.fullmatch(r"[+-]?\d+[.,]\d+", text):
        return text.replace(",", ".").rstrip("0").removesuffix(".")
    return text


def level_key(text: str) -> str:
    """The same for 1, 1.0 and TRUE, and in any case."""
    return (code_text(text) or text).casefold()
