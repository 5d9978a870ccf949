import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from support import dataset_of, patients, settings_with

from rarestack.baselines.classifiers import NAMES, fit_baseline
from rarestack.encoding.rows import Rows
from rarestack.encoding.training_set import training_set


@pytest.mark.parametrize("name", NAMES)
def test_every_baseline_gives_probabilities(name):
    rows = training_set(dataset_of(patients(1500)), settings_with().training, 0).rows
    risk = fit_baseline(name, rows.take(np.arange(1100)), 0)(rows.X[1100:])
    assert ((risk >= 0) & (risk <= 1)).all()
    auc = metrics.roc_auc_score(rows.event[1100:], risk)
    assert auc == 0.5 if name == "dummy" else auc > 0.7


@pytest.mark.parametrize("shape", ["many weak", "skewed and curved"])
def test_the_logistic_baseline_is_as_good_as_a_tuned_model_of_the_right_form(shape):
    rng = np.random.default_rng(0)
    z = rng.normal(size=(10_700, 40 if shape == "many weak" else 3))
    right = z if shape == "many weak" else np.column_stack([z, np.abs(z)])
    truth = 0.1 * z.sum(axis=1) if shape == "many weak" else z[:, 0] + 1.5 * np.abs(z[:, 1]) - 1
    event = (truth + rng.logistic(size=len(z)) > 2) * 1
    X = (z if shape == "many weak" else np.column_stack([np.exp(z[:, 0]), z[:, 1:]])).astype(
        "float32"
    )
    ours = fit_baseline("logistic", Rows.numeric(X[:700], event[:700], np.ones(700)), 0)(X[700:])
    tuned = GridSearchCV(LogisticRegression(), {"C": np.logspace(-3, 1, 9)}, scoring="neg_log_loss")
    theirs = tuned.fit(right[:700], event[:700]).predict_proba(right[700:])[:, 1]
    assert metrics.log_loss(event[700:], ours) < 1.03 * metrics.log_loss(event[700:], theirs)
