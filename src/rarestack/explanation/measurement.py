"""The AST paper's view: SHAP values of an XGBoost regressor of the measurement itself."""

import numpy as np
import pandas as pd

from rarestack.cohort.allocation import sample_rows
from rarestack.core.stored import Array
from rarestack.encoding.columns import Columns
from rarestack.encoding.trees import TreeInputs
from rarestack.learners.contract import Attribution, Rows
from rarestack.scorers.lightgbm import with_base_last

ROUNDS = 200
TRIMMED = 0.01
MOST_ROWS = 100_000


def explain_measurement(
    predictors: pd.DataFrame, outcomes: pd.DataFrame, columns: Columns, X: Array, seed: int
) -> Attribution:
    """Fit on the training rows, and attribute `X` in the measurement's units."""
    import xgboost

    chosen = sample_rows(len(predictors), MOST_ROWS, seed)
    event, measurement = (outcomes[name].to_numpy()[chosen] for name in ("event", "measurement"))
    rows = Rows(
        columns.matrix(predictors.iloc[chosen]), columns.sizes, event, event, np.ones(len(event))
    )
    # A few extreme values would otherwise own the attributions, and so the clusters.
    measurement = measurement.clip(*np.quantile(measurement, [TRIMMED, 1 - TRIMMED]))
    encoder, inputs = TreeInputs.fit_encode(rows, seed)
    params = {"eta": 0.05, "max_depth": 4, "min_child_weight": 20, "seed": seed, "nthread": 1}
    booster = xgboost.train(params, xgboost.DMatrix(inputs, measurement, nthread=1), ROUNDS)
    values = booster.predict(xgboost.DMatrix(encoder.encode(X), nthread=1), pred_contribs=True)
    return encoder.fold_back(with_base_last(np.asarray(values)), X.shape[1])
