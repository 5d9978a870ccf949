"""What people put around a table's rows: units, row numbers, notes and totals.

Every rule works on cells as text, and what it leaves out is reported.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError, listed

SAMPLE_ROWS = 200
MOST_UNIT_ROWS = 2
MOST_CLOSING_ROWS = 12
MOST_NOTE_ROWS = 30
_FIGURE = r"[<>+-]?[$€£]?\d[\d.,' ]*(e[+-]?\d+)?\s*%?|\d{1,4}([/.-]\d{1,4}){2}([ T].*)?"
_GAP = r"na|n/a|nan|null|none|[.?-]?"
_TOTAL = r"((grand|sub|column)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|suma|somme|итого|合计)"
_STATISTIC = r"mean|average|avg|median|count|n|sd|std|stdev|min|max|minimum|maximum|overall|all|%"


@dataclass(frozen=True)
class Margins:
    """Decided on a file's first rows, and then cut from all of them."""

    # The places of the table's own columns.
    columns: list[int]
    unit_rows: int
    notes: list[str]


def find_margins(frame: pd.DataFrame, name: str) -> Margins:
    cells = _as_text(frame.head(SAMPLE_ROWS))
    header = pd.Series([str(column).strip() for column in frame.columns])
    _check_header(header, cells, name)
    notes, unit_rows = [], 0
    while unit_rows < MOST_UNIT_ROWS and _describes_columns(cells, unit_rows):
        notes.append(f"A row under the header is not data: {_quoted(cells.iloc[unit_rows])}.")
        unit_rows += 1
    cells = cells.iloc[unit_rows:]
    is_unnamed = header.str.fullmatch(r"(Unnamed: \d+)?").to_numpy()
    columns, is_past_gap = [], False
    for place in range(len(header)):
        if not (is_unnamed[place] or is_past_gap):
            columns.append(place)
            continue
        filled = np.flatnonzero(_as_text(frame.iloc[unit_rows:, [place]])[0] != "")
        is_sparse = len(filled) < len(frame) / 4
        if is_unnamed[place] and not len(filled):
            is_past_gap = bool(columns)
        elif len(filled) and is_sparse and (is_unnamed[place] or filled[-1] < MOST_NOTE_ROWS):
            notes.append(f"Column {place + 1} holds notes beside the table, and was left out.")
        elif not (place == 0 and cells[0].str.isdigit().all() and cells[0].is_unique):
            columns.append(place)
    return Margins(columns, unit_rows, notes)


