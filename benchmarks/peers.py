"""rarestack, the AST paper's recipe and AutoGluon, on the same rows and cores.

Usage: python -m benchmarks.peers [--tables NAME ...] [--splits 0 1 2] [--autogluon PYTHON]
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from benchmarks.common import RARESTACK, RESULTS, TABLES, bench_split, data_folder, show, timed
from benchmarks.scoring_time import scoring_times
from rarestack import RareStackClassifier
from rarestack.decision.rules import choose_threshold
from rarestack.evaluation.bootstrap import metric_draws
from rarestack.evaluation.evidence import Evidence
from rarestack.evaluation.metrics import METRICS, Scored
from rarestack.recipe.recipe import Recipe
from rarestack.settings.params import default_params
from rarestack.settings.presets import preset_overlay
from rarestack.settings.sections import Threshold
from rarestack.study.commands import DVC

AUTOGLUON = [
    "autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3",
    "torch==2.13.0",
    "pyarrow",
]
OURS, THEIRS = "rarestack", "AutoGluon"
RESAMPLES = 1000
TIMES = ["fit_s", "batch_s", "one_row_ms"]


@dataclass(frozen=True)
class Run:
    table: str
    split: int
    system: str
    test: Scored
    times: dict[str, float]


def autogluon_python() -> Path:
    folder = Path(".venv-autogluon").resolve()
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", *AUTOGLUON], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def fit_ours(
    train: pd.DataFrame, held: pd.DataFrame, settings: dict | None = None, **graded: pd.Series
) -> tuple[np.ndarray, dict]:
    start = time.perf_counter()
    model = RareStackClassifier(settings).fit(
        train.drop(columns="target"), train["target"], **graded
    )
    times = {"fit_s": time.perf_counter() - start} | scoring_times(model.predict_proba, held)
    return model.predict_proba(held)[:, 1], times


def fit_theirs(train: pd.DataFrame, held: pd.DataFrame, python: Path) -> tuple[np.ndarray, dict]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.to_parquet(folder / "train.parquet", index=False)
        held.to_parquet(folder / "held.parquet", index=False)
        timed(python, "-m", "benchmarks.autogluon_fit", folder, joblib.cpu_count())
        return np.load(folder / "risk.npy"), json.loads((folder / "times.json").read_text())


def runs_on(table: str, split: int, python: Path) -> Iterator[Run]:
    """Every system fits on the training rows, and takes its threshold from validation."""
    rows, part, graded = bench_split(table, split)
    train, held = rows[part == "train"], rows[part != "train"].drop(columns="target")
    fits = {OURS: fit_ours(train, held, **graded), THEIRS: fit_theirs(train, held, python)}
    if graded:
        fits["rarestack, yes/no labels"] = fit_ours(train, held)
    paper = {
        key: own for key, own in preset_overlay("ast-paper").items() if key in Recipe.model_fields
    }
    fits["HybridNovel"] = fit_ours(train, held, paper)
    event, is_test = rows["target"][held.index].to_numpy(), (part[held.index] == "test").to_numpy()
    rule = Threshold(**default_params()["threshold"])
    for system, (risk, times) in fits.items():
        threshold = choose_threshold(event[~is_test], risk[~is_test], rule)
        test = Scored(event[is_test], risk[is_test], threshold)
        yield Run(table, split, system, test, times)


def scores(runs: list[Run]) -> pd.DataFrame:
    columns = ["roc_auc", "pr_auc", "f1_pos", "log_loss"]
    return pd.DataFrame(
        {"table": run.table, "split": run.split, "system": run.system}
        | {name: run.test.metrics()[name] for name in columns}
        | run.times
        for run in runs
    )


def pr_auc_draws(models: dict[str, Scored], seed: int) -> dict[str, np.ndarray]:
    evidence = Evidence("test", {name: [own] for name, own in models.items()})
    place = METRICS.index("pr_auc")
    draws = metric_draws(evidence, RESAMPLES, seed)
    return {name: own.resampled[0, :, place] for name, own in draws.items()}


def ratios(runs: list[Run]) -> pd.DataFrame:
    """Ours over AutoGluon's, from the means over splits, with paired bootstrap intervals."""
    means = scores(runs).groupby(["system", "table"], sort=False).mean()
    ratio, draws = means.loc[OURS] / means.loc[THEIRS], {}
    for table in ratio.index:
        paired = [
            pr_auc_draws(
                {
                    r.system: r.test
                    for r in runs
                    if (r.table, r.split) == (table, split) and r.system in (OURS, THEIRS)
                },
                split,
            )
            for split in sorted({run.split for run in runs})
        ]
        ours, theirs = (sum(own[system] for own in paired) for system in (OURS, THEIRS))
        draws[table] = ours / theirs
    spread = pd.DataFrame(draws).assign(mean=lambda frame: frame.mean(axis=1))
    ratio.loc["mean"] = ratio.mean().where(~ratio.columns.isin(TIMES), np.exp(np.log(ratio).mean()))
    ratio = ratio.assign(low=spread.quantile(0.025), high=spread.quantile(0.975))
    return ratio[["pr_auc", "low", "high", "log_loss", *TIMES]].reset_index()


def pipeline_costs(their_fit_seconds: float) -> pd.DataFrame:
    """The `ast` preset on CDC's files, through DVC, imports and all."""
    with tempfile.TemporaryDirectory() as name:
        first, second = Path(name, "first"), Path(name, "second")
        for study in (first, second):
            timed(*RARESTACK, "init", study, "--preset", "ast", "--data", data_folder() / "nhanes")
        costs = {
            "cold `dvc repro evaluate`": timed(*DVC, "repro", "evaluate", cwd=first),
            "cold `dvc repro`": timed(*DVC, "repro", cwd=second),
        }
        params = second / "params.yaml"
        params.write_text(params.read_text().replace("f1_pos: 0.5", "f1_pos: 0.1"))
        costs["new objective weights"] = timed(*DVC, "repro", cwd=second)
    return pd.DataFrame(
        {
            "run": run,
            "seconds": cost.seconds,
            "over_autogluon_fit": cost.seconds / their_fit_seconds,
            "peak_gb": cost.peak_gb,
        }
        for run, cost in costs.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--splits", nargs="+", type=int, default=[0])
    parser.add_argument("--autogluon", type=Path, help="the Python of an AutoGluon environment")
    options = parser.parse_args()
    python = options.autogluon or autogluon_python()
    for library in ("catboost", "lightgbm", "scipy.optimize", "sklearn.neural_network"):
        importlib.import_module(library)
    warnings.simplefilter("ignore", UserWarning)  # the guards' notices
    runs: list[Run] = []
    for table in options.tables:
        for split in options.splits:
            runs += runs_on(table, split, python)
            scores(runs).to_csv(RESULTS / "peers.csv", index=False)
            print(f"{table}, split {split}: done", file=sys.stderr, flush=True)
        if table == "nhanes":
            theirs = np.mean(
                [r.times["fit_s"] for r in runs if (r.table, r.system) == (table, THEIRS)]
            )
            show("The pipeline on NHANES", pipeline_costs(float(theirs)), 2)
    means = scores(runs).drop(columns="split").groupby(["table", "system"], sort=False).mean()
    show(f"Test scores, mean of the splits, {joblib.cpu_count()} cores", means.reset_index(), 4)
    show("rarestack over AutoGluon (times: geometric mean)", ratios(runs))


if __name__ == "__main__":
    main()
