"""Sizes past which rarestack refuses at once, where it would otherwise run out of memory."""

from rarestack.core.errors import UserError

MOST_ROWS = 50_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 1_000_000_000
MOST_MODEL_BYTES = 2 * 1024**3


def check_table_size(name: str, rows: int, columns: int) -> None:
    for count, limit, unit in [
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ]:
        if count > limit:
            raise UserError(
                f"{name} has at least {count:,} {unit}; the limit is {limit:,}. "
                "Use a sample of its rows, or fewer columns."
            )
