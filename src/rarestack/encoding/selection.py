"""The optional steps before any learner: imputation, the correlation filter, ANOVA top-k."""

import numpy as np

from rarestack.core.stored import Array
from rarestack.encoding.standard import StandardInputs
from rarestack.learners.contract import Rows
from rarestack.settings.sections import Preprocess


def fit_preparation(rows: Rows, settings: Preprocess) -> StandardInputs:
    encoder = StandardInputs.fit(rows, settings.impute, settings.unknown_level, scale_flags=True)
    if settings.correlation_limit:
        encoder = encoder.keeping(uncorrelated(encoder.encode(rows.X), settings.correlation_limit))
    if settings.top_k:
        ranking = anova_ranking(encoder.encode(rows.X), rows.event)
        encoder = encoder.keeping(np.sort(ranking[: settings.top_k]))
    return encoder


def uncorrelated(standardised: Array, limit: float) -> Array:
    """The columns left when the later of every pair with |r| above `limit` is dropped."""
    columns = standardised.astype(float)
    too_close = np.abs(columns.T @ columns / len(columns)) > limit
    return np.flatnonzero(~np.triu(too_close, k=1).any(axis=0))


def anova_ranking(standardised: Array, event: Array) -> Array:
    """Columns by falling ANOVA F, which for two classes rises with the squared correlation."""
    strength = np.abs((event - event.mean()) @ standardised.astype(float))
    return np.argsort(-strength, kind="stable")
