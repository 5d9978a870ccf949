import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    cohort_of,
    dataset_of,
    real_data,
    recipe_with,
    settings_with,
)

from rarestack.core.privacy import digest
from rarestack.diagnostics.selection_curve import input_table
from rarestack.encoding.columns import Columns
from rarestack.encoding.grading import graded_target
from rarestack.encoding.levels import cross_fit_risks
from rarestack.encoding.resampling import resample
from rarestack.encoding.rows import Rows
from rarestack.encoding.selection import anova_ranking, fit_preprocessing, uncorrelated
from rarestack.encoding.standard import StandardInputs
from rarestack.encoding.training_set import training_set


def test_class_weights_are_n_over_twice_the_class():
    rows = Rows.numeric(np.zeros((4, 1)), np.array([1, 0, 0, 0]), np.ones(4))
    assert_allclose(rows.reweighted().weight, [2, 2 / 3, 2 / 3, 2 / 3])


def test_graded_labels_cross_a_half_at_the_limit_in_any_units():
    margin = np.random.default_rng(0).lognormal(size=500).round(1) - 4
    target = graded_target(margin)
    assert_array_equal(target > 0.5, margin > 0)
    assert (np.diff(target[np.argsort(margin)]) >= 0).all()
    assert_array_equal(target, graded_target(1000 * margin**3))


def test_the_filter_drops_the_later_column_and_anova_ranks_by_separation():
    X = np.random.default_rng(0).normal(size=(900, 6))
    X[:, 4] = -X[:, 1] + 0.3 * X[:, 4]
    X, event = (X - X.mean(axis=0)) / X.std(axis=0), dataset_of().event
    assert uncorrelated(X, 0.8).tolist() == [0, 1, 2, 3, 5]
    X[:, 0], X[:, 3], X[:, 5] = 0, X[:, 3] + event, X[:, 5] - 2 * event
    assert anova_ranking(X, event)[[0, 1, -1]].tolist() == [5, 3, 0]


@pytest.mark.parametrize(("name", "inputs"), [("df1", 21), ("df2", 19), ("df3", 21)])
def test_the_filter_drops_the_stroke_papers_three_columns(name, inputs):
    rows = pd.read_csv(real_data(f"stroke/{name}.csv")).drop(columns="id", errors="ignore")
    built, stroke = cohort_of(rows, {"column": "stroke"}), settings_with(preset="stroke")
    table = input_table(training_set(built.dataset, stroke.training, 0), stroke.preprocess)
    assert len(table) == inputs
    dropped = table.loc[table["fate"] != "kept", "input"].tolist()
    assert dropped == ["gender_Male", "ever_married_Yes", "Residence_type_Urban"]


def rows_of(frame, event, group=None):
    columns = Columns.of(frame)
    return Rows(columns.matrix(frame), columns, event, event * 1.0, np.ones(len(event)), group)


@pytest.mark.parametrize("visits", [1, 4])
def test_level_risks_reveal_no_outcome_of_the_row_or_its_group(visits):
    person = np.repeat(np.arange(500), visits)
    rows = rows_of(
        pd.DataFrame({"postcode": person.astype(str)}), person % 2, person if visits > 1 else None
    )
    (lookup,), cross_fitted = cross_fit_risks(rows, np.array([0]), 0)
    assert_allclose(cross_fitted, 0, atol=1e-6)
    assert_array_equal(lookup.apply(rows.X[:, lookup.columns])[:, 0] > 0, rows.event)


def test_standard_inputs_on_a_worked_case():
    frame = pd.DataFrame({"x": [1, 2, 6, np.nan], "c": pd.array(["a", "b", "b", None], "str")})
    rows = rows_of(frame, np.array([0, 0, 1, 1]))
    plain, unknown = StandardInputs.fit(rows), StandardInputs.fit(rows, "mean", unknown_level=True)
    assert plain.impute.apply(rows.X)[-1].tolist() == [2, 1]
    assert unknown.impute.apply(rows.X)[-1].tolist() == [3, 2]
    assert unknown.names(rows.columns) == ["x", f"c_{digest('a')}", f"c_{digest('b')}", "c_Unknown"]
    assert_allclose(plain.encoder.encode(rows.X)[0], [-1.75 / 3.6875**0.5, 0.75, -0.75], 1e-6)


@pytest.mark.parametrize("method", ["smote", "smoteenn", "smote_smoten"])
def test_synthetic_rows_hold_whole_counts_and_one_level(method):
    recipe = recipe_with({"preprocess": {"resampling": method}})
    rows = training_set(dataset_of(), recipe.training, 0).rows
    standard = fit_preprocessing(rows, recipe.preprocess)
    balanced = resample(rows, standard, recipe.preprocess, 0)
    raw = balanced.X * standard.scale.deviation + standard.scale.mean
    inputs = pd.DataFrame(raw, columns=standard.names(rows.columns)).round(3)
    assert balanced.event.sum() > 3 * rows.event.sum()
    assert not (inputs.drop(columns=["dose", "noise"]) % 1).any(axis=None)
    assert (inputs.filter(like="smoker").sum(axis=1) == 1).all()
    assert (inputs["noise"] != inputs["noise"].round(2)).sum() > rows.event.sum()
