"""Descriptive tables. Those that involve the outcome are given the training rows only."""

from itertools import islice, product

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.privacy import blurred, shared_levels, shared_range

# A rarer level is pooled, because its name could identify someone.
LEAST_LEVEL_ROWS = 10
MOST_LEVELS = 12
DRAWN_COLUMNS = 6


def numeric_table(frame: pd.DataFrame, person: Array | None) -> pd.DataFrame:
    """`low` and `high` are those of the fifth person from each end."""
    table = []
    for name, column in frame.select_dtypes("number").items():
        entry = {"column": name, "n": column.count()}
        if shared := shared_range(column.to_numpy(), person):
            q25, median, q75 = blurred(column.quantile([0.25, 0.5, 0.75]).to_numpy(), shared)
            entry |= {"mean": column.mean(), "sd": column.std(), "median": median, "q25": q25}
            entry |= {"q75": q75, "iqr": q75 - q25, "low": shared[0], "high": shared[1]}
        table.append(entry)
    return pd.DataFrame(table)


def common_levels(column: pd.Series, person: Array | None = None) -> pd.Series:
    """The counts of the levels that may be shown."""
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    is_shared = counts.index.isin(shared_levels(column, person))
    return counts[is_shared & (counts >= LEAST_LEVEL_ROWS)].head(MOST_LEVELS)


def category_table(frame: pd.DataFrame, person: Array | None) -> pd.DataFrame:
    table = []
    for name, column in frame.select_dtypes(exclude="number").items():
        counts = common_levels(column, person).to_dict()
        counts |= {
            "(other)": column.count() - sum(counts.values()),
            "(missing)": column.isna().sum(),
        }
        table += [
            {"column": name, "level": level, "n": n, "share": n / len(column)}
            for level, n in counts.items()
            if n
        ]
    return pd.DataFrame(table)


def missingness_table(frame: pd.DataFrame) -> pd.DataFrame:
    gaps = frame.isna().sum()
    gaps = gaps[gaps > 0].sort_values(ascending=False, kind="stable")
    distinct = [frame[name].nunique() for name in gaps.index]
    return pd.DataFrame(
        {
            "column": gaps.index,
            "share": gaps.array / len(frame),
            "n": gaps.array,
            "distinct": distinct,
        }
    )


def class_distributions(frame: pd.DataFrame, event: Array, person: Array | None) -> pd.DataFrame:
    """Percentiles 1 to 99 within each class, for the first few columns that are continuous."""
    names = (n for n, c in frame.items() if c.dtype.kind == "f" and c.head(5000).nunique() > 10)
    percents, tables = np.arange(1, 100), []
    for name, label in product(islice(names, DRAWN_COLUMNS), (0, 1)):
        values = frame[name].where(event == label).to_numpy()
        if shared := shared_range(values, person):
            shown = blurred(np.nanpercentile(values, percents), shared)
            tables.append(
                pd.DataFrame({"column": name, "event": label, "percent": percents, "value": shown})
            )
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
