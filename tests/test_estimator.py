import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import QUICK, lay_study, metrics_of, patients, run_stages

from rarestack import RareStackClassifier, UserError, load

ROWS = patients()
X, Y = ROWS.drop(columns=["id", "sick"]), ROWS["sick"]
TUNED_THRESHOLD = {"check_classifiers_train": "predict is not the argmax of predict_proba"}


@parametrize_with_checks(
    [RareStackClassifier(QUICK)], expected_failed_checks=lambda _: TUNED_THRESHOLD
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_gives_the_pipelines_probabilities_and_threshold(tmp_path):
    rows = ROWS.assign(
        sick=ROWS["age"] + 12 * ROWS["noise"], part=["train", "validation", "test"] * 300
    )
    overlay = {"label": {"uln": {"default": 85}}, "split": {"column": "part"}}
    study = run_stages(lay_study(tmp_path, rows, overlay), until="export")
    train, validation, event = (
        rows["part"] == "train",
        rows["part"] == "validation",
        rows["sick"] > 85,
    )
    estimator = RareStackClassifier(QUICK).fit(
        X[train],
        event[train],
        measurement=rows["sick"][train],
        limit=85,
        validation=(X[validation], event[validation]),
    )
    np.testing.assert_allclose(
        estimator.predict_proba(X), load(study / "data/model.zip").predict_proba(X), atol=1e-12
    )
    assert estimator.threshold_ == pytest.approx(metrics_of(study)["threshold"], abs=1e-12)


def test_frames_of_any_types_and_named_classes():
    mixed = X.assign(
        age=X["age"].astype("Int64").mask(X["noise"] > 1),
        smoker=X["smoker"].astype("category"),
        sex=(X["sex"] == "f"),
        code=pd.Categorical(X["age"] % 3),
        when=pd.Timestamp("2020") + pd.to_timedelta(np.arange(900), "D"),
    )
    model = RareStackClassifier(QUICK).fit(mixed, Y.map({1: "fraud", 0: "genuine"}))
    assert model.event_ == "fraud"
    assert [levels is None for levels in model.stack_.columns.levels] == [
        True,
        True,
        False,
        True,
        True,
        False,
        True,
    ]
    assert roc_auc_score(Y, model.predict_proba(mixed)[:, 0]) > 0.8
    assert_array_equal(
        model.predict(mixed) == "fraud", model.predict_proba(mixed)[:, 0] >= model.threshold_
    )
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(mixed.iloc[:, ::-1]),
        model.predict_proba(mixed),
    )


def test_tiny_inputs_get_fewer_folds():
    model = RareStackClassifier().fit(X[:12], [1, 1] + [0] * 10)
    assert len(model.stack_.members[0].models) == 2


def test_a_lower_limit_mirrors_an_upper_one_and_a_mismatch_is_refused():
    value = X["age"] + 12 * X["noise"]
    above = RareStackClassifier(QUICK).fit(X, value > 85, measurement=value, limit=85)
    below = RareStackClassifier(QUICK).fit(X, value > 85, measurement=-value, limit=-85)
    assert_array_equal(above.predict_proba(X), below.predict_proba(X))
    with pytest.raises(UserError, match="neither"):
        RareStackClassifier(QUICK).fit(X, Y, measurement=value, limit=85)
