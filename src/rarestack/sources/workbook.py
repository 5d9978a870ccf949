"""Spreadsheet files."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.core.errors import UserError, listed, suggestion
from rarestack.core.remedies import option
from rarestack.settings.sections import Reading
from rarestack.sources.header import filled, header_row, is_filled

SAMPLE_ROWS = 200

Grid = list[list[Any]]


def read(path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    sheets = _sheets(path, reading.sheet)
    used = {
        name: [row for row in rows if any(map(is_filled, row))] for name, rows in sheets.items()
    }
    tables = [name for name, rows in used.items() if _is_table(rows)]
    if len(tables) > 1:
        raise UserError(
            f"{path} has tables on the sheets {listed(tables)}. "
            f"Name one with {option('data.sheet')}."
        )
    sheet = max(tables or used, key=lambda name: len(used[name]))
    rows = used[sheet]
    if not rows:
        raise UserError(f"{path} is empty.")
    header, *body = rows[header_row(rows[:SAMPLE_ROWS]) :]
    names = [_text(cell) for cell in header]
    columns = [typed_column(own[1:]) for own in zip(header, *body, strict=True)]
    frame = pd.concat(columns, axis=1).set_axis(names, axis=1)
    frame.attrs["percent_columns"] = [names[p] for p in _percent_places(path, sheet, len(names))]
    yield frame


def _is_table(rows: Grid) -> bool:
    return len(list(islice((row for row in rows if filled(row) > 1), 2))) == 2


def _sheets(path: Path, chosen: str | None) -> dict[str, Grid]:
    """The chosen sheet, or else all that are visible."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    is_ods = path.suffix.lower() == ".ods"
    try:
        with CalamineWorkbook.from_path(path) as book:
            if chosen and chosen not in book.sheet_names:
                hint = suggestion(chosen, book.sheet_names)
                raise UserError(f"{path} has no sheet named {chosen!r}. {hint}")
            visible = [
                s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible
            ]
            sheets = {}
            for name in [chosen] if chosen else visible or book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
                rows = sheet.to_python(skip_empty_area=False)
                sheets[name] = rows if is_ods else _filled_down(rows, sheet.merged_cell_ranges)
    except CalamineError as error:
        raise UserError(f"{path} cannot be read as a workbook: {error}") from None
    if is_ods and re.search(rb'number-rows-spanned="(?!1")', _part(path, "content.xml")):
        raise UserError(
            f"{path} has cells merged down a column. Save it as .xlsx, or unmerge them."
        )
    return sheets


def _filled_down(rows: Grid, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> Grid:
    """A cell merged down a column holds for each of its rows. A merged block is a title."""
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _percent_places(path: Path, sheet: str, width: int) -> list[int]:
    """The columns that show 0.065 as 6.5%. calamine reads no formats; openpyxl is slow."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return []
    if not re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', _part(path, "xl/styles.xml")):
        return []
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        rows = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet].iter_rows(
            max_row=SAMPLE_ROWS, max_col=width
        )
        numbers = [cell for row in rows for cell in row if isinstance(cell.value, int | float)]
        formats = pd.Series([cell.number_format for cell in numbers], dtype="str")
    # A quoted or escaped sign is only shown, and scales nothing.
    scales = formats.str.replace(r'"[^"]*"|\\.', "", regex=True).str.contains("%")
    shares = scales.groupby([cell.column - 1 for cell in numbers]).mean()
    return shares.index[shares > 0.5].tolist()


def _part(path: Path, name: str) -> bytes:
    with zipfile.ZipFile(path) as archive:
        return archive.read(name) if name in archive.namelist() else b""


def typed_column(cells: Sequence[Any]) -> pd.Series:
    """Cells that each have their own type, with "" for a blank, as numbers or else as text."""
    if all(cell == "" or _is_exact_int(cell) for cell in cells if type(cell) is not float):
        return pd.Series([None if cell == "" else cell for cell in cells], dtype=float)
    return pd.Series([_text(cell) for cell in cells], dtype="str")


def _is_exact_int(cell: Any) -> bool:
    return type(cell) is int and abs(cell) <= 2**53


def _text(cell: Any) -> str:
    """A cell of a mixed column, in a spelling that can be read only one way."""
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    if isinstance(cell, float):
        text = str(int(cell) if cell.is_integer() else cell)
        return text + "0" * (len(text.partition(".")[2]) == 3)  # 1.200 might be thousands
    return str(cell)
