"""What the benchmarks share: the data folder, timed commands, and printing."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rarestack.study.commands import environment

TABLES = [
    "nhanes",
    "stroke_df1",
    "mammography",
    "thyroid_sick",
    "vehicle_fraud",
    "bank_marketing",
    "amazon_access",
    "give_me_some_credit",
]
DATA_VARIABLE = "RARESTACK_TEST_DATA"
RESULTS = Path(__file__).with_name("results")
RARESTACK = (sys.executable, "-c", "from rarestack.cli import main; main()")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float


def data_folder() -> Path:
    if DATA_VARIABLE not in os.environ:
        sys.exit(f"Set {DATA_VARIABLE} to the data folder described in docs/development.md.")
    return Path(os.environ[DATA_VARIABLE]).resolve()


def bench_split(table: str, split: int) -> tuple[pd.DataFrame, pd.Series, dict[str, pd.Series]]:
    """A large table's rows and their partitions; and for NHANES, its graded training labels."""
    rows = pd.read_parquet(data_folder() / f"bench/{table}.parquet")
    splits = pd.read_parquet(data_folder() / f"bench/{table}.splits.parquet")
    part = splits[f"split_{split}"]
    train = splits[part == "train"]
    graded = {"measurement": train["ast"], "limit": train["uln"]} if "ast" in train else {}
    return rows, part, graded


def timed(*command: object, cwd: Path | None = None) -> Cost:
    """Wall time, and the peak memory of the command's hungriest process (Linux)."""
    RESULTS.mkdir(exist_ok=True)
    # Started from a small process: a child's peak counts the memory of whoever forked it.
    watcher = (
        "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:], stdout=sys.stderr);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    )
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", watcher, *map(str, command)],
        cwd=cwd,
        env=environment(),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-3000:]}")
    return Cost(time.perf_counter() - start, int(done.stdout) / 1024**2)


def show(title: str, table: pd.DataFrame, decimals: int = 3) -> None:
    """Print a Markdown table."""
    rows = [
        [f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in table.itertuples(index=False)
    ]
    lines = [list(map(str, table.columns)), ["---"] * table.shape[1], *rows]
    print(f"\n{title}\n", *("| " + " | ".join(line) + " |" for line in lines), sep="\n", flush=True)
