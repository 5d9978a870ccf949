import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import cohort_of, patients

from rarestack import UserError
from rarestack.cohort.label import label_rows
from rarestack.cohort.screening import outcome_copies
from rarestack.schema.indices import INDICES
from rarestack.settings.sections import Label, Roles
from rarestack.sources.simulated import simulate


def labelled(outcomes, **label):
    frame = pd.DataFrame({"x": np.linspace(0, 1, len(outcomes)), "y": outcomes})
    return cohort_of(frame, {"column": "y", **label})


@pytest.mark.parametrize(
    "outcomes",
    [
        [1, 0, 0],
        [1.0, 0.0, 0.0],
        [True, False, False],
        ["TRUE", "false", "False"],
        ["Yes", "no", "NO"],
        ["1,0", "0", "0,0"],
    ],
)
def test_the_usual_event_is_recognised(outcomes):
    assert labelled(outcomes).dataset.outcomes["event"].tolist() == [1, 0, 0]


@pytest.mark.parametrize("other", ["alive", "None"])
def test_of_other_values_the_rarer_is_the_event_and_is_said_aloud(other):
    built = labelled([other, "died", other])
    assert built.dataset.outcomes["event"].tolist() == [0, 1, 0]
    assert built.rules.label.positive == "died"
    assert "died, the rarer" in built.record.notes[0]


def test_a_missing_outcome_is_excluded_and_counted():
    built = labelled(["yes", "", "no", "NA", "no"])
    assert built.dataset.outcomes["event"].tolist() == [1, 0, 0]
    assert built.record.exclusions == [("y is missing", 2)]


@pytest.mark.parametrize(
    ("outcomes", "label", "message"),
    [
        (["yes", "yes", "no"], {}, "label.positive"),
        (["a", "b"], {}, "label.positive"),
        ([0, 0, 0], {}, r"holds 1: '0' \(3 rows\)"),
        (["a", "b", "c", "c"], {}, r"holds 3: .*'c' \(2 rows\)"),
        (["a", "b", "b"], {"positive": "z"}, "label.positive is 'z'"),
        ([1, 2, 3], {"uln": 10}, "0 events and 3 other"),
    ],
)
def test_an_unclear_outcome_is_refused(outcomes, label, message):
    with pytest.raises(UserError, match=message):
        labelled(outcomes, **label)


def test_a_majority_event_may_be_named():
    assert labelled(["yes", "yes", "no"], positive="YES").dataset.outcomes["event"].tolist() == [
        1,
        1,
        0,
    ]


LIMITED = pd.DataFrame(
    {"ast": [48, 49, 43, 44, 45, 46], "sex": [1, 1, 2, 2, None, 9], "x": [3, 1, 4, 1, 5, 9]}
)
LEVELS = {"sex": {"1": "male", "2": "female"}}


def test_limits_are_strict_and_follow_the_level():
    label = {"column": "ast", "by": "sex", "uln": {"male": 48, "female": 43, "default": 45}}
    built = cohort_of(LIMITED, label, levels=LEVELS)
    assert built.dataset.outcomes["event"].tolist() == [0, 1, 0, 1, 0, 1]
    assert built.record.notes == ["2 rows took the default limit of label.uln."]


@pytest.mark.parametrize(
    ("uln", "message"),
    [
        ({"men": 48, "default": 45}, "'men'.*'9', 'female', 'male'"),
        ({"male": 48}, "4 rows .* no limit"),
    ],
)
def test_limits_must_match_the_levels(uln, message):
    with pytest.raises(UserError, match=message):
        cohort_of(LIMITED, {"column": "ast", "by": "sex", "uln": uln}, levels=LEVELS)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-9, 9), min_size=2), st.integers(-9, 0), st.integers(0, 9))
