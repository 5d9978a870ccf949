"""Which columns cannot serve as predictors, and why."""

import re

import numpy as np
import pandas as pd

LEAST_ROWS_TO_JUDGE = 50
_ID_NAME = re.compile(r"(?i:^(.*[ _.-])?(id|uuid|key)$|^seqn$|^index$)|[a-z]I[Dd]$")
_SUBJECT_NAME = re.compile(
    r"(patient|subject|participant|person|customer|client|user|member)?[ _.-]?id|seqn",
    re.IGNORECASE,
)


def why_unusable(values: pd.Series, is_intended: bool = False) -> str | None:
    """Judged without the outcome."""
    known = values.dropna()
    if known.empty:
        return "empty"
    if len(known) == len(values) and (known == known.iloc[0]).all():
        return "constant"
    return "id-like" if not is_intended and is_id_like(known) else None


def is_id_like(known: pd.Series) -> bool:
    """Nearly all different, and either text, a running number, or whole numbers named as an id."""
    if len(known) < LEAST_ROWS_TO_JUDGE:
        return False
    if known.dtype.kind != "f":
        return known.nunique() > 0.95 * len(known)
    if (known.iloc[:1000] % 1).any() or known.nunique() <= 0.95 * len(known):
        return False
    return bool(_ID_NAME.search(str(known.name))) or np.ptp(known) < 2 * len(known)


def likely_id(frame: pd.DataFrame) -> str | None:
    """The column that names each row's subject, going by the header and by repeats."""
    for name in frame.columns:
        if _SUBJECT_NAME.fullmatch(name) and frame[name].nunique() > 10:
            return name
    return next((n for n in frame.columns if _ID_NAME.search(n) and frame[n].is_unique), None)


def is_copy(values: pd.Series, outcome: pd.DataFrame) -> bool:
    """Whether a column is the outcome under another name, in other units or in other words."""
    both = values.notna().to_numpy()
    if both.sum() < LEAST_ROWS_TO_JUDGE / 5:
        return False
    # The first rows settle nearly every column, at no cost on a large table.
    for rows in (np.flatnonzero(both)[:5000], np.flatnonzero(both)):
        own, event = values.iloc[rows], outcome["event"].to_numpy()[rows]
        codes, levels = pd.factorize(own)
        same = len(levels) <= 2 and bool((codes == (event != event[0])).all())
        if not same and "measurement" in outcome and own.dtype.kind == "f" and len(levels) > 2:
            with np.errstate(all="ignore"):
                r = np.corrcoef(own, outcome["measurement"].to_numpy()[rows])[0, 1]
            same = bool(abs(r) > 0.9999)
        if not same:
            return False
    return len(levels) > 1
