"""Numbers as people type them."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rarestack.core.arrays import Array, round_significant
from rarestack.core.parallel import LONG_BLOCK_ROWS, in_blocks

GAPS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "missing", "<na>", "nat", "\\n"}
    | {"0000-00-00", "0000-00-00 00:00:00", "00/00/0000"}
    | {".", "..", "?", "-", "--", "–", "—", "#div/0!", "#value!", "#num!", "#null!", "#ref!"}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
)
TRUTH = {"true": 1.0, "false": 0.0}

_PLAIN = str.maketrans("−－０１２３４５６７８９．", "--0123456789.")
_BOUND = re.compile(r"[<>]=?|[≤≥]")
_UNIT = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥%]$")
_SPACED = re.compile(r"[+-]?\d{1,3}([ \u00a0\u202f\u2009'’]\d{3})+([.,]\d+)?")
_SHAPES = {
    decimal: re.compile(
        rf"[+-]?(\d+|[1-9]\d{{0,2}}(\{group}\d{{2}})*(\{group}\d{{3}})+)?(\{decimal}\d*)?(e[+-]?\d+)?",
        re.ASCII,
    )
    for decimal, group in ((".", ","), (",", "."))
}


@dataclass(frozen=True)
class Number:
    """A cell's value if the decimal mark is a point, and if it is a comma; None if impossible."""

    with_point: float | None
    with_comma: float | None
    is_bound: bool = False

    @property
    def is_ambiguous(self) -> bool:
        return None not in (self.with_point, self.with_comma) and self.with_point != self.with_comma

    @property
    def clue(self) -> str | None:
        """The decimal mark that this cell proves, if any."""
        return "," if self.with_point is None else "." if self.with_comma is None else None

    def value(self, decimal: str | None) -> float:
        chosen = self.with_comma if (self.clue or decimal) == "," else self.with_point
        return chosen if chosen is not None and math.isfinite(chosen) else math.nan


def is_gap(text: str) -> bool:
    return text.strip().casefold() in GAPS


def plain_numbers(text: pd.Series) -> Array | None:
    """All cells at once, if each is a number as programs write them."""
    try:
        return pc.cast(pa.array(text), pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def as_typed(values: Array) -> Array:
    """Undo single precision, which holds 6.4 as 6.400000095 and so puts it above a limit of 6.4."""
    if len(values) > LONG_BLOCK_ROWS:
        return in_blocks(as_typed, values, LONG_BLOCK_ROWS)
    values = values.astype(float, copy=False)
    with np.errstate(over="ignore"):
        is_single = (values.astype(np.float32) == values) & (values != np.rint(values))
        if not is_single.any():
            return values
        short = round_significant(values, 7)
        return np.where(is_single & (short.astype(np.float32) == values), short, values)


def parse_number(text: str) -> Number | None:
    """Read one cell; None if it is not a number. `<0.1` and `>200` are read as their bound."""
    text = text.translate(_PLAIN).strip().casefold()
    if text in TRUTH:
        return Number(TRUTH[text], TRUTH[text])
    bound = _BOUND.match(text)
    text = _UNIT.sub(r"\1", text[bound.end() :].strip() if bound else text)
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^\d.,+-]", "", text)
        value = float(text.replace(",", "."))
        return Number(None if "," in text else value, None if "." in text else value, bool(bound))
    readings = [_read(text, decimal, group) for decimal, group in ((".", ","), (",", "."))]
    return None if readings == [None, None] else Number(readings[0], readings[1], bool(bound))


def _read(text: str, decimal: str, group: str) -> float | None:
    if not _SHAPES[decimal].fullmatch(text) or not re.match(r"[+-]?[.,]?\d", text):
        return None
    return float(text.replace(group, "").replace(decimal, "."))
