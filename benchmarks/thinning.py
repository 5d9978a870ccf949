"""What thinning saves and costs, on generated tables with 0.2% events.

Usage: python -m benchmarks.thinning [--rows N ...] [--seeds 1 2 3]
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import show
from benchmarks.scale import SHAPES, make_table
from rarestack import RareStackClassifier
from rarestack.evaluation.metrics import Scored

TEST_ROWS = 2_000_000
SETTINGS = {"default": None, "all rows": {"training": {"most_rows": None}}}


def write_tables(folder: Path, rows: int, seed: int) -> None:
    table = make_table(rows + TEST_ROWS, *SHAPES["5m"][1:], seed)
    table[:rows].to_parquet(folder / "train.parquet")
    table[rows:].to_parquet(folder / "test.parquet")


def measure(folder: Path, settings: dict | None) -> dict[str, float]:
    X = pd.read_parquet(folder / "train.parquet")
    y, start = X.pop("event"), time.perf_counter()
    model = RareStackClassifier(settings).fit(X, y)
    cost = {
        "fit_s": time.perf_counter() - start,
        "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2,
    }
    test = pd.read_parquet(folder / "test.parquet")
    risk = model.predict_proba(test)[:, 1]
    metrics = Scored(test["event"].to_numpy(), risk, model.threshold_).metrics()
    return {name: metrics[name] for name in ("pr_auc", "roc_auc", "observed_expected")} | cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000_000, 5_000_000])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    options = parser.parse_args()
    results = []
    # A process for each task, so that each peak is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool, TemporaryDirectory() as name:
        for rows, seed in product(options.rows, options.seeds):
            pool.submit(write_tables, Path(name), rows, seed).result()
            for title, settings in SETTINGS.items():
                found = pool.submit(measure, Path(name), settings).result()
                results.append({"rows": rows, "fitted on": title} | found)
                print(seed, results[-1], file=sys.stderr, flush=True)
    means = pd.DataFrame(results).groupby(["rows", "fitted on"], sort=False).mean()
    show(f"On {TEST_ROWS:,} other rows, mean over the seeds", means.reset_index(), 4)


if __name__ == "__main__":
    main()
