import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.dist_dependence_measures import distance_correlation
from support import dataset_of, patients, settings_with

from rarestack import UserError
from rarestack.cohort.dataset import Dataset
from rarestack.diagnostics import describe
from rarestack.diagnostics.association import associations
from rarestack.diagnostics.audit import audit
from rarestack.diagnostics.drift import drift_table, stability_index
from rarestack.diagnostics.sample_size import riley_rows
from rarestack.encoding.columns import Columns
from rarestack.encoding.reference import Reference
from rarestack.encoding.training_set import training_set

DATA = dataset_of(patients(3000))
X, EVENT = DATA.predictors, DATA.outcomes["event"]


def findings(frame, intended=(), test=None):
    data = training_set(Dataset(frame[:1500], DATA.outcomes[:1500]), settings_with().training, 0)
    parts = {
        "train": frame[:1500],
        "validation": frame[1500:1510],
        "test": frame[1510:] if test is None else test,
    }
    return {finding.check: finding.message for finding in audit(data, parts, list(intended))}


def test_a_clean_table_has_no_findings():
    assert findings(X) == {}


@pytest.mark.parametrize(
    "leak",
    [
        10 * EVENT + X["noise"],
        X["noise"] + np.where(EVENT, 0, np.where(X["age"] % 2, 20, -20)),
        X["noise"].where(EVENT == 1),
        X["smoker"].where(EVENT == 0, "referred"),
    ],
    ids=["shifted", "in the middle", "present only for events", "a level"],
)
def test_a_near_perfect_predictor_stops_the_study_unless_intended(leak):
    with pytest.raises(UserError, match=r"'later' alone.*cohort\.intended"):
        findings(X.assign(later=leak))
    assert "later alone" in findings(X.assign(later=leak), ["later"])["near-perfect"]


def test_weaknesses_are_named():
    gappy = X["noise"].mask((EVENT == 1) & (X["age"] % 3 == 0))
    frame = X.assign(years=X["age"], gappy=gappy, sex=X["sex"].mask(X["age"] == 50, "F."))
    found = findings(frame, test=frame[1493:1600])
    assert "age and years" in found["duplicate columns"]
    assert "gappy (100.0% when missing" in found["missingness"]
    assert "0 validation and 7 test rows" in found["repeated rows"]
    assert "'sex' differ only in case" in found["similar levels"]
    assert "only about 1" in found["few events"]


def test_associations_match_scipy_and_statsmodels():
    known = X[:500].dropna()
    table = associations(X[:500], X["age"][:500] * X["dose"][:500].fillna(1), None, 0).set_index(
        "column"
    )
    x, y = known["dose"].to_numpy(), (known["age"] * known["dose"]).to_numpy()
    expected = [
        stats.pearsonr(x, y)[0],
        stats.spearmanr(x, y)[0],
        distance_correlation(x, y),
    ]
    assert table.loc[
        "dose", ["pearson", "spearman", "distance_correlation"]
    ].tolist() == pytest.approx(expected, abs=1e-5)


def test_descriptive_tables_match_pandas_and_hide_rare_levels():
    ours, theirs = (
        describe.numeric_table(X, None).set_index("column").loc["dose"],
        X["dose"].describe(),
    )
    assert ours[["n", "mean", "sd"]].tolist() == pytest.approx(theirs[:3].tolist())
    assert ours[["q25", "median", "q75"]].tolist() == pytest.approx(theirs[4:7].tolist(), 0.01)
    assert ours["high"] == pytest.approx(X["dose"].nlargest(5).min(), 0.01)
    assert describe.missingness_table(X)["n"].tolist() == [X["dose"].isna().sum()]
    levels = describe.category_table(pd.DataFrame({"c": ["a"] * 20 + ["rare", None]}), None)
    assert dict(zip(levels["level"], levels["n"], strict=True)) == {
        "a": 20,
        "(other)": 1,
        "(missing)": 1,
    }


def test_drift_is_found_in_the_columns_that_moved():
    assert stability_index(np.array([0.5, 0.5]), np.array([0.8, 0.2]), 0) == pytest.approx(
        0.3 * np.log(4)
    )
    columns = Columns.of(X[:1500])
    moved = X[1500:].assign(age=X["age"] + 25, smoker="vapes")
    reference = Reference.of(columns.matrix(X[:1500]), columns, None, 0)
    psi = drift_table(columns.matrix(moved), columns, reference).set_index("column")["psi"]
    assert set(psi.index[psi > 0.25]) == set(psi.index[psi > 0.05]) == {"age", "smoker"}


def test_drift_is_found_in_a_flag_that_is_mostly_on():
    then, now = (pd.DataFrame({"flag": (np.arange(1000) >= off) * 1.0}) for off in (40, 600))
    columns = Columns.of(then)
    reference = Reference.of(columns.matrix(then), columns, None, 0)
    psi = drift_table(columns.matrix(now), columns, reference)["psi"].item()
    assert psi == pytest.approx(0.56 * np.log(0.6 / 0.04 * 0.96 / 0.4))


SOME_EVENTS = (EVENT == 1) & (X["age"] % 3 == 0)


@pytest.mark.parametrize(
    "leak",
    [
        X["age"].where(SOME_EVENTS),
        X["age"].where(SOME_EVENTS, 0),
        SOME_EVENTS.map({True: "yes", False: "no"}),
    ],
    ids=["filled", "non-zero", "a level"],
)
def test_a_column_that_marks_only_events_stops_the_study_unless_intended(leak):
    with pytest.raises(UserError, match=r"'icu' is filled or non-zero.*cohort\.intended"):
        findings(X.assign(icu=leak))
    assert "only in events" in findings(X.assign(icu=leak), ["icu"])


@pytest.mark.parametrize(
    ("parameters", "rate", "r_squared", "rows"),
    [(24, 0.174, 0.288, 662), (30, 0.05, 0.05, 5249), (1, 0.5, 0.3, 385)],
)
def test_sample_sizes_match_pmsampsize(parameters, rate, r_squared, rows):
    assert riley_rows(parameters, rate, r_squared) == rows
