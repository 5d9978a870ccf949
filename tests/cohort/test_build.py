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
        ([0, 0, 0], {}, r"holds 1 values: '0' \(3 rows\)"),
        (["a", "b", "c", "c"], {}, r"holds 3 values: .*'c' \(2 rows\)"),
        (["a", "b", "b"], {"positive": "z"}, "label.positive names 'z'"),
        ([1, 2, 3], {"uln": 10}, "above 10 in 0 of 3 rows"),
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
    assert built.record.exclusions[0] == ("age is missing or under 18", 2)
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


@pytest.mark.parametrize(
    ("label", "events"),
    [({"positive": "<30"}, [1, 0, 0, 0]), ({"positive": ["<30", ">30"]}, [1, 1, 0, 0])],
)
def test_named_values_stand_against_the_rest(label, events):
    assert labelled(["<30", ">30", "NO", "NO"], **label).dataset.event.tolist() == events


def test_none_is_an_outcome_where_it_is_the_usual_one():
    built = labelled(["None", "None", "Mild", "Severe"], positive="Severe")
    assert built.dataset.event.tolist() == [0, 0, 0, 1]
    assert built.record.notes == ["Counted as no event: y = 'Mild', 'None'."]


@pytest.mark.parametrize(
    ("key", "events"),
    [("uln", [0, 0, 1]), ("at_least", [0, 1, 1]), ("lln", [1, 0, 0]), ("at_most", [1, 1, 0])],
)
def test_a_limit_includes_itself_only_where_it_says_so_even_in_single_precision(key, events):
    built = labelled(np.array([6.3, 6.4, 6.5], "float32"), **{key: 6.4})
    assert built.dataset.event.tolist() == events == (built.dataset.margin > 0).tolist()


def test_none_of_excludes_its_values_and_keeps_a_gap():
    frame = pd.DataFrame({"left": [11, 1, None, 13, 2], "x": range(5), "sick": [1, 1, 0, 0, 0]})
    built = cohort_of(frame, eligible={"left": {"none_of": [11, 13]}})
    assert (built.rows.tolist(), built.record.exclusions[0]) == (
        [1, 2, 4],
        ("left is one of '11', '13'", 2),
    )


def test_record_numbers_and_survey_design_are_left_out_but_income_and_body_weight_are_not():
    rng = np.random.default_rng(0)
    frame = patients(300).assign(
        entry=rng.integers(1, 40, 300).cumsum(),
        income=rng.choice(90_000, 300, replace=False),
        weight=rng.normal(80, 9, 300),
        place=rng.permutation(300),
        **{
            name: rng.integers(1, 9, 300)
            for name in ("WTMEC2YR", "sample_weight", "stratum", "PSU")
        },
    )
    unused = cohort_of(frame, id="id").record.unused
    assert set(unused) == {"entry", "place", "WTMEC2YR", "sample_weight", "stratum", "PSU"}
    assert not cohort_of(frame, id="id", intended=list(unused)).record.unused
