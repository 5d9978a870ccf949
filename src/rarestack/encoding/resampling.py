"""Synthetic events for the rows that a learner is fitted on, and for no others."""

import numpy as np
from threadpoolctl import threadpool_limits

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.encoding.rows import Rows
from rarestack.encoding.standard import StandardInputs
from rarestack.settings.sections import Preprocess


def resample(rows: Rows, standard: StandardInputs, settings: Preprocess, seed: int) -> Rows:
    """Encode `rows` and balance their classes. Synthetic rows have no weight and no grade."""
    from imblearn.over_sampling import SMOTE
    from imblearn.under_sampling import EditedNearestNeighbours

    if rows.event.sum() <= settings.neighbours:
        raise UserError(
            f"A training fold has {rows.event.sum()} events, but {settings.resampling} with "
            f"{settings.neighbours} neighbours needs {settings.neighbours + 1}. Lower "
            "preprocess.neighbours, or set preprocess.resampling to none."
        )
    with threadpool_limits(1, "openmp"):  # ties between neighbours depend on the thread count
        if settings.resampling == "smote_smoten":
            X, event = _mixed_types(rows, standard, settings.neighbours, seed)
            inputs = standard.encoder.encode(X)
        else:
            smote = SMOTE(k_neighbors=settings.neighbours, random_state=seed)
            inputs, event = smote.fit_resample(standard.encoder.encode(rows.X), rows.event)
        inputs[len(rows) :] = _with_whole_counts(inputs[len(rows) :], rows, standard)
        # SMOTEENN is SMOTE and then this; after a first SMOTE its own has nothing to add.
        if settings.resampling.endswith("smoteenn"):
            cleaning = EditedNearestNeighbours(sampling_strategy="all")
            inputs, event = cleaning.fit_resample(inputs, event)
    if len(np.unique(event)) < 2:
        raise UserError(
            f"{settings.resampling} removed a whole class from a training fold of {len(rows):,} "
            "rows. Set preprocess.resampling to smote or none."
        )
    return Rows.numeric(inputs.astype(np.float32), event, np.ones(len(event)))


def _with_whole_counts(synthetic: Array, rows: Rows, standard: StandardInputs) -> Array:
    """Round the inputs that are whole in every real row: a fraction would mark an event."""
    is_whole = ~np.nan_to_num(rows.X % 1).any(axis=0)[standard.sources]
    mean, deviation = standard.scale.mean, standard.scale.deviation
    rounded = (np.rint(synthetic * deviation + mean) - mean) / deviation
    return np.where(is_whole, rounded, synthetic)


def _mixed_types(
    rows: Rows, standard: StandardInputs, neighbours: int, seed: int
) -> tuple[Array, Array]:
    """Interpolate the numbers; give categories and yes/no columns their neighbours' majority."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    X = standard.impute.apply(rows.X).astype(float)
    nominal = rows.columns.is_categorical | np.array(
        [len(np.unique(column)) <= 2 for column in X.T]
    )
    scale = np.where(nominal, 1, X.std(axis=0))
    common = {"k_neighbors": neighbours, "random_state": seed}
    if nominal.all() or not nominal.any():
        sampler = (SMOTEN if nominal.all() else SMOTE)(**common)
    else:
        sampler = SMOTENC(np.flatnonzero(nominal).tolist(), **common)
    scaled, event = sampler.fit_resample(X / scale, rows.event)
    return (scaled * scale).astype(np.float32), event
