"""This checkout beside another, in one run: experiments on NHANES, and validating 5M rows.

Both run in this environment, each with its own defaults. They take turns, so that a machine whose
speed drifts favours neither.

Usage: python -m benchmarks.releases OTHER_CHECKOUT
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import pandas as pd

from benchmarks.common import RARESTACK, data_folder, show, timed
from benchmarks.scale import SHAPES, make_table
from rarestack.study.commands import DVC

EXPERIMENTS = {
    "dvc exp run evaluate, new threshold": "threshold.weights.f1_pos",
    "dvc exp run evaluate, new learner setting": "learners.lightgbm.l2",
}
VALUES = (2, 3, 4, 5, 6)


def runs(checkout: Path, folder: Path, small: Path, large: Path) -> Iterator[tuple[str, float]]:
    """The title and the seconds of each run, one at a time."""

    def seconds(*command: object, cwd: Path | None = None) -> float:
        os.environ["PYTHONPATH"] = str(checkout.resolve() / "src")
        return timed(*command, cwd=cwd).seconds

    study = folder / "ast"
    seconds(*RARESTACK, "init", study, "--preset", "ast", "--data", data_folder() / "nhanes")
    yield "Cold dvc repro evaluate", seconds(*DVC, "repro", "evaluate", cwd=study)
    for (title, key), value in product(EXPERIMENTS.items(), VALUES):
        yield title, seconds(*DVC, "exp", "run", "-S", f"{key}={value}", "evaluate", cwd=study)
    study = folder / "table"
    seconds(*RARESTACK, "init", study, "--data", small, "--target", "event")
    seconds(*DVC, "repro", "export", cwd=study)
    validate = "validate", study / "data/model.zip", large, "-o", study / "check"
    yield "validate, 5,000,000 rows", seconds(*RARESTACK, *validate)


def main(other: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small.parquet"), Path(name, "large.parquet")
        make_table(*SHAPES["50k"], seed=1).to_parquet(small)
        make_table(*SHAPES["5m"]).to_parquet(large, row_group_size=100_000)
        theirs = runs(other, Path(name, "other"), small, large)
        ours = runs(Path(__file__).parents[1], Path(name, "this"), small, large)
        lines = []
        for (title, before), (_, now) in zip(theirs, ours, strict=True):
            lines.append({"run": title, "other": before, "this": now})
            print(lines[-1], file=sys.stderr, flush=True)
    table = pd.DataFrame(lines).groupby("run", sort=False, as_index=False).median()
    table["ratio"] = table["this"] / table["other"]
    show(f"Seconds; for an experiment, the median of {len(VALUES)}", table, 3)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
