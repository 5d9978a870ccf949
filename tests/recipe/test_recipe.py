import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import f_classif
from sklearn.metrics import roc_auc_score
from support import QUICK, cohort_of, patients, real_data, settings_with

from rarestack import UserError
from rarestack.core.logistic import logit, sigmoid
from rarestack.core.parallel import compute_on
from rarestack.diagnostics.selection_curve import input_table
from rarestack.encoding.grading import graded_target
from rarestack.encoding.selection import anova_ranking, uncorrelated
from rarestack.encoding.training_set import training_set
from rarestack.evaluation.cross_validation import INNER, cross_validate
from rarestack.learners.contract import Rows
from rarestack.learners.out_of_fold import balanced, pooled_stop
from rarestack.stacking.calibration import CALIBRATORS
from rarestack.stacking.meta_features import meta_features
from rarestack.stacking.meta_learners import Weights
from rarestack.stacking.stack import fit_stack

ALL_FEATURES = ["probability", "logit", "entropy", "mean", "range", "differences"]
BUILT = cohort_of(patients(), id="id")


def test_the_papers_meta_features():
    features = meta_features(logit(np.array([[0.5, 0.2, 0.9]])), ALL_FEATURES)[0]
    expected = [
        0.5,
        0.2,
        0.9,
        0,
        -1.3863,
        2.1972,
        0.6931,
        0.5004,
        0.3251,
        0.5333,
        0.7,
        0.3,
        0.4,
        0.7,
    ]
    assert_allclose(features, expected, atol=1e-4)
    extreme = meta_features(np.array([[-999.0, 999, 0, 1, 2]]), ALL_FEATURES)
    assert extreme.shape == (1, 27)
    assert np.isfinite(extreme).all()


def test_class_weights_are_n_over_twice_the_class():
    rows = Rows.numeric(np.zeros((4, 1)), np.array([1, 0, 0, 0]), np.ones(4))
    assert_allclose(balanced(rows).weight, [2, 2 / 3, 2 / 3, 2 / 3])


def test_graded_labels_cross_a_half_at_the_limit_in_any_units():
    margin = np.random.default_rng(0).lognormal(size=500).round(1) - 4
    target = graded_target(margin)
    assert_array_equal(target > 0.5, margin > 0)
    assert (np.diff(target[np.argsort(margin)]) >= 0).all()
    assert_array_equal(target, graded_target(1000 * margin**3))


def test_folds_stop_at_one_pooled_point():
    assert pooled_stop([[5, 1, 2], [5, 4, 1, 3], []]) == 3
    assert pooled_stop([[], []]) is None


def test_weights_are_never_negative():
    rng = np.random.default_rng(0)
    truth = rng.normal(-2, 1.5, 5000)
    event = (rng.random(5000) < sigmoid(truth)).astype(int)
    rows = Rows.numeric(
        np.column_stack([2 * truth, -truth, rng.normal(size=5000)]), event, np.ones(5000)
    )
    weights = Weights.fit(Weights.Options(shrinkage=5), rows, 0)
    assert_allclose(weights.coefficients, [0.5, 0, 0], atol=0.05)
    assert (weights.coefficients >= 0).all()


@pytest.mark.parametrize("method", ["platt", "isotonic"])
def test_calibration_recovers_the_true_risk(method):
    rng = np.random.default_rng(0)
    truth = rng.normal(-2, 1, 20_000)
    event, score = (rng.random(20_000) < sigmoid(truth)).astype(int), 3 * truth + 4
    calibrated = CALIBRATORS[method].fit(score, event, np.ones(20_000)).apply(score)
    assert np.abs(sigmoid(calibrated) - sigmoid(truth)).mean() < 0.012


