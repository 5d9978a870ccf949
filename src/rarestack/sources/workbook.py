"""Spreadsheet files."""

import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.core.errors import UserError, listed, suggestion
from rarestack.settings.sections import Reading
from rarestack.sources.header import filled, header_row


def read(path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            if reading.sheet and reading.sheet not in book.sheet_names:
                hint = suggestion(reading.sheet, book.sheet_names)
                raise UserError(f"{path} has no sheet named {reading.sheet!r}. {hint}")
            names = [reading.sheet] if reading.sheet else book.sheet_names
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                for name in names
            }
    except CalamineError as error:
        raise UserError(f"{path} cannot be read as a workbook: {error}") from None
    used = {name: [row for row in rows if filled(row)] for name, rows in sheets.items()}
    tables = {name: rows for name, rows in used.items() if len(rows) > 1 and len(rows[0]) > 1}
    if len(tables) > 1:
        raise UserError(
            f"{path} has tables on the sheets {listed(tables)}. "
            "Name one with data.sheet or --sheet."
        )
    rows = max((tables or used).values(), key=len)
    if not rows:
        raise UserError(f"{path} is empty.")
    header, *body = rows[header_row(rows[:200]) :]
    columns = [_column(cells) for cells in zip(*body, strict=True)]
    if columns:
        yield pd.concat(columns, axis=1).set_axis([_text(cell) for cell in header], axis=1)


def _column(cells: Sequence[Any]) -> pd.Series:
    if all(cell == "" or type(cell) in (int, float) for cell in cells):
        return pd.Series([None if cell == "" else cell for cell in cells], dtype=float)
    return pd.Series([_text(cell) for cell in cells], dtype="str")


def _text(cell: Any) -> str:
    """A cell of a mixed column, in a spelling that can be read only one way."""
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    if isinstance(cell, float):
        text = str(int(cell) if cell.is_integer() else cell)
        return text + "0" * (len(text.partition(".")[2]) == 3)  # 1.200 might be thousands
    return str(cell)
