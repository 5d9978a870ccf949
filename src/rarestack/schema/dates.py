"""Dates as days since 1970, and times of day as hours."""

import datetime
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError

# Databases write 9999-12-31, 0001-01-01 and the like for "no date".
REAL_YEARS = (1000, 2199)
DAYS_A_YEAR = 365.2425
# A run of two-digit years has a clear end when this many before or after it are unused.
LEAST_UNUSED_YEARS = 5

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d{2})"
_CLOCK = r"(?:(?:,? +|T|:)(?P<clock>\d{1,2}:\d{2}.*))?"
_YEAR_LAST = rf"(?P<first>\d{{1,2}})[/.-] ?(?P<second>\d{{1,2}})[/.-] ?{_YEAR}"
COMPACT = r"(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])"
_SHAPES = [
    re.compile(shape + _CLOCK, re.IGNORECASE)
    for shape in (
        _YEAR_LAST,
        r"(?P<year>\d{4})[/.-](?P<month>\d{1,2})[/.-](?P<day>\d{1,2})",
        r"(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])",
        rf"{_DAY}[ /-]?{_MONTH}[ /-]?{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_MONTH}[ -](?P<year>\d{{4}})",
        COMPACT,
    )
]
_TIME = re.compile(
    r"(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE
)


def looks_like_date(text: str) -> bool:
    return not text.isdigit() and _parts(text) is not None


def hours(text: str) -> float:
    """Since midnight; NaN if `text` is no time of day."""
    if not (found := _TIME.fullmatch(text)):
        return np.nan
    hour = int(found[1]) % 12 + 12 * (found[4] in "pP") if found[4] else int(found[1])
    return hour + int(found[2]) / 60 + float(found[3] or 0) / 3600


def as_days(moments: pd.Series) -> Array:
    # In microseconds, which reach back past 1677.
    since = pd.to_datetime(moments, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
    return (since - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def as_date(days: float) -> str:
    return str(np.datetime64(round(days), "D"))


def is_placeholder(days: Array) -> Array:
    return (_years(days) < REAL_YEARS[0]) | (_years(days) > REAL_YEARS[1] + 1)


def proven_orders(texts: Iterable[str]) -> set[bool]:
    """True if a date can only be day first, and False if one can only be month first."""
    return {first > 12 for first, second, _ in _pairs(texts) if 12 < max(first, second) <= 31}


def unclear_date(texts: Iterable[str]) -> str | None:
    return next((text for first, second, text in _pairs(texts) if first != second), None)


def parse_dates(
    texts: list[str], day_first: bool | None, usual: list[float] | None, where: str
) -> Array:
    """Days for each text, NaN where it is no date. `usual` is the range that training saw."""
    parts = [_parts(text) for text in texts]
    short = {int(own["year"]) for own in parts if own and len(own["year"]) == 2}
    last_day = _last_day(short, usual, where) if short else ""
    spelt = pd.Series([own and _iso(own, bool(day_first), last_day) for own in parts], dtype="str")
    days = as_days(pd.to_datetime(spelt, format="ISO8601", utc=True, errors="coerce"))
    if (other := np.isnan(days) & spelt.notna()).any():  # clocks such as 3:05 PM
        days[other] = as_days(
            pd.to_datetime(spelt[other], format="mixed", utc=True, errors="coerce")
        )
    return days


def _parts(text: str) -> dict[str, str] | None:
    return next((found.groupdict() for shape in _SHAPES if (found := shape.fullmatch(text))), None)


def _pairs(texts: Iterable[str]) -> list[tuple[int, int, str]]:
    found = filter(None, map(_SHAPES[0].fullmatch, texts))
    return [(int(own["first"]), int(own["second"]), own[0]) for own in found]


def _iso(parts: dict[str, str], day_first: bool, last_day: str) -> str | None:
    year, month, day = parts["year"], parts.get("month", ""), parts.get("day", "1")
    if "first" in parts:
        month, day = (
            (parts["second"], parts["first"]) if day_first else (parts["first"], parts["second"])
        )
    number = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
    if not 1 <= number <= 12:
        return None
    date = f"{year}-{number:02}-{int(day):02}"
    if len(year) == 2:
        date = f"{int(last_day[:2]) - (date > last_day[2:])}{date}"
    return f"{date} {parts['clock']}" if parts["clock"] else date


def _years(days: Array | float) -> Array:
    return 1970 + np.asarray(days) / DAYS_A_YEAR


def _last_day(short_years: set[int], usual: list[float] | None, where: str) -> str:
    """The end of the hundred years in which these two-digit years lie."""
    today = datetime.date.today()
    if usual:
        first, last = _years(np.array(usual))
        end = f"{int((first + last) / 2) + 49}-12-31"
        if last - first < 100 - LEAST_UNUSED_YEARS:
            return min(end, str(today)) if last < today.year + 1 else end
    else:
        # Counting back from this year, the years in use should stop once, and not in two bands.
        ages = np.sort([(today.year - year) % 100 for year in short_years])
        unused = np.diff(ages, append=ages[0] + 100) - 1
        if unused[-1] >= min(unused.max(), 20) and unused[-1] >= LEAST_UNUSED_YEARS:
            return str(today)
        if unused[-1] < LEAST_UNUSED_YEARS <= unused.max() / 2:
            return f"{today.year - ages[unused.argmax() + 1]}-12-31"
    raise UserError(
        f"{where} has two-digit years whose century is in doubt. Write all four digits."
    )
