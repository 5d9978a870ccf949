"""Synthetic events for the rows that a learner is fitted on, and for no others."""

import numpy as np
from threadpoolctl import threadpool_limits

from rarestack.core.errors import UserError
from rarestack.core.stored import Array
from rarestack.encoding.standard import StandardInputs
from rarestack.learners.contract import Rows
from rarestack.settings.sections import Preprocess


def check_neighbours(events: int, settings: Preprocess) -> None:
    if settings.resampling != "none" and events <= settings.neighbours:
        raise UserError(
            f"A training fold has {events} events, but {settings.resampling} with "
            f"{settings.neighbours} neighbours needs {settings.neighbours + 1}. Lower "
            "preprocess.neighbours, or set preprocess.resampling to none."
        )


def resample(rows: Rows, encoder: StandardInputs, settings: Preprocess, seed: int) -> Rows:
    """Encode `rows` and balance their classes. Synthetic rows have no weight and no grade."""
    from imblearn.combine import SMOTEENN
    from imblearn.over_sampling import SMOTE

    check_neighbours(int(rows.event.sum()), settings)
    smote = SMOTE(k_neighbors=settings.neighbours, random_state=seed)
    cleaned = SMOTEENN(smote=smote, random_state=seed)
    with threadpool_limits(1, "openmp"):  # ties between neighbours depend on the thread count
        if settings.resampling == "smote_smoten":
            X, event = _mixed_types(rows, encoder, settings.neighbours, seed)
            inputs = encoder.encode(X)
        else:
            inputs, event = encoder.encode(rows.X), rows.event
            steps = {"smote": [smote], "smoteenn": [cleaned], "smote_smoteenn": [smote, cleaned]}
            for sampler in steps[settings.resampling]:
                inputs, event = sampler.fit_resample(inputs, event)
    if len(np.unique(event)) < 2:
        raise UserError(
            f"{settings.resampling} removed a whole class from a training fold of {len(rows):,} "
            "rows. Set preprocess.resampling to smote or none."
        )
    return Rows.numeric(inputs, event, np.ones(len(event)))


def _mixed_types(
    rows: Rows, encoder: StandardInputs, neighbours: int, seed: int
) -> tuple[Array, Array]:
    """Interpolate the numbers; give categories and yes/no columns their neighbours' majority."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    X = encoder.impute(rows.X).astype(float)
    nominal = (rows.sizes > 0) | np.array([len(np.unique(column)) <= 2 for column in X.T])
    scale = np.where(nominal, 1, X.std(axis=0))
    common = {"k_neighbors": neighbours, "random_state": seed}
    if nominal.all() or not nominal.any():
        sampler = (SMOTEN if nominal.all() else SMOTE)(**common)
    else:
        sampler = SMOTENC(np.flatnonzero(nominal).tolist(), **common)
    scaled, event = sampler.fit_resample(X / scale, rows.event)
    return (scaled * scale).astype(np.float32), event
