"""What the stack is compared with: the AST paper's eleven, and a well-fitted logistic model.

The paper's are their libraries' own classifiers, near the defaults, on median-imputed, one-hot,
standardised inputs. They write scores only, and never join a stack.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from rarestack.baselines import logistic
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, suggestion
from rarestack.core.logistic import clipped_logit, cross_entropy, fit_logistic, platt_targets
from rarestack.core.parallel import in_blocks
from rarestack.encoding.rows import Rows
from rarestack.encoding.standard import StandardInputs
from rarestack.encoding.training_set import TrainingSet

SVM_ROWS = 8000
MOST_EPOCHS, PATIENCE = 200, 5


@dataclass(frozen=True)
class Baseline:
    classifier: str
    options: dict[str, Any]
    class_weights: bool = False


_FOREST = {"n_estimators": 200, "min_samples_leaf": 3}
_MLP = {"alpha": 1e-3}
_CATBOOST = {"iterations": 400, "learning_rate": 0.05, "thread_count": 1, "verbose": False}
BASELINES = {
    "dummy": Baseline("sklearn.dummy.DummyClassifier", {"strategy": "most_frequent"}),
    "balanced_logistic": Baseline(
        "sklearn.linear_model.LogisticRegression", {"max_iter": 1000}, True
    ),
    "random_forest": Baseline("sklearn.ensemble.RandomForestClassifier", _FOREST, True),
    "extra_trees": Baseline("sklearn.ensemble.ExtraTreesClassifier", _FOREST, True),
    "hist_boosting": Baseline("sklearn.ensemble.HistGradientBoostingClassifier", {}),
    "xgboost": Baseline(
        "xgboost.XGBClassifier",
        {"n_estimators": 300, "learning_rate": 0.05, "max_depth": 4, "n_jobs": 1},
    ),
    "lightgbm": Baseline(
        "lightgbm.LGBMClassifier",
        {"n_estimators": 200, "learning_rate": 0.03, "n_jobs": 1, "verbose": -1},
    ),
    "catboost": Baseline(
        "catboost.CatBoostClassifier", {**_CATBOOST, "allow_writing_files": False}
    ),
    "svm": Baseline("sklearn.svm.SVC", {"kernel": "rbf"}, True),
    "mlp": Baseline(
        "sklearn.neural_network.MLPClassifier", {"hidden_layer_sizes": (64, 32), **_MLP}
    ),
    "deep_mlp": Baseline(
        "sklearn.neural_network.MLPClassifier", {"hidden_layer_sizes": (128, 64, 32), **_MLP}
    ),
}
NAMES = (logistic.NAME, *BASELINES)


def check_baseline(name: str) -> None:
    if name not in NAMES:
        raise UserError(f"`baselines` lists {name!r}, which is unknown. {suggestion(name, NAMES)}")


def fit_baseline(name: str, rows: Rows, seed: int) -> Callable[[Array], Array]:
    """Fit on the true labels, and return the function from rows to probabilities."""
    if name == logistic.NAME:
        return logistic.SimpleModel.fit(rows, seed).risk
    baseline = BASELINES[name]
    module, _, classifier = baseline.classifier.rpartition(".")
    model = getattr(import_module(module), classifier)(**baseline.options, random_state=seed)
    encoder = StandardInputs.fit(rows).encoder
    fitted, spare = _svm_sample(rows, seed) if name == "svm" else (rows, None)
    weight = fitted.reweighted().weight if baseline.class_weights else fitted.weight
    inputs = encoder.encode(fitted.X).astype(float)
    with threadpool_limits(1):
        if classifier == "MLPClassifier":
            model = _stopped_early(model, Rows.numeric(inputs, fitted.event, weight), seed)
        else:
            model.fit(inputs, fitted.event, sample_weight=weight)

    def score(X: Array) -> Array:
        inputs = encoder.encode(X).astype(float)
        return model.decision_function(inputs) if spare else model.predict_proba(inputs)[:, 1]

    if spare is None:
        return partial(in_blocks, score)
    margins = in_blocks(score, spare.X)[:, None]
    (slope,), intercept = fit_logistic(
        margins, platt_targets(spare.event, spare.weight), spare.weight
    )
    return lambda X: expit(slope * in_blocks(score, X) + intercept)


def out_of_fold(name: str, data: TrainingSet, seed: int) -> pd.DataFrame:
    """The `event`, `weight`, `fold` and `risk` of the rows that the folds hold out."""
    risk = np.full(len(data.rows), np.nan)
    for fold in data.folds:
        risk[fold.held] = fit_baseline(name, data.rows.take(fold.fit), seed)(data.rows.X[fold.held])
    return data.layout.assign(risk=risk).dropna()


def _stopped_early(network: Any, rows: Rows, seed: int) -> Any:
    """By the log loss of a fifth of the rows. scikit-learn's own rule watches accuracy, which
    rare events hardly move."""
    fit, watched = map(rows.take, _with_a_fifth_spare(rows, seed))
    best, least, best_epoch = network, np.inf, 0
    for epoch in range(MOST_EPOCHS):
        network.partial_fit(fit.X, fit.event, sample_weight=fit.weight, classes=[0, 1])
        log_odds = clipped_logit(network.predict_proba(watched.X)[:, 1])
        if (loss := watched.weight @ cross_entropy(log_odds, watched.event)) < least:
            best, least, best_epoch = copy.deepcopy(network), loss, epoch
        if epoch - best_epoch >= PATIENCE:
            break
    return best


def _with_a_fifth_spare(rows: Rows, seed: int, most: int | None = None) -> tuple[Array, Array]:
    """Of each class, `most` rows to fit at most, and the spare ones."""
    rng = np.random.default_rng(seed)
    classes = [rng.permutation(np.flatnonzero(rows.event == label)) for label in (0, 1)]
    spare = np.concatenate([own[: len(own) // 5 + 1] for own in classes])
    return np.concatenate([own[len(own) // 5 + 1 :][:most] for own in classes]), spare


def _svm_sample(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    """A kernel's cost is quadratic, so fit on a sample; a fifth is kept back for Platt scaling."""
    fitted, spare = _with_a_fifth_spare(rows, seed, SVM_ROWS // 2)
    return rows.take(fitted), rows.take(spare)
