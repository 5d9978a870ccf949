import numpy as np
import pytest
import shap
from numpy.testing import assert_allclose
from scipy.special import expit
from support import dataset_of, patients, recipe_with

from rarestack.encoding.training_set import training_set
from rarestack.explanation.attribution import explain_stack, shapley
from rarestack.explanation.sample import explain_sample
from rarestack.settings.sections import Explain

DATA = dataset_of(patients(1500))


def explained(*overlays, preset="table"):
    stack = recipe_with(*overlays, preset=preset).fit(DATA).stack
    X = stack.columns.matrix(DATA.predictors[:40])
    return stack, X, stack.reference.background, explain_stack(stack, X)


@pytest.mark.parametrize(
    ("preset", "overlay"),
    [
        ("table", {}),
        ("table", {"calibration": {"method": "isotonic"}}),
        ("ast-paper", {}),
        ("stroke", {}),
    ],
)
def test_attributions_sum_to_the_final_log_odds(preset, overlay):
    stack, X, _, found = explained(overlay, preset=preset)
    assert_allclose(found.columns.total, stack.log_odds(X), atol=1e-8)
    assert_allclose(found.members.total, stack.log_odds(X), atol=1e-8)


@pytest.mark.parametrize(
    ("overlay", "error"),
    [
        ({"stack": {"learners": ["splines", "elastic_net"]}}, 1e-5),
        ({}, 0.2),
        ({"calibration": {"method": "isotonic"}}, 0.2),
    ],
)
def test_the_error_against_exact_shapley_values(overlay, error):
    stack, X, background, found = explained(overlay)
    exact = shap.ExactExplainer(stack.log_odds, background)(X).values
    assert np.abs(found.columns.values - exact).mean() < error * np.abs(exact).mean()


def test_resampling_does_not_move_the_baseline_away_from_typical_rows():
    stack, _, background, found = explained({"preprocess": {"resampling": "smote"}})
    assert found.columns.base == pytest.approx(stack.log_odds(background).mean(), abs=1e-6)


@pytest.mark.parametrize(
    "name", ["lightgbm", "random_forest", "extra_trees", "hist_boosting", "catboost"]
)
def test_attributions_of_thinned_rows_start_from_the_population(name):
    rows = patients(12_000)
    data = dataset_of(rows[(rows["sick"] == 0) | (rows.index % 5 == 0)])
    recipe = recipe_with(
        {"training": {"most_rows": 100, "refit": True}, "stack": {"learners": [name]}}
    )
    thinned, stack = training_set(data, recipe.training, recipe.seed).rows, recipe.fit(data).stack
    (model,) = stack.members[0].models
    # A forest's trees sum to a probability.
    scale = expit if name in ("random_forest", "extra_trees") else np.asarray
    base = scale(model.attribute(thinned.X[:1], stack.reference.background).base)
    scores = scale(model.log_odds(thinned.X))
    assert base == pytest.approx(np.average(scores, weights=thinned.weight), rel=1e-3)
    assert base != pytest.approx(scores.mean(), rel=0.02)


def test_shapley_values_of_a_worked_game():
    found = shapley(lambda x: x[:, 0] * x[:, 1] + x[:, 2], np.array([[2.0, 3, 5]]), np.zeros(3))
    assert_allclose(found.values, [[3, 3, 5]])


def test_attention_weights_sum_to_one_over_the_users_columns():
    stack, *_ = explained({"stack": {"learners": ["attention"]}})
    weights = explain_sample(stack, DATA, DATA, Explain(rows=20, measurement=False), 0)["attention"]
    assert set(weights["column"]) == set(DATA.predictors)
    assert weights["weight"].sum() == pytest.approx(1)
