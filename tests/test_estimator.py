import doctest
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import QUICK_FIT, lay_study, metrics_of, patients, run_stages

from rarestack import RareStackClassifier, UserError, load
from rarestack.model.model import Model
from rarestack.settings.sections import Reading
from rarestack.study.validate import validate

ROWS = patients()
X, Y = ROWS.drop(columns=["id", "sick"]), ROWS["sick"]
EXPECTED = {
    "check_classifiers_train": "predict is not the argmax of predict_proba",
    "check_sample_weight_equivalence_on_dense_data": "copies of a row fall in different folds",
}


@parametrize_with_checks(
    [RareStackClassifier(QUICK_FIT)], expected_failed_checks=lambda _: EXPECTED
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
    estimator = RareStackClassifier(QUICK_FIT).fit(
        X[train],
        event[train],
        measurement=rows["sick"][train],
        limit=85,
        validation=(X[validation], event[validation]),
    )
    np.testing.assert_allclose(
        estimator.predict_proba(X), load(study / "data/model.zip").predict_proba(X), atol=1e-12
    )
    assert estimator.threshold_ == pytest.approx(metrics_of(study)["threshold"], rel=1e-4)


def test_frames_of_any_types_and_named_classes():
    mixed = X.assign(
        age=X["age"].astype("Int64").mask(X["noise"] > 1),
        smoker=X["smoker"].astype("category"),
        sex=(X["sex"] == "f"),
        code=pd.Categorical(X["age"] % 3),
        when=pd.Timestamp("2020") + pd.to_timedelta(np.arange(900), "D"),
    )
    model = RareStackClassifier(QUICK_FIT).fit(mixed, Y.map({1: "fraud", 0: "genuine"}))
    assert model.event_ == "fraud"
    assert [levels is None for levels in model.model_.stack.columns.levels] == [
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
    model = RareStackClassifier({"training": {"refit": False}}).fit(X[:12], [1, 1] + [0] * 10)
    assert len(model.model_.stack.members[0].models) == 2


def test_a_lower_limit_mirrors_an_upper_one_and_a_mismatch_is_refused():
    value = X["age"] + 12 * X["noise"]
    above = RareStackClassifier(QUICK_FIT).fit(X, value > 85, measurement=value, limit=85)
    below = RareStackClassifier(QUICK_FIT).fit(X, value > 85, measurement=-value, limit=-85)
    assert_array_equal(above.predict_proba(X), below.predict_proba(X))
    with pytest.raises(UserError, match="neither"):
        RareStackClassifier(QUICK_FIT).fit(X, Y, measurement=value, limit=85)


def risks(settings, rows=X, y=Y, **more):
    fitted = RareStackClassifier(QUICK_FIT | settings).fit(rows, y, **more)
    return fitted.predict_proba(X)[:, 1]


def test_it_saves_a_model_that_scores_explains_and_validates(tmp_path):
    named = ROWS.assign(sick=Y.map({1: "ill", 0: "well"}))
    fitted = RareStackClassifier(QUICK_FIT).fit(X, named["sick"])
    fitted.save(tmp_path / "model.zip")
    model = load(tmp_path / "model.zip")
    assert_array_equal(model.predict(X) == 1, fitted.predict(X) == "ill")
    pd.testing.assert_frame_equal(model.explain(X[:5]), fitted.explain(X[:5]))
    named.to_csv(tmp_path / "t.csv", index=False)
    metrics, _ = validate(model, tmp_path / "t.csv", tmp_path / "out", Reading())
    assert metrics["roc_auc"] == pytest.approx(roc_auc_score(Y, fitted.predict_proba(X)[:, 0]))


def test_ids_and_groups_in_the_settings_act_as_groups_do():
    person = np.arange(900) // 3
    by_argument = risks({}, groups=person)
    assert not np.allclose(by_argument, risks({}))
    assert_array_equal(risks({"split": {"group": "groups"}}, X.assign(groups=person)), by_argument)
    by_id = RareStackClassifier(QUICK_FIT | {"cohort": {"id": "who"}}).fit(X.assign(who=person), Y)
    assert by_id.model_.stack.columns.names == list(X)
    assert not np.allclose(by_id.predict_proba(X)[:, 1], risks({}))


def test_only_eligible_rows_are_fitted():
    old = X["age"] >= 40
    assert_array_equal(
        risks({"cohort": {"eligible": {"age": {"min": 40}}}}), risks({}, X[old], Y[old])
    )


def test_time_in_the_settings_gives_forward_folds():
    fitted = RareStackClassifier(QUICK_FIT | {"split": {"time": "day"}})
    stack = fitted.fit(X.assign(day=np.arange(900)), Y).model_.stack
    assert (stack.columns.names, len(stack.members[0].models)) == (list(X), 1)


def test_the_event_may_be_named():
    assert RareStackClassifier(QUICK_FIT | {"label": {"positive": 0}}).fit(X, Y).event_ == 0


@pytest.mark.parametrize(
    "settings",
    [
        {"split": {"column": "sex"}},
        {"split": {"test": 0.3}},
        {"label": {"uln": 3}},
        {"data": {"source": "nhanes"}},
    ],
)
def test_a_setting_that_needs_a_study_is_refused_by_name(settings):
    ((section, changed),) = settings.items()
    with pytest.raises(UserError, match=rf"cannot honour {section}\.{next(iter(changed))}"):
        risks(settings)


def test_a_setting_of_the_report_is_said_to_leave_the_model_alone():
    with pytest.warns(UserWarning, match="baselines: these shape a study's report"):
        assert_array_equal(risks({"baselines": ["svm"]}), risks({}))


@pytest.mark.parametrize("name", [RareStackClassifier, Model, load])
def test_the_docstrings_examples(name, finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(finished / "data/model.zip", tmp_path)
    patients(60, seed=1).to_csv("new.csv", index=False)
    names = {"RareStackClassifier": RareStackClassifier, "load": load, "X": X, "y": Y}
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(name, globs=names):
        runner.run(example)
    assert (runner.failures, runner.tries > 0) == (0, True)


def test_a_weighted_sample_of_non_events_gives_the_full_tables_risks():
    rows = patients(12_000)
    full, event = rows.drop(columns=["id", "sick"]), rows["sick"]
    kept = (event == 1) | (rows.index % 10 == 0)
    weight = np.where(event, 1, 10)[kept]
    weighted, scaled = (
        RareStackClassifier(QUICK_FIT).fit(full[kept], event[kept], sample_weight=own)
        for own in (weight, 1024 * weight)
    )
    assert weighted.predict_proba(full)[:, 1].mean() == pytest.approx(event.mean(), rel=0.1)
    assert_array_equal(weighted.predict_proba(full), scaled.predict_proba(full))
    unweighted = RareStackClassifier(QUICK_FIT).fit(full[kept], event[kept])
    assert weighted.predict(full).mean() < 0.8 * unweighted.predict(full).mean()
