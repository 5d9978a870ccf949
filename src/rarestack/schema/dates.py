"""Dates as days since 1970."""

import re

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError

_TIME = r"([ T]\d{1,2}:\d{2}.*)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = re.compile(rf"(\d{{1,2}})([/.-])(\d{{1,2}})\2(\d{{4}}|\d{{2}}){_TIME}")
_PLAIN = re.compile(
    rf"(\d{{4}}[/.-]\d{{1,2}}[/.-]\d{{1,2}}|\d{{4}}-(0\d|1[0-2])"
    rf"|\d{{1,2}}[ -]?{_MONTH}[ -]?\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}){_TIME}",
    re.IGNORECASE,
)


def looks_like_date(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _YEAR_LAST.fullmatch(text))


def as_days(moments: pd.Series) -> Array:
    since = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, tz="UTC")
    return (since / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)


def parse_dates(texts: list[str], day_first: bool | None, where: str) -> tuple[Array, bool | None]:
    """Days for each text, NaN where it is no date; and the day-month order that was used."""
    year_last = [_YEAR_LAST.fullmatch(text) for text in texts]
    pairs = [(int(found[1]), int(found[3]), found[0]) for found in year_last if found]
    proofs = {first > 12 for first, second, _ in pairs if max(first, second) > 12}
    if len(proofs) == 2:
        raise UserError(f"{where} mixes day-first and month-first dates. Write them as 2024-01-31.")
    order = proofs.pop() if proofs else day_first
    unclear = next((text for first, second, text in pairs if first != second), None)
    if order is None and unclear:
        raise UserError(
            f"{where} holds {unclear!r}, which may be day first or month first. Set "
            "data.day_first to true or false, or pass --day-first or --month-first."
        )
    days, dates = np.full(len(texts), np.nan), pd.Series(texts, dtype="str")
    plain = np.array([bool(_PLAIN.fullmatch(text)) for text in texts], bool)
    for chosen, first in ((plain, False), (np.array([bool(f) for f in year_last], bool), order)):
        if chosen.any():
            moments = pd.to_datetime(
                dates[chosen], format="mixed", dayfirst=bool(first), utc=True, errors="coerce"
            )
            days[chosen] = as_days(moments)
    return days, order
