"""What thinning the non-events saves and costs, on 1,000,000 training rows with 0.2% events.

Usage: python -m benchmarks.thinning
"""

import time

import pandas as pd

from benchmarks.common import show
from benchmarks.scale import SHAPES, make_table
from rarestack import RareStackClassifier
from rarestack.evaluation.metrics import Scored

TRAINING_ROWS = 1_000_000
# 67,000 thins these rows as hard as the default thins a table of five million.
MOST_ROWS = (67_000, 200_000, None)


def main() -> None:
    X = make_table(2 * TRAINING_ROWS, *SHAPES["5m"][1:])
    y, results = X.pop("event").to_numpy(), []
    for most_rows in MOST_ROWS:
        start = time.perf_counter()
        model = RareStackClassifier({"training": {"most_rows": most_rows}})
        model.fit(X.iloc[:TRAINING_ROWS], y[:TRAINING_ROWS])
        cost = {"most_rows": str(most_rows), "fit_s": time.perf_counter() - start}
        risk = model.predict_proba(X.iloc[TRAINING_ROWS:])[:, 1]
        metrics = Scored(y[TRAINING_ROWS:], risk, model.threshold_).metrics()
        results.append(cost | {m: metrics[m] for m in ("pr_auc", "roc_auc", "observed_expected")})
    show("On 1,000,000 other rows", pd.DataFrame(results), 4)


if __name__ == "__main__":
    main()
