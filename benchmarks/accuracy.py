"""rarestack beside its peers' recorded scores on the same rows: small cohorts, and large tables.

Scores carry over between machines, so no peer is fitted here. benchmarks/peers.py has the times.

Usage: python -m benchmarks.accuracy [SETTINGS], with any settings as JSON
"""

import json
import sys
import warnings
from collections.abc import Iterator

import pandas as pd
from sklearn.metrics import average_precision_score, log_loss

from benchmarks.common import TABLES, bench_split, data_folder, show
from rarestack import RareStackClassifier

OURS, THEIRS = "rarestack", "autogluon_medium"


def score(model: RareStackClassifier, held: pd.DataFrame) -> dict[str, float]:
    risk, event = model.predict_proba(held)[:, 1], held["target"]
    return {"log_loss": log_loss(event, risk), "pr_auc": average_precision_score(event, risk)}


def small_scores(settings: dict) -> Iterator[dict]:
    for path in sorted((data_folder() / "small").glob("*.parquet")):
        rows = pd.read_parquet(path)
        fold = rows.pop("fold")
        for held in (fold == number for number in fold.unique()):
            X, y = rows[~held].drop(columns="target"), rows["target"][~held]
            model = RareStackClassifier(settings).fit(X, y)
            yield {"table": path.stem, "system": OURS} | score(model, rows[held])


def large_scores(settings: dict) -> Iterator[dict]:
    for table in TABLES:
        for split in range(3):
            rows, part, graded = bench_split(table, split)
            train = rows[part == "train"]
            model = RareStackClassifier(settings)
            model.fit(train.drop(columns="target"), train["target"], **graded)
            yield {"table": table, "system": OURS} | score(model, rows[part == "test"])


def with_peers(ours: Iterator[dict], folder: str) -> pd.DataFrame:
    """Mean scores, with a row for each table and a column for each metric and system."""
    lines = pd.concat([pd.DataFrame(ours), pd.read_csv(data_folder() / folder / "peer_scores.csv")])
    return lines.pivot_table(["log_loss", "pr_auc"], "table", "system", sort=False)


def show_with_mean(title: str, scores: pd.DataFrame, ratios: dict[str, pd.Series]) -> None:
    table = scores.assign(**ratios)
    table.loc["mean"] = table[list(ratios)].mean()
    show(title, table.reset_index().astype(object).fillna(""), 4)


def main(settings: dict) -> None:
    warnings.simplefilter("ignore", UserWarning)  # the guards' notices
    loss = with_peers(small_scores(settings), "small")["log_loss"]
    ratios = {
        "over the best logistic": loss[OURS] / loss[["ridge", "spline"]].min(axis=1),
        "over AutoGluon": loss[OURS] / loss[THEIRS],
    }
    show_with_mean("Small cohorts: log loss, mean of five folds", loss, ratios)
    large = with_peers(large_scores(settings), "bench")
    ours, theirs = (large.xs(system, axis=1, level="system") for system in (OURS, THEIRS))
    ratios = {f"{metric} over AutoGluon": ours[metric] / theirs[metric] for metric in ours}
    show_with_mean("Large tables: test scores, mean of three splits", ours, ratios)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]) if len(sys.argv) > 1 else {})
