"""The table in which `rarestack init` shows what it decided for each column."""

import textwrap

import pandas as pd

from rarestack.schema.column import Column
from rarestack.schema.dates import as_date

MOST_PREDICTORS = 60
SHOWN_LEVELS = 4
_KINDS = {
    "number": "number",
    "date": "date",
    "time": "time of day",
    "text": "category",
    "code": "category",
}


def column_overview(
    columns: dict[str, tuple[Column, pd.Series]], roles: dict[str, str], left_out: dict[str, str]
) -> str:
    roles = {name: f"left out: {why}" for name, why in left_out.items()} | roles
    predictors = [name for name in columns if name not in roles]
    lines = [("column", "role", "kind", "gaps", "values")]
    for name, (column, values) in columns.items():
        if name not in predictors[MOST_PREDICTORS:]:
            gaps = f"{values.isna().sum():,}" if values.hasnans else ""
            role = roles.get(name, "predictor")
            lines.append((name, role, _KINDS[column.kind], gaps, _summary(column, values.dropna())))
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    if rest := len(predictors[MOST_PREDICTORS:]):
        text.append(f"and {rest:,} more predictors")
    return "\n" + textwrap.indent("\n".join(text), "  ") + "\n"


def _summary(column: Column, known: pd.Series) -> str:
    if known.empty:
        return ""
    if known.dtype.kind == "f":
        spell = as_date if column.kind == "date" else "{:.10g}".format
        return f"{spell(known.min())} to {spell(known.max())}"
    counts = known.value_counts()
    if len(counts) > len(known) / 2 and len(counts) > SHOWN_LEVELS:
        return f"{len(counts):,} different"
    # repr escapes what a terminal would obey.
    shown = ", ".join(repr(level[:20])[1:-1] for level in counts.index[:SHOWN_LEVELS])
    return shown + (
        f" and {len(counts) - SHOWN_LEVELS:,} more" if len(counts) > SHOWN_LEVELS else ""
    )
