"""Which kind of column some cells are. One odd cell never changes the answer unnoticed.

A word among numbers leaves them numbers, to be refused when they are read.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError
from rarestack.core.remedies import option
from rarestack.schema.cells import Cells, code_text, level_key
from rarestack.schema.column import Kind
from rarestack.schema.dates import COMPACT, hours, looks_like_date
from rarestack.schema.numbers import GAPS, is_gap, parse_number, plain_numbers

SAMPLE_VALUES = 2000
MOST_ROWS = 0.8
FEW_LEVELS = 12
# Fewer cells than this, or than this share, are slips and not a habit.
SLIPS, SLIP_SHARE = 3, 0.01
_PADDED = r"0\d+(?:\.\d+)?"
_CODE = r"[A-Za-z]{1,2}\d{2,}(?:\.\d+)?|\d{4}[A-Za-z]"
_SPECIAL = rf"{_PADDED}|\d{{16,}}|\d{{3}}\.\d?0"


def kind_of(cells: Cells, name: str, missing_codes: Collection[str] = ()) -> Kind:
    raw = cells.raw(name)
    if raw.dtype.kind in "fiubM":
        return "date" if raw.dtype.kind == "M" or _are_compact_dates(raw) else "number"
    text = cells.text(name).dropna()
    known = text[~text.str.lower().isin(GAPS)]
    plain = plain_numbers(known) if len(known) else None
    if plain is not None and not known.str.fullmatch(_SPECIAL).any():
        return "date" if _are_compact_dates(pd.Series(plain)) else "number"
    counts = text.value_counts().sort_index()
    missing = {level_key(code) for code in (*missing_codes, *cells.reading.missing)}
    sample = counts.iloc[:: len(counts) // SAMPLE_VALUES + 1]
    sample = sample[[not is_gap(own) and level_key(own) not in missing for own in sample.index]]
    if sample.empty:
        return "text" if len(counts) > 1 else "number"
    numbers = [parse_number(own) for own in sample.index]
    is_number = np.array([number is not None for number in numbers])
    is_date = np.array([looks_like_date(own) for own in sample.index])
    is_serial = np.asarray(sample.index.str.fullmatch(r"\d{5}(\.\d+)?"))
    if is_date.any() and _prevail(sample, is_date | is_serial):
        return "date"
    if _prevail(sample, np.isfinite([hours(own) for own in sample.index])):
        return "time"
    # Bands such as <50K and >50K, with no plain number among them, are levels.
    has_plain = any(number and not number.is_bound for number in numbers)
    if not has_plain or not _prevail(sample, is_number) or _has_bands(sample, is_number):
        return "text"
    return "text" if _are_codes(counts, name, cells.where(name)) else "number"


def spelling_matters(texts: pd.Index) -> bool:
    """Whether different codes are one number, as 250.1 and 250.10 are. 1 and 1.0 alone are not."""
    numeric = texts[texts.str.fullmatch(r"\d+(\.\d+)?")]
    has_twins = len({code_text(text) for text in numeric}) < len(numeric)
    return has_twins and bool(numeric.str.contains(r"\.\d*[1-9]").any())


def _prevail(counts: pd.Series, chosen: np.ndarray) -> bool:
    """In most of the rows, or by far in the different values."""
    return counts[chosen].sum() >= MOST_ROWS * counts.sum() or chosen.sum() > 2 * (~chosen).sum()


def _is_habit(some: pd.Series, counts: pd.Series) -> bool:
    return some.sum() >= min(max(SLIPS, SLIP_SHARE * counts.sum()), counts.sum() / 4)


def _has_bands(counts: pd.Series, is_number: np.ndarray) -> bool:
    """A short scale with steps such as 3+ or 2a, each in regular use."""
    steps = counts[~is_number]
    if steps.empty or len(counts) > FEW_LEVELS or not steps.index.str.contains(r"\d").all():
        return False
    return _is_habit(steps.nsmallest(1), counts)


def _are_codes(counts: pd.Series, name: str, where: str) -> bool:
    """Whether cells that are mostly numbers are really diagnoses, postcodes or ids."""
    texts = counts.index
    lettered, padded = counts[texts.str.fullmatch(_CODE)], counts[texts.str.fullmatch(_PADDED)]
    if lettered.sum() >= SLIPS or _is_habit(counts[texts.str.fullmatch(r"\d{16,}")], counts):
        return True
    numeric = texts[texts.str.fullmatch(r"\d+(\.\d+)?")]
    widths = set(numeric.str.replace(r"\..*", "", regex=True).str.len())
    if widths == {3} and spelling_matters(numeric):
        has_hundredths = numeric.str.fullmatch(r"\d+\.\d0").any()
        if has_hundredths or len(padded) or re.search(r"(?i)icd|diag|dx|code", name):
            return True
    if padded.empty:
        return False
    if len(widths) == 1 and min(widths) > 3 and padded.sum() > 1:
        return True
    if not _is_habit(padded, counts):
        return False
    if (len(widths) == 1 and len(numeric) <= FEW_LEVELS) or padded.index.str.len().min() > 3:
        return True
    if min(widths) < padded.index.str.len().min() and padded.sum() < counts.sum() / 10:
        return False  # other short values go unpadded, so the zeros mean nothing
    raise UserError(
        f"{where} holds {padded.index[0]!r}, which may be a padded number or a code. Name the "
        f"column with {option('cohort.numeric')} or {option('cohort.categorical')}."
    )


def _are_compact_dates(numbers: pd.Series) -> bool:
    """Such as 20240131."""
    if (
        not len(numbers)
        or not 19_000_000 < np.nanmax(numbers.head(100).to_numpy(float, na_value=0)) < 10**8
    ):
        return False
    texts = pd.Series(numbers.dropna().unique()).map("{:.10g}".format)
    return len(texts) > FEW_LEVELS and texts.str.fullmatch(rf"{COMPACT}|99991231").all()
