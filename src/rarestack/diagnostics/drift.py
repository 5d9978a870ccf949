"""Summaries of the training columns: enough to notice drift, and to draw a synthetic background."""

from typing import Self

import numpy as np
import pandas as pd

from rarestack.cohort.allocation import sample_rows
from rarestack.core.stored import Array, Stored
from rarestack.encoding.columns import Columns

BINS = 10
MOST_ROWS = 200_000
MOST_LEVELS = 50
BACKGROUND_ROWS = 16
LARGE_SHIFT = 0.25


class Summary(Stored):
    """The share of a column's rows in each bin; the last two bins are `other` and `missing`."""

    is_categorical: bool
    # Upper edges for numbers; the codes of the commonest levels for categories.
    marks: Array
    shares: Array

    @classmethod
    def of(cls, values: Array, size: int) -> Self:
        if size:
            counts = np.bincount(values.astype(int), minlength=size)[: size - 2]
            marks = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
        else:
            known = values[~np.isnan(values)]
            marks = (
                np.unique(np.quantile(known, np.arange(1, BINS) / BINS)) if len(known) else known
            )
        empty = cls(is_categorical=size > 0, marks=marks, shares=np.empty(0))
        return empty.model_copy(update={"shares": empty.shares_of(values, size)})

    def shares_of(self, values: Array, size: int) -> Array:
        bins, count = np.searchsorted(self.marks, values), len(self.marks)
        if self.is_categorical:
            bins = np.where(np.isin(values, self.marks), bins, count)
        missing = values == size - 2 if self.is_categorical else np.isnan(values)
        return np.bincount(np.where(missing, count + 1, bins), minlength=count + 2) / len(values)


class Reference(Stored):
    """What a model remembers of its training rows."""

    summaries: list[Summary]
    # Evenly spaced quantiles, shuffled within each column, so that no row is anybody's.
    background: Array

    @classmethod
    def of(cls, predictors: pd.DataFrame, columns: Columns, seed: int) -> Self:
        X = columns.matrix(predictors.iloc[sample_rows(len(predictors), MOST_ROWS, seed)])
        sizes = columns.sizes
        rng = np.random.default_rng(seed)
        places = ((np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS * len(X)).astype(int)
        background = np.column_stack([rng.permutation(np.sort(column)[places]) for column in X.T])
        summaries = [Summary.of(column, size) for column, size in zip(X.T, sizes, strict=True)]
        return cls(summaries=summaries, background=background)

    def drift(self, X: Array, columns: Columns) -> pd.DataFrame:
        """Each column's population stability index, and its share of gaps then and now."""
        table = []
        for name, summary, values, size in zip(
            columns.names, self.summaries, X.T, columns.sizes, strict=True
        ):
            then, now = summary.shares, summary.shares_of(values, size)
            index = stability_index(then, now, floor=0.5 / len(X))
            table.append(
                {"column": name, "psi": index, "missing_before": then[-1], "missing_now": now[-1]}
            )
        return pd.DataFrame(table).sort_values(
            "psi", ascending=False, kind="stable", ignore_index=True
        )


def stability_index(then: Array, now: Array, floor: float) -> float:
    then, now = then.clip(min=floor), now.clip(min=floor)
    return float(((now - then) * np.log(now / then)).sum())
