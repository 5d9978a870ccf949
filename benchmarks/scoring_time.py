"""How scoring is timed. It imports nothing of ours, so that AutoGluon's side can use it too."""

import time
from collections.abc import Callable
from statistics import median

import pandas as pd

BATCH_ROWS, BATCHES, SINGLE_ROWS = 100_000, 3, 50


def scoring_times(predict: Callable[[pd.DataFrame], object], rows: pd.DataFrame) -> dict:
    """Medians, from a raw frame to its probabilities, with the model in memory."""

    def seconds(frame: pd.DataFrame) -> float:
        start = time.perf_counter()
        predict(frame)
        return time.perf_counter() - start

    predict(rows.head(100))
    batch = rows.sample(BATCH_ROWS, replace=True, random_state=0, ignore_index=True)
    return {
        "batch_s": median(seconds(batch) for _ in range(BATCHES)),
        "one_row_ms": 1000 * median(seconds(rows.iloc[[row]]) for row in range(SINGLE_ROWS)),
    }