def test_an_event_is_exactly_a_value_outside_its_limits(values, low, high):
    expected = [int(value < low or value > high) for value in values]
    assume(0 < sum(expected) < len(values))
    table = label_rows(
        pd.Series(values, dtype=float), None, Label(column="v", uln=high, lln=low)
    ).table
    assert table["event"].tolist() == expected == (table["margin"] > 0).astype(int).tolist()


def test_useless_columns_are_left_out_and_reported():
    frame = patients(200)
    frame = frame.assign(
        blank=None,
        same=7,
        row=range(200),
        only_if=np.where(frame["age"] > 50, 1, np.nan),
    )
    built = cohort_of(frame)
    assert list(built.dataset.predictors) == ["age", "dose", "smoker", "sex", "noise", "only_if"]
    assert built.record.unused == {
        "id": "id-like",
        "blank": "empty",
        "same": "constant",
        "row": "id-like",
    }


def test_the_measurement_its_copy_and_its_index_are_never_predictors():
    frame = simulate(400, 0).assign(millimolar=lambda rows: rows["LBXGLU"] / 18)
    listed = ["LBXGLU", "millimolar", "homa_ir", "nlr"]
    built = cohort_of(
        frame, {"column": "LBXGLU", "uln": 125}, predictors=listed, indices=listed[2:]
    )
    assert built.record.unused == {"homa_ir": "derived from the outcome"}
    assert list(outcome_copies(built.dataset)) == ["millimolar"]


def test_eligibility_ranges_and_codes():
    frame = pd.DataFrame(
        {"age": [17, 18, 40, 50, None], "x": [1, 999, 500, 2, 3], "sick": [1, 1, 0, 0, 0]}
    )
    built = cohort_of(
        frame, eligible={"age": {"min": 18}}, missing_codes={"x": [999]}, ranges={"x": {"max": 100}}
    )
    assert built.record.exclusions[0] == ("age is missing or not at least 18", 2)
    np.testing.assert_array_equal(built.dataset.predictors["x"], [np.nan, np.nan, 2])


def test_an_accent_is_one_level_however_it_is_stored():
    frame = pd.DataFrame({"city": ["Z\u00fcrich", "Zu\u0308rich", "Oslo"], "sick": [1, 0, 0]})
    assert cohort_of(frame).dataset.predictors["city"].nunique() == 2


def test_a_misspelt_column_is_refused_with_a_suggestion():
    with pytest.raises(UserError, match=r"'smokr' \(cohort.drop\). Did you mean 'smoker'"):
        cohort_of(patients(60), drop=["smokr"])


def test_egfr_matches_worked_values():
    # 142 * (1.2 / 0.9) ** -1.2 * 0.9938 ** 60
    # 142 * (0.6 / 0.7) ** -0.241 * 0.9938 ** 40 * 1.012
    columns = {"LBXSCR": [1.2, 0.6], "RIDAGEYR": [60.0, 40.0], "RIAGENDR": ["male", "female"]}
    egfr = INDICES["VNEGFR"].compute({name: pd.Series(own) for name, own in columns.items()})
    assert egfr.tolist() == pytest.approx([69.23, 116.30], abs=0.01)


def test_copies_of_the_outcome_are_found_under_other_words():
    frame = patients(200)
    frame = frame.assign(twin=frame["sick"], worded=frame["sick"].map({0: "well", 1: "ill"}))
    assert list(outcome_copies(cohort_of(frame).dataset)) == ["twin", "worded"]


def test_taking_rows_takes_all_that_is_known_of_them():
    frame = patients(60).assign(ward=np.arange(60) // 3, year=np.arange(60))
    dataset = cohort_of(frame, split_by=Roles(group="ward", time="year"), id="id").dataset
    taken = dataset.take(np.array([7, 2]))
    assert taken.outcomes["id"].tolist() == ["P000007", "P000002"]
    assert taken.predictors["age"].tolist() == frame["age"][[7, 2]].tolist()
    assert (taken.time.tolist(), taken.group.tolist()) == ([7, 2], dataset.group[[7, 2]].tolist())
