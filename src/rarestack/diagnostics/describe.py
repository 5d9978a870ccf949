"""Descriptive tables. Those that involve the outcome are given the training rows only."""

from itertools import islice

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array

# A rarer level is pooled, because its name could identify someone.
LEAST_LEVEL_ROWS = 10
MOST_LEVELS = 12
DRAWN_COLUMNS = 6


def numeric_table(frame: pd.DataFrame) -> pd.DataFrame:
    table = []
    for name, column in frame.select_dtypes("number").items():
        known = column.dropna().to_numpy()
        low, q25, median, q75, high = np.quantile(known, [0, 0.25, 0.5, 0.75, 1])
        table.append(
            {"column": name, "n": len(known), "mean": known.mean(), "sd": column.std()}
            | {"median": median, "q25": q25, "q75": q75, "iqr": q75 - q25, "min": low, "max": high}
        )
    return pd.DataFrame(table)


def common_levels(column: pd.Series) -> pd.Series:
    """The counts of the levels that may be shown."""
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return counts[counts >= LEAST_LEVEL_ROWS].head(MOST_LEVELS)


def category_table(frame: pd.DataFrame) -> pd.DataFrame:
    table = []
    for name, column in frame.select_dtypes(exclude="number").items():
        counts = common_levels(column).to_dict()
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


def class_distributions(frame: pd.DataFrame, event: Array) -> pd.DataFrame:
    """Percentiles 1 to 99 within each class, for the first few columns that are continuous."""
    names = (n for n, c in frame.items() if c.dtype.kind == "f" and c.head(5000).nunique() > 10)
    frame = frame[list(islice(names, DRAWN_COLUMNS))]
    percents = np.arange(1, 100)
    return pd.DataFrame(
        {"column": name, "event": label, "percent": percent, "value": value}
        for name, column in frame.items()
        for label in (0, 1)
        if len(known := column[event == label].dropna())
        for percent, value in zip(percents, np.percentile(known, percents), strict=True)
    )
