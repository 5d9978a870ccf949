import numpy as np
import pandas as pd
import pytest
import shap
from numpy.testing import assert_allclose
from support import QUICK, cohort_of, patients, settings_with

from rarestack.diagnostics.drift import Reference
from rarestack.explanation.attribution import attention_weights, explain_stack, shapley
from rarestack.explanation.clusters import PROJECTIONS, cluster, why_not_cluster
from rarestack.stacking.stack import fit_stack

BUILT = cohort_of(patients(1500), id="id")


def explained(*overlays, preset="table"):
    stack = fit_stack(
        BUILT.predictors, BUILT.outcomes, settings_with(QUICK, *overlays, preset=preset)
    ).stack
    X, background = (
        stack.columns.matrix(BUILT.predictors[:40]),
        Reference.of(BUILT.predictors, stack.columns, 0).background,
    )
    return stack, X, background, explain_stack(stack, X, background)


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
    ("learners", "error"),
    [(["splines", "elastic_net"], 1e-5), (["catboost", "lightgbm", "network"], 0.2)],
)
def test_the_error_against_exact_shapley_values(learners, error):
    stack, X, background, found = explained({"stack": {"learners": learners}})
    exact = shap.ExactExplainer(stack.log_odds, background)(X).values
    assert np.abs(found.columns.values - exact).mean() < error * np.abs(exact).mean()


def test_resampling_does_not_move_the_baseline_away_from_typical_rows():
    stack, _, background, found = explained({"preprocess": {"resampling": "smote"}})
    assert found.columns.base == pytest.approx(stack.log_odds(background).mean(), abs=1e-6)


def test_shapley_values_of_a_worked_game():
    found = shapley(lambda x: x[:, 0] * x[:, 1] + x[:, 2], np.array([[2.0, 3, 5]]), np.zeros(3))
    assert_allclose(found.values, [[3, 3, 5]])


def test_attention_weights_sum_to_one_over_the_users_columns():
    stack, X, *_ = explained({"stack": {"learners": ["attention"]}})
    weights = attention_weights(stack, X)
    assert set(weights["column"]) == set(BUILT.predictors)
    assert weights["weight"].sum() == pytest.approx(1)


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_planted_clusters_are_found(projection):
    member = np.repeat([0, 1, 2], [40, 60, 80])
    centres = np.array([[9, 0, 0], [0, 9, 0], [0, 0, 0]])
    values = pd.DataFrame(
        centres[member] + np.random.default_rng(0).normal(0, 0.3, (180, 3)), columns=[*"abc"]
    )
    found = cluster(values, (member == 0).astype(int), projection, 6, 0)
    assert sorted(found.summary["rows"]) == [40, 60, 80]
    assert found.summary.iloc[0][["rows", "event_rate", "stability"]].tolist() == [40, 1, 1]
    assert found.separating["column"].iloc[-1] == "c"
    assert "there are 10" in why_not_cluster(values[:10])
