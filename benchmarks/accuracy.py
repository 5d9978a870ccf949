"""The logistic baseline beside scikit-learn's tuned models, on the small cohorts' own folds.

Usage: python -m benchmarks.comparator
"""

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from benchmarks.common import data_folder, show
from rarestack.baselines.classifiers import fit_baseline
from rarestack.encoding.columns import Columns
from rarestack.encoding.rows import Rows


def mean_log_loss(table: pd.DataFrame) -> float:
    event, fold = table.pop("target").to_numpy(), table.pop("fold").to_numpy()
    predictors = table.astype(dict.fromkeys(table.select_dtypes("number"), float))
    columns = Columns.of(predictors)
    rows = Rows(columns.matrix(predictors), columns, event, event * 1.0, np.ones(len(event)), None)
    losses = []
    for held in (fold == number for number in np.unique(fold)):
        risk = fit_baseline("logistic", rows.take(~held), 0)(rows.X[held])
        losses.append(log_loss(event[held], risk))
    return float(np.mean(losses))


if __name__ == "__main__":
    paths = sorted((data_folder() / "small").glob("*.parquet"))
    ours = pd.Series({path.stem: mean_log_loss(pd.read_parquet(path)) for path in paths})
    peers = pd.read_csv(data_folder() / "small/peer_scores.csv")
    peers = peers[peers["system"].isin(["ridge", "spline"])]
    best = peers.groupby(["table", "system"])["log_loss"].mean().groupby("table").min()
    table = pd.DataFrame({"ours": ours, "best tuned": best, "ratio": ours / best})
    show("Log loss, mean of five folds", table.rename_axis("table").reset_index(), 4)