def without_closing_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Cut totals, other summaries and footnotes from the end."""
    closing = _as_text(frame.tail(MOST_CLOSING_ROWS))
    above = _as_text(frame.iloc[: -len(closing) or None].tail(SAMPLE_ROWS))
    end, notes = len(frame), list[str]()
    for back in range(1, min(len(closing) + 1, len(frame))):
        row, earlier = closing.iloc[-back], pd.concat([above, closing.iloc[:-back]])
        if not (_is_footnote(row) or _is_summary(row, earlier) or _holds_sums(frame.iloc[:end])):
            break
        end -= 1
        notes.append(f"A closing row is a summary or a note, and was left out: {_label(row)}.")
    return frame.iloc[:end], notes[::-1]


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    cells = frame.to_numpy(object, na_value="")
    return pd.DataFrame(np.strings.strip(cells.astype(np.dtypes.StringDType())), dtype=object)


def _matches(cells: pd.DataFrame | pd.Series, pattern: str) -> np.ndarray:
    fullmatch = re.compile(pattern, re.IGNORECASE).fullmatch
    return np.vectorize(lambda cell: bool(fullmatch(cell)), [bool])(cells.to_numpy())


def _holds_figures(cells: pd.DataFrame) -> np.ndarray:
    """Which columns are of numbers or dates."""
    cells = cells.head(20)
    figures, filled = _matches(cells, _FIGURE).sum(axis=0), (~_matches(cells, _GAP)).sum(axis=0)
    return (figures > 0) & (figures >= 0.8 * filled)


def _check_header(header: pd.Series, cells: pd.DataFrame, name: str) -> None:
    """A first row of data has figures over figures, and over each column of levels, one of them."""
    numeric = _holds_figures(cells)
    is_counting = header.tolist() in ([str(n + start) for n in header.index] for start in (0, 1))
    if is_counting or not _matches(header[numeric], f"{_FIGURE}|{_GAP}").all():
        return
    of_levels = ~numeric & (cells.nunique() <= len(cells) / 10).to_numpy() & (header != "")
    recurs = (cells == header).sum() > 1
    evidence = _matches(header[numeric], _FIGURE).sum() + of_levels.sum()
    if recurs[of_levels].all() and evidence >= min(2, len(header)):
        raise UserError(
            f"{name} has no header: its first row, {_quoted(header)}, looks like data. Add a first "
            "row that names the columns."
        )


def _describes_columns(cells: pd.DataFrame, place: int) -> bool:
    """A row of units or questions has words over the figures, and nothing that recurs below."""
    if len(cells) < place + 2:
        return False
    row, below = cells.iloc[place], cells.iloc[place + 1 :]
    numeric, filled = _holds_figures(below), ~_matches(row, _GAP)
    if _matches(row, "[-–—=]*").all():
        return True
    words = filled & numeric
    if not words.any() or _matches(row[numeric], _FIGURE).any():
        return False
    recurs = (below == row).any().to_numpy() & filled
    return not recurs.any() and (words.sum() > 1 or filled.sum() == 1)


def _is_footnote(row: pd.Series) -> bool:
    return len(row) > 2 and (row.iloc[1:] == "").all() and len(row.iloc[0].split()) > 2


def _is_summary(row: pd.Series, earlier: pd.DataFrame) -> bool:
    """Labelled as one, by a word that is not a level of its column."""
    words = row[(row != "") & ~_matches(row, _FIGURE)]
    if words.empty or (earlier[words.index[0]] == words.iloc[0]).any():
        return False
    label, is_alone = words.iloc[:1], words.nunique() == 1
    # Max may be a patient and N a level, but theirs would not be the only word, or stand first.
    stands_first = (row.iloc[: words.index[0]] == "").all()
    lacks_levels = (row[~_holds_figures(earlier)] == "").any() or _holds_figures(earlier)[
        label.index[0]
    ]
    if _matches(label, rf"{_TOTAL}\b.*").item():
        return stands_first and (is_alone or _matches(label, rf"{_TOTAL}:?").item())
    is_statistic = _matches(label, rf"({_STATISTIC})(\W.*)?").item()
    return is_statistic and stands_first and is_alone and (lacks_levels or len(earlier) > 20)


def _holds_sums(frame: pd.DataFrame) -> bool:
    """Whether most figures of the last row, and two at least, are the sums of those above."""
    if len(frame) < 10:
        return False
    last, tail = (_numbers(frame.tail(rows)) for rows in (1, SAMPLE_ROWS))
    # A sum of many rows outweighs the last few, which spares reading whole columns.
    large = np.flatnonzero(np.abs(last[0]) > 2 * np.nan_to_num(np.abs(tail[:-1])).max(axis=0))
    if len(large) < 2:
        return False
    sums = np.nansum(_numbers(frame.iloc[:-1, large]), axis=0)
    return np.isclose(sums, last[0, large], rtol=1e-3).sum() >= max(2, len(large) / 2)


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    cells = pd.Series(_as_text(frame).to_numpy().ravel(), dtype="str").str.replace(",", ".")
    return pd.to_numeric(cells, errors="coerce").to_numpy(float).reshape(frame.shape)


def _quoted(row: pd.Series) -> str:
    return listed(row[row != ""], 6)


def _label(row: pd.Series) -> str:
    """Without its figures: a maximum is one person's value."""
    words = row[(row != "") & ~_matches(row, _FIGURE)]
    return listed(words, 1) if len(words) else "it holds the sums of the columns"
