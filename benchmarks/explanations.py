"""Our attributions beside shap's: the error against exact values, and the speed.

Usage: python -m benchmarks.explanations
"""

import time

import numpy as np
import pandas as pd
import shap

from benchmarks.common import bench_split, show
from rarestack import RareStackClassifier
from rarestack.explanation.attribution import explain_stack
from rarestack.stacking.stack import Stack

SMALL = ["RIAGENDR", "RIDAGEYR", "BMXBMI", "LBXSLDSI", "LBXSUA", "LBXPLTSI", "LBDHDD", "LBXFER"]


def fitted(
    columns: list[str] | None, calibration: str = "platt"
) -> tuple[Stack, np.ndarray, np.ndarray]:
    """The default stack on NHANES, its background, and some validation rows."""
    rows, part, graded = bench_split("nhanes", 0)
    y, train = rows.pop("target"), part == "train"
    X = rows[columns or list(rows)]
    stack = (
        RareStackClassifier({"calibration": {"method": calibration}})
        .fit(X[train], y[train], **graded)
        .model_.stack
    )
    background = stack.reference.background
    return stack, background, stack.columns.matrix(X[part == "validation"])


def error(calibration: str) -> pd.DataFrame:
    stack, background, X = fitted(SMALL, calibration)
    ours = explain_stack(stack, X[:200]).columns.values
    exact = shap.ExactExplainer(stack.log_odds, background)(X[:200], silent=True).values
    same_top = np.abs(ours).argmax(axis=1) == np.abs(exact).argmax(axis=1)
    result = {
        "calibration": calibration,
        "mean_abs_error": np.abs(ours - exact).mean(),
        "mean_abs_value": np.abs(exact).mean(),
        "correlation": np.corrcoef(ours.ravel(), exact.ravel())[0, 1],
        "same_main_reason": same_top.mean(),
    }
    return pd.DataFrame([result])


def speed() -> pd.DataFrame:
    stack, background, X = fitted(None)
    start = time.perf_counter()
    explain_stack(stack, X[:1200])
    ours = (time.perf_counter() - start) / 1200
    results = []
    for title, rows in (("our 16 synthetic rows", background), ("100 real rows", X[-100:])):
        explainer = shap.PermutationExplainer(stack.log_odds, rows, seed=0)
        explainer(X[:1], silent=True)  # compiles
        start = time.perf_counter()
        explainer(X[:10], silent=True)
        theirs = (time.perf_counter() - start) / 10
        results.append(
            {
                "shap's background": title,
                "ours_ms": 1000 * ours,
                "shap_ms": 1000 * theirs,
                "ratio": theirs / ours,
            }
        )
    return pd.DataFrame(results)


if __name__ == "__main__":
    show(
        f"Against shap's ExactExplainer, {len(SMALL)} predictors, in log-odds",
        pd.concat(map(error, ["platt", "isotonic"])),
    )
    show("Per row, against shap's PermutationExplainer, 37 predictors", speed(), 1)
