"""One contract, run over every learner."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from support import QUICK, settings_with

from rarestack.core.logistic import fit_logistic
from rarestack.encoding.columns import Columns
from rarestack.encoding.rows import Rows
from rarestack.learners.fitting import Prepared, fit_learner
from rarestack.learners.registry import LEARNERS, learner_named
from rarestack.model.format import as_document, from_document
from rarestack.scorers.network import Network

every_learner = pytest.mark.parametrize("name", LEARNERS)


def made_rows(count, seed):
    """Two numbers, an empty column, a category of 3 levels, and two of 40."""
    rng = np.random.default_rng(seed)
    numbers, codes = rng.normal(size=(count, 2)), rng.integers([3, 40, 40], size=(count, 3))
    event = (2 * numbers[:, 0] + (codes[:, 0] == 1) + rng.logistic(size=count) > 3).astype(int)
    numbers[rng.random(count) < 0.1, 1] = np.nan
    X = np.column_stack([numbers, np.full(count, np.nan), codes]).astype(np.float32)
    levels = [None, None, None, *([str(code) for code in range(n)] for n in (3, 40, 40))]
    return Rows(X, Columns([*"abcdef"], levels), event, event * 1.0, np.ones(count), None)


TRAIN, HELD = made_rows(4000, 0), made_rows(400, 1)


def learner(name):
    return learner_named(name, settings_with(QUICK).learners[name])


def fit(name, rows=TRAIN):
    return fit_learner(learner(name), Prepared(rows), 0).stopped_at(None)


fitted = cache(fit)


def test_each_learner_has_a_block_of_defaults():
    assert set(LEARNERS) == set(settings_with().learners)


@every_learner
def test_it_learns_and_repeats_itself(name):
    scores = fitted(name).log_odds(HELD.X)
    assert roc_auc_score(HELD.event, scores) > 0.8
    assert_array_equal(scores, fit(name).log_odds(HELD.X))


@every_learner
def test_a_row_scores_alike_in_any_batch_even_if_strange(name):
    X = np.vstack(
        [HELD.X[:20], [[np.nan, np.nan, 1, 3, 40, 40], [1e30, -1e30, 0, 4, 41, 41]]],
        dtype=np.float32,
    )
    scores = fitted(name).log_odds(X)
    assert np.isfinite(scores).all()
    assert_allclose(scores, [fitted(name).log_odds(row[None])[0] for row in X], 1e-10, 1e-10)


@every_learner
def test_attributions_sum_to_the_score_and_find_the_cause(name):
    found = fitted(name).attribute(HELD.X[:50], TRAIN.X[:16])
    assert_allclose(found.total, fitted(name).log_odds(HELD.X[:50]), atol=1e-4)
    assert np.abs(found.values).mean(axis=0).argmax() == 0


@every_learner
def test_it_saves_and_loads_itself(name):
    loaded = from_document(as_document(fitted(name)))
    assert_array_equal(loaded.log_odds(HELD.X), fitted(name).log_odds(HELD.X))


@every_learner
def test_it_heeds_weights_and_graded_targets(name):
    plain = fitted(name).log_odds(HELD.X).mean()
    heavier = replace(TRAIN, weight=1 + 9.0 * TRAIN.event)
    graded = replace(TRAIN, target=0.4 + 0.5 * TRAIN.event)
    assert all(fit(name, rows).log_odds(HELD.X).mean() > plain + 0.1 for rows in (heavier, graded))


@pytest.mark.parametrize("name", ["catboost", "lightgbm", "xgboost", "network", "attention"])
def test_stopping_returns_to_the_model_of_that_round(name):
    candidate = fit_learner(learner(name), Prepared(TRAIN, HELD), 0)
    risk = expit(candidate.stopped_at(2).log_odds(HELD.X))
    loss = -np.log(np.where(HELD.event, risk, 1 - risk)).mean()
    assert loss == pytest.approx(candidate.fit.losses[1], abs=1e-5)


def test_copied_trees_score_as_scikit_learn_does():
    boosting, forest = fitted("hist_boosting"), fitted("random_forest")
    _, inputs = learner("hist_boosting").encode(TRAIN, 0)
    held = boosting.encoder.encode(HELD.X)
    original = ensemble.RandomForestRegressor(
        20, min_samples_leaf=5, max_features="sqrt", random_state=0
    )
    original.fit(inputs, TRAIN.target, TRAIN.weight)
    assert_allclose(forest.scorer.booster.predict(held), original.predict(held), atol=1e-12)
    inputs[:, 2] = 0
    original = ensemble.HistGradientBoostingClassifier(
        max_iter=20, learning_rate=0.05, max_leaf_nodes=16, l2_regularization=5
    ).fit(inputs, TRAIN.event, TRAIN.weight)
    assert_allclose(boosting.scorer.log_odds(held), original.decision_function(held), atol=1e-6)


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("activation", ["silu", "relu"])
def test_network_gradients_match_finite_differences(activation, gated):
    rng = np.random.default_rng(0)
    shapes = [p.shape for p in Network.random([3, 4, 2], activation, gated, rng).parameters]
    layers = Network(
        parameters=[rng.normal(size=s) for s in shapes], activation=activation, gated=gated
    )
    inputs = rng.normal(size=(5, 3))

    def forward():
        return layers.forward(inputs, lambda like: np.resize([2.0, 2.0, 0.0], like.shape))

    backward = forward()[1]
    gradients = [*backward(np.ones(5), False)[0], backward(np.ones(5), True)[1]]
    for values, gradient in zip([*layers.parameters, inputs], gradients, strict=True):
        for place in np.ndindex(values.shape):
            before = forward()[0].sum()
            values[place] += 1e-7
            assert (forward()[0].sum() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-4)
            values[place] -= 1e-7


def test_logistic_regression_matches_scikit_learn():
    X, weight = np.nan_to_num(TRAIN.X[:, :2]).astype(float), 1.0 + TRAIN.event
    slopes, intercept = fit_logistic(X, TRAIN.target, weight, 2.0)
    reference = LogisticRegression(C=0.5, tol=1e-10).fit(X, TRAIN.event, weight)
    assert_allclose([*slopes, intercept], [*reference.coef_[0], *reference.intercept_], atol=1e-5)


def test_the_elastic_net_matches_scikit_learn():
    rows, learner = TRAIN, learner_named("elastic_net", {"C": 0.05, "l1_ratio": 0.5})
    ours = fit_learner(learner, Prepared(rows), 0).stopped_at(None)
    theirs = LogisticRegression(C=0.05, l1_ratio=0.5, solver="saga", tol=1e-6, max_iter=2000)
    theirs.fit(ours.encoder.encode(rows.X).astype(float), rows.event)
    assert_allclose(ours.scorer.coefficients, theirs.coef_[0], atol=2e-3)
