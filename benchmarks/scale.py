"""Time and peak memory of every command, on tables of many shapes.

Usage: python -m benchmarks.scale [SHAPE ...]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow.csv
import requests
from scipy.special import expit

from benchmarks.common import RARESTACK, Cost, show, timed
from rarestack.core.logistic import clipped_logit
from rarestack.study.commands import DVC

# Rows, numeric columns, levels of the categorical column, event rate.
SHAPES = {
    "600": (600, 36, 5, 0.1),
    "50k": (50_000, 36, 5, 0.036),
    "500k": (500_000, 36, 5, 0.036),
    "5m": (5_000_000, 36, 5, 0.002),
    "wide": (4000, 1599, 5, 0.05),
    "levels": (200_000, 10, 50_000, 0.036),
}
EXPLAINED_ROWS, SERVED_ROWS = 2000, 100
NEW_THRESHOLD = (*DVC, "exp", "run", "-S", "threshold.rule=cost", "evaluate")
ESTIMATOR = (
    "import sys, pandas; from rarestack import RareStackClassifier;"
    "X = pandas.read_parquet(sys.argv[1]); y = X.pop('event'); RareStackClassifier().fit(X, y)"
)


def make_table(rows: int, numbers: int, levels: int, rate: float, seed: int = 0) -> pd.DataFrame:
    """Skewed numbers with gaps, and a category; the risk has curves and an interaction."""
    rng = np.random.default_rng(seed)
    x, level = rng.standard_normal((numbers, rows), np.float32), rng.integers(levels, size=rows)
    score = x[0] + 0.7 * x[1] * x[2] + 0.6 * np.abs(x[3]) + 0.3 * x[4:10].sum(axis=0)
    score += 0.6 * np.random.default_rng(0).standard_normal(levels)[level]
    shift = float(clipped_logit(rate))
    for _ in range(8):
        shift += np.log(rate / expit(score + shift).mean())
    x[::3] = np.exp(x[::3])
    for column in x[1::4]:
        column[rng.random(rows) < 0.2] = np.nan
    table = pd.DataFrame(x.T).add_prefix("x")
    table["kind"] = pd.Series(level).astype("str").radd("k")
    return table.assign(event=(rng.random(rows) < expit(score + shift)).astype(int))


def write_as_r_does(table: pd.DataFrame, path: Path) -> None:
    """With text in quotes, and NA for a gap."""
    options = pyarrow.csv.WriteOptions(null_string="NA")
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(table), path, options)


def study_costs(study: Path, data: Path) -> dict[str, Cost]:
    costs = {
        "init": timed(*RARESTACK, "init", study, "--data", data, "--target", "event"),
        "run": timed(*RARESTACK, "run", study),
    }
    timed("git", "add", "--all", cwd=study)
    timed("git", "commit", "--message", "Run", cwd=study)
    shutil.copy(study / "data/model.zip", study.parent)
    return costs | {
        "dvc exp run evaluate, new threshold": timed(*NEW_THRESHOLD, cwd=study),
        "compare": timed(*RARESTACK, "compare", cwd=study),
    }


def service_cost(model: Path, rows: pd.DataFrame) -> Cost:
    """From starting the service to its answer for these rows."""
    start, command = time.perf_counter(), [*RARESTACK, "serve", str(model), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            requests.post(f"{address}predict", rows.to_json(orient="records")).raise_for_status()
            resident = psutil.Process(server.pid).memory_info().rss
            return Cost(time.perf_counter() - start, resident / 1024**3)
        finally:
            server.terminate()


def measure(shape: str, folder: Path) -> dict[str, Cost]:
    data, new, few = (folder / f"{name}.parquet" for name in ("table", "new", "few"))
    make_table(*SHAPES[shape]).to_parquet(data, row_group_size=100_000)
    others = make_table(*SHAPES[shape], seed=1)
    others.to_parquet(new, row_group_size=100_000)
    write_as_r_does(others, csv := folder / "new.csv")
    others = others.head(EXPLAINED_ROWS).copy()
    others.to_parquet(few)
    costs, model = study_costs(folder / "study", data), folder / "model.zip"
    return costs | {
        "estimator": timed(sys.executable, "-c", ESTIMATOR, data),
        "predict": timed(*RARESTACK, "predict", model, new, "-o", folder / "out.csv"),
        "predict, from R's CSV": timed(*RARESTACK, "predict", model, csv, "-o", folder / "out.csv"),
        f"predict --explain, up to {EXPLAINED_ROWS:,} rows": timed(
            *RARESTACK, "predict", model, few, "-o", folder / "why.csv", "--explain"
        ),
        "validate": timed(*RARESTACK, "validate", model, new, "-o", folder / "validation"),
        "recalibrate": timed(*RARESTACK, "recalibrate", model, new, "-o", folder / "local.zip"),
        f"serve, from start to {SERVED_ROWS} rows": service_cost(model, others.head(SERVED_ROWS)),
    }


def main() -> None:
    columns = {}
    for shape in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            costs = measure(shape, Path(folder))
        columns[shape] = {step: f"{c.seconds:.1f} / {c.peak_gb:.1f}" for step, c in costs.items()}
        print(shape, columns[shape], file=sys.stderr, flush=True)
    show("Seconds / peak GB", pd.DataFrame(columns).fillna("").rename_axis("step").reset_index())


if __name__ == "__main__":
    main()
