"""What thinning the non-events saves, and what it costs, on 3,000,000 training rows.

Usage: python -m benchmarks.thinning
"""

import time

import pandas as pd

from benchmarks.common import show
from benchmarks.scale import SHAPES, make_table
from rarestack import RareStackClassifier
from rarestack.evaluation.metrics import Scored

TRAINING_ROWS = 3_000_000


def main() -> None:
    X = make_table(*SHAPES["5m"])
    y, results = X.pop("event").to_numpy(), []
    for most_rows in (200_000, None):
        start = time.perf_counter()
        model = RareStackClassifier({"training": {"most_rows": most_rows}})
        model.fit(X.iloc[:TRAINING_ROWS], y[:TRAINING_ROWS])
        cost = {"most_rows": str(most_rows), "fit_s": time.perf_counter() - start}
        risk = model.predict_proba(X.iloc[TRAINING_ROWS:])[:, 1]
        metrics = Scored(y[TRAINING_ROWS:], risk, model.threshold_).metrics()
        results.append(cost | {m: metrics[m] for m in ("pr_auc", "roc_auc", "observed_expected")})
    show("On the 2,000,000 other rows", pd.DataFrame(results), 4)


if __name__ == "__main__":
    main()
