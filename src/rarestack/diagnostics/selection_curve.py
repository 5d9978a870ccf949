"""What the preprocessing keeps, and the stroke paper's curve of F1 against k."""

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.core.logistic import fit_logistic
from rarestack.core.parallel import run_here
from rarestack.decision.confusion import sweep
from rarestack.encoding.selection import anova_ranking, fit_preprocessing
from rarestack.encoding.training_set import TrainingSet
from rarestack.settings.sections import Preprocess

MOST_POINTS = 25
MOST_K = 200


def input_table(data: TrainingSet, settings: Preprocess) -> pd.DataFrame:
    """Each encoded input and its fate, were the steps fitted on all training rows."""

    def kept(**without: None) -> list[str]:
        inputs = fit_preprocessing(data.rows, settings.model_copy(update=without))
        return inputs.names(data.rows.columns)

    every = kept(correlation_limit=None, top_k=None)
    filtered, final = set(kept(top_k=None)), set(kept())
    fates = [
        "kept" if name in final else "below the top k" if name in filtered else "correlated"
        for name in every
    ]
    return pd.DataFrame({"input": every, "fate": fates})


def selection_curve(data: TrainingSet, settings: Preprocess) -> pd.DataFrame:
    """The best out-of-fold F1 of a logistic regression on each fold's top k inputs."""
    unranked = settings.model_copy(update={"top_k": None})
    by_fold = [fit_preprocessing(data.rows.take(fold.fit), unranked) for fold in data.folds]
    most = min(max(len(inputs.sources) for inputs in by_fold), MOST_K)
    counts = np.unique(np.linspace(1, most, MOST_POINTS).round().astype(int))

    def scores_by_count(place: int) -> Array:
        fit, held = data.rows.take(data.folds[place].fit), data.rows.take(data.folds[place].held)
        inputs, held_inputs = (by_fold[place].encoder.encode(rows.X) for rows in (fit, held))
        ranking, scores = anova_ranking(inputs, fit.event), []
        for count in counts:
            top = ranking[:count]
            slopes, intercept = fit_logistic(inputs[:, top], fit.event, fit.weight, 1.0, 1e-4)
            scores.append(held_inputs[:, top] @ slopes + intercept)
        return np.array(scores)

    scores = np.hstack(run_here(scores_by_count, [(place,) for place in range(len(by_fold))]))
    held = data.rows.take(np.concatenate([fold.held for fold in data.folds]))
    f1 = [sweep(held.event, own, held.weight)[1].f1_pos.max() for own in scores]
    return pd.DataFrame({"k": counts, "f1": f1})
