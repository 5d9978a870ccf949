"""The optional steps before any learner: imputation, the correlation filter, ANOVA top-k."""

import numpy as np

from rarestack.core.arrays import Array
from rarestack.encoding.rows import Rows
from rarestack.encoding.standard import StandardInputs
from rarestack.settings.sections import Preprocess


def fit_preprocessing(rows: Rows, settings: Preprocess) -> StandardInputs:
    inputs = StandardInputs.fit(rows, settings.impute, settings.unknown_level, scale_flags=True)
    if limit := settings.correlation_limit:
        inputs = inputs.keeping(uncorrelated(inputs.encoder.encode(rows.X), limit))
    if settings.top_k:
        ranking = anova_ranking(inputs.encoder.encode(rows.X), rows.event)
        inputs = inputs.keeping(np.sort(ranking[: settings.top_k]))
    return inputs


def uncorrelated(standardised: Array, limit: float) -> Array:
    """The columns left when the later of every pair with |r| above `limit` is dropped."""
    columns = standardised.astype(float)
    too_close = np.abs(columns.T @ columns / len(columns)) > limit
    return np.flatnonzero(~np.triu(too_close, k=1).any(axis=0))


def anova_ranking(inputs: Array, event: Array) -> Array:
    """Columns by falling ANOVA F. Constant ones, which have none, come last."""
    from sklearn.feature_selection import f_classif

    varying, f = np.ptp(inputs, axis=0) > 0, np.zeros(inputs.shape[1])
    if varying.any():
        f[varying] = f_classif(inputs[:, varying].astype(float), event)[0]
    return np.argsort(-f, kind="stable")