def test_neither_cores_nor_row_order_change_the_model():
    recipe, order = settings_with(QUICK), np.random.default_rng(0).permutation(900)
    with compute_on(threads=1):
        alone = fit_stack(BUILT.predictors, BUILT.outcomes, recipe).stack
    with compute_on(threads=4):
        shuffled = fit_stack(BUILT.predictors.iloc[order], BUILT.outcomes.iloc[order], recipe).stack
    assert_array_equal(alone.probability(BUILT.predictors), shuffled.probability(BUILT.predictors))


def test_thinning_keeps_every_event_and_the_risks_calibrated():
    built = cohort_of(patients(12_000), id="id")
    recipe = settings_with(QUICK, {"training": {"most_rows": 7500}})
    rows = training_set(built.predictors, built.outcomes, recipe.training, 0).rows
    assert (len(rows), rows.event.sum(), round(rows.weight.sum())) == (7500, 1440, 12_000)
    risk = fit_stack(built.predictors, built.outcomes, recipe).stack.probability(built.predictors)
    assert risk.mean() == pytest.approx(0.12, abs=0.006)


def test_forward_folds_leave_the_first_block_out_of_stacking_and_refit():
    fitted = fit_stack(
        BUILT.predictors, BUILT.outcomes.assign(time=np.arange(900.0)), settings_with(QUICK)
    )
    assert len(fitted.risk) == 675
    assert [len(member.models) for member in fitted.stack.members] == [1, 1, 1]


@pytest.mark.parametrize("method", ["none", "smote", "smoteenn", "smote_smoteenn", "smote_smoten"])
def test_resampling_scores_exactly_the_real_rows_and_finds_nothing_in_noise(method):
    noise = BUILT.outcomes.sample(frac=1, random_state=0, ignore_index=True)
    overlay = {"preprocess": {"resampling": method}, "meta_learners": {"network": {"rounds": 2}}}
    scores = cross_validate(
        BUILT.predictors, noise, 3, settings_with(QUICK, overlay, preset="stroke")
    )
    held, inner = scores[scores["row"] != INNER].sort_values("row"), scores[scores["row"] == INNER]
    assert held["row"].tolist() == list(range(900))
    assert held["event"].tolist() == noise["event"].tolist()
    assert (len(inner), inner["event"].sum()) == (2 * 900, 2 * 108)
    assert roc_auc_score(held["event"], held["risk"]) == pytest.approx(0.5, abs=0.09)


def test_fewer_events_than_neighbours_are_refused():
    recipe = settings_with(QUICK, {"preprocess": {"resampling": "smote", "neighbours": 80}})
    with pytest.raises(UserError, match=r"72 events.*needs 81"):
        fit_stack(BUILT.predictors, BUILT.outcomes, recipe)


def test_the_filter_drops_the_later_column_and_anova_ranks_as_scikit_learn_does():
    X = np.random.default_rng(0).normal(size=(900, 6))
    X[:, 4] = -X[:, 1] + 0.3 * X[:, 4]
    X, event = (X - X.mean(axis=0)) / X.std(axis=0), BUILT.outcomes["event"].to_numpy()
    assert uncorrelated(X, 0.8).tolist() == [0, 1, 2, 3, 5]
    assert_array_equal(anova_ranking(X, event), np.argsort(-f_classif(X, event)[0]))


@pytest.mark.parametrize(("name", "inputs"), [("df1", 21), ("df2", 19), ("df3", 21)])
def test_the_filter_drops_the_stroke_papers_three_columns(name, inputs):
    rows = pd.read_csv(real_data(f"stroke/{name}.csv")).drop(columns="id", errors="ignore")
    built, stroke = cohort_of(rows, {"column": "stroke"}), settings_with(preset="stroke")
    table = input_table(
        training_set(built.predictors, built.outcomes, stroke.training, 0), stroke.preprocess
    )
    assert len(table) == inputs
    dropped = table.loc[table["fate"] != "kept", "input"].tolist()
    assert dropped == ["gender_Male", "ever_married_Yes", "Residence_type_Urban"]
