"""The AST paper's view: SHAP values of an XGBoost regressor of the measurement itself."""

import numpy as np

from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array, sample_rows
from rarestack.encoding.columns import Columns
from rarestack.encoding.rows import Rows
from rarestack.encoding.trees import tree_inputs
from rarestack.scorers.contract import Attribution

ROUNDS = 200
TRIMMED = 0.01
MOST_ROWS = 100_000


def explain_measurement(train: Dataset, columns: Columns, X: Array, seed: int) -> Array:
    """Fit on the training rows, and attribute `X` in the measurement's units."""
    import xgboost

    train = train.take(sample_rows(len(train), MOST_ROWS, seed))
    matrix, measurement = columns.matrix(train.predictors), np.asarray(train.measurement)
    rows = Rows(matrix, columns, train.event, train.event, train.weight, train.group)
    # A few extreme values would otherwise own the attributions, and so the clusters.
    measurement = measurement.clip(*np.quantile(measurement, [TRIMMED, 1 - TRIMMED]))
    encoder, inputs = tree_inputs(rows, seed)
    params = {"eta": 0.05, "max_depth": 4, "min_child_weight": 20, "seed": seed, "nthread": 1}
    booster = xgboost.train(params, xgboost.DMatrix(inputs, measurement, nthread=1), ROUNDS)
    values = booster.predict(xgboost.DMatrix(encoder.encode(X), nthread=1), pred_contribs=True)
    return encoder.fold_back(Attribution.with_base_last(np.asarray(values)).values, X.shape[1])
