"""Finding the header below any title rows."""

from collections import Counter
from collections.abc import Sequence


def is_filled(cell: object) -> bool:
    return str(cell).strip() != ""


def filled(row: Sequence[object]) -> int:
    return sum(map(is_filled, row))


def header_row(rows: Sequence[Sequence[object]]) -> int:
    """The first row that is not a title. A title fills one cell, or at most half of a wide row."""
    counts = [filled(row) for row in rows]
    widths = Counter(len(row) for row, count in zip(rows, counts, strict=True) if count)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    fullest = min(max(counts, default=0), width)
    least = 1 if fullest < 2 else max(2, fullest // 2 + 1)
    return next((place for place, count in enumerate(counts) if count >= least), 0)
