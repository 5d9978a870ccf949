"""How far new rows have moved from the training rows."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.parallel import run_here
from rarestack.encoding.columns import Columns
from rarestack.encoding.reference import Histogram, Reference, bin_shares

LARGE_SHIFT = 0.25


def drift_table(X: Array, columns: Columns, reference: Reference) -> pd.DataFrame:
    """Each column's population stability index, and its share of gaps then and now."""

    def line(place: int, histogram: Histogram) -> tuple[str, float, float, float]:
        then = histogram.shares
        now = bin_shares(X[:, place], histogram.marks, columns.levels[place])
        return columns.names[place], stability_index(then, now, 0.5 / len(X)), then[-1], now[-1]

    table = run_here(line, list(enumerate(reference.histograms)))
    frame = pd.DataFrame(table, columns=["column", "psi", "missing_before", "missing_now"])
    return frame.sort_values("psi", ascending=False, kind="stable", ignore_index=True)


def stability_index(then: Array, now: Array, floor: float) -> float:
    then, now = then.clip(min=floor), now.clip(min=floor)
    return float(((now - then) * np.log(now / then)).sum())
