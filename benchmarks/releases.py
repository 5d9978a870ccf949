"""This checkout beside another, in one run: experiments on NHANES, and validating 5M rows.

Both run in this environment, each with its own defaults.

Usage: python -m benchmarks.releases OTHER_CHECKOUT
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.common import RARESTACK, data_folder, show, timed
from benchmarks.scale import SHAPES, make_table
from rarestack.study.commands import DVC

EXPERIMENTS = {
    "dvc exp run evaluate, new threshold": [
        f"threshold.weights.f1_pos={n}" for n in (0.6, 0.7, 0.8)
    ],
    "dvc exp run evaluate, new learner setting": [f"learners.lightgbm.l2={n}" for n in (2, 3, 4)],
}


def experiments(study: Path) -> dict[str, float]:
    timed(*RARESTACK, "init", study, "--preset", "ast", "--data", data_folder() / "nhanes")
    seconds = {"Cold dvc repro evaluate": timed(*DVC, "repro", "evaluate", cwd=study).seconds}
    for title, changes in EXPERIMENTS.items():
        runs = [timed(*DVC, "exp", "run", "-S", own, "evaluate", cwd=study) for own in changes]
        seconds[title] = median(run.seconds for run in runs)
    return seconds


def validation(study: Path, small: Path, large: Path) -> dict[str, float]:
    timed(*RARESTACK, "init", study, "--data", small, "--target", "event")
    timed(*DVC, "repro", "export", cwd=study)
    cost = timed(*RARESTACK, "validate", study / "data/model.zip", large, "-o", study / "check")
    return {"validate, 5,000,000 rows": cost.seconds}


def main(other: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small.parquet"), Path(name, "large.parquet")
        make_table(*SHAPES["50k"], seed=1).to_parquet(small)
        make_table(*SHAPES["5m"]).to_parquet(large, row_group_size=100_000)
        seconds = {}
        for title, checkout in {"other": other, "this": Path(__file__).parents[1]}.items():
            os.environ["PYTHONPATH"] = str(checkout.resolve() / "src")
            seconds[title] = experiments(Path(name, f"{title} ast"))
            seconds[title] |= validation(Path(name, f"{title} table"), small, large)
            print(title, seconds[title], file=sys.stderr, flush=True)
    table = pd.DataFrame(seconds).assign(ratio=lambda own: own["this"] / own["other"])
    show(
        "Seconds; for an experiment, the median of three", table.rename_axis("run").reset_index(), 2
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
