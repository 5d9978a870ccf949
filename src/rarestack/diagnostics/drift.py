"""How far new rows have moved from the training rows."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.encoding.columns import Columns
from rarestack.encoding.reference import Reference, bin_shares

LARGE_SHIFT = 0.25


def drift_table(X: Array, columns: Columns, reference: Reference) -> pd.DataFrame:
    """Each column's population stability index, and its share of gaps then and now."""
    table = []
    for place, histogram in enumerate(reference.histograms):
        then = histogram.shares
        now = bin_shares(X[:, place], histogram.marks, columns.levels[place])
        index = stability_index(then, now, floor=0.5 / len(X))
        table.append((columns.names[place], index, then[-1], now[-1]))
    frame = pd.DataFrame(table, columns=["column", "psi", "missing_before", "missing_now"])
    return frame.sort_values("psi", ascending=False, kind="stable", ignore_index=True)


def stability_index(then: Array, now: Array, floor: float) -> float:
    then, now = then.clip(min=floor), now.clip(min=floor)
    return float(((now - then) * np.log(now / then)).sum())
