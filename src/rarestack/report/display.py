"""Any result table as a reader sees it, with named columns and rounded figures."""

from itertools import takewhile

import pandas as pd

from rarestack.report.document import Exhibits, Grid, Table
from rarestack.report.names import METRICS, model_name
from rarestack.report.numbers import any_number, rounded

MOST_ROWS = 60
_SHARES = {"share", "event_rate", "flagged", "missing_before", "missing_now"}
_SHARES |= {"share_of_people", "share_of_events", "share_of_non_events"}
_HEADINGS = METRICS | {
    "column": "Predictor",
    "n": "Count",
    "sd": "SD",
    "q25": "25%",
    "q75": "75%",
    "low": "5th lowest",
    "high": "5th highest",
    "iqr": "IQR",
    "share_of_non_events": "Share of non-events",
    "psi": "Stability index",
    "distinct": "Distinct values",
}


def plain_table(
    exhibits: Exhibits, name: str, caption: str, table: pd.DataFrame | None = None
) -> Table | None:
    """For the page alone. `table` stands in for the one of that `name`."""
    if name not in exhibits.tables:
        return None
    table = exhibits.tables[name] if table is None else table
    rest = len(table) - MOST_ROWS
    note = f"{rest:,} more rows are in {name}.csv." if rest > 0 else ""
    return exhibits.table(name, caption, plain_grid(exhibits, table.head(MOST_ROWS)), None, note)


def plain_grid(exhibits: Exhibits, table: pd.DataFrame) -> Grid:
    namers = {
        "column": exhibits.look.name,
        "zone": lambda zone: zone.replace("_", " ").capitalize(),
        "model": model_name,
        "metric": METRICS.__getitem__,
        **dict.fromkeys(_SHARES, lambda share: rounded(share, ".1%")),
    }
    columns = [
        column.astype(object).map(namers.get(str(name), any_number))
        for name, column in table.items()
    ]
    words = len(list(takewhile(lambda dtype: dtype.kind == "O", table.dtypes)))
    grid = Grid(list(map(_heading, table.columns)), words)
    for cells in zip(*columns, strict=True):
        grid.add(*cells)
    return grid


def _heading(name: str) -> str:
    return _HEADINGS.get(name, name[0].upper() + name[1:].replace("_", " "))
