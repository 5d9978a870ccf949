"""Time and peak memory of every stage and command, on tables of many shapes.

Usage: python -m benchmarks.scale [SHAPE ...]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.common import RARESTACK, Cost, show, timed
from rarestack.core.logistic import clipped_logit
from rarestack.study.template import stage_calls

# Rows, numeric columns, levels of the categorical column, event rate.
SHAPES = {
    "500": (500, 36, 5, 0.1),
    "50k": (50_000, 36, 5, 0.036),
    "500k": (500_000, 36, 5, 0.036),
    "5m": (5_000_000, 36, 5, 0.002),
    "wide": (4000, 1599, 5, 0.05),
    "levels": (200_000, 10, 50_000, 0.036),
}
EXPLAINED_ROWS = 2000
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


def stage_costs(study: Path) -> dict[str, Cost]:
    return {" ".join(c): timed("rarestack-stage", *c, cwd=study) for c in stage_calls(study)}


def measure(shape: str, folder: Path) -> dict[str, Cost]:
    table, study = make_table(*SHAPES[shape]), folder / "study"
    data, few = folder / "table.parquet", folder / "few.parquet"
    table.to_parquet(data, row_group_size=100_000)
    table.head(EXPLAINED_ROWS).to_parquet(few)
    del table
    costs = {"init": timed(*RARESTACK, "init", study, "--data", data, "--target", "event")}
    stages, model = stage_costs(study), study / "data/model.zip"
    whole = Cost(sum(c.seconds for c in stages.values()), max(c.peak_gb for c in stages.values()))
    print(shape, json.loads((study / "metrics/test.json").read_text()), file=sys.stderr)
    return (
        costs
        | stages
        | {
            "all stages": whole,
            "estimator": timed(sys.executable, "-c", ESTIMATOR, data),
            "predict": timed(*RARESTACK, "predict", model, data, "-o", folder / "out.csv"),
            f"predict --explain, up to {EXPLAINED_ROWS} rows": timed(
                *RARESTACK, "predict", model, few, "-o", folder / "why.csv", "--explain"
            ),
            "validate": timed(*RARESTACK, "validate", model, data, "-o", folder / "validation"),
            "--help": timed(*RARESTACK, "--help"),
        }
    )


def main() -> None:
    columns = {}
    for shape in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            costs = measure(shape, Path(folder))
        columns[shape] = {step: f"{c.seconds:.1f} / {c.peak_gb:.1f}" for step, c in costs.items()}
    show("Seconds / peak GB", pd.DataFrame(columns).fillna("").rename_axis("step").reset_index())


if __name__ == "__main__":
    main()
