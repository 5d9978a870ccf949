"""New rows meet the same guards from Python and from a file."""

import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import QUICK_FIT, model_of, patients, saved

from rarestack import RareStackClassifier, UserError
from rarestack.core.remedies import speaking_of
from rarestack.model.predict import Request, predict_file
from rarestack.settings.sections import Reading
from rarestack.study.validate import validate

ROWS, NEW = patients(), patients(60, seed=1)


def by_file(model, frame, folder, **request):
    with speaking_of("flags"):
        tally = predict_file(
            model, saved(frame, folder / "in.csv"), folder / "out.csv", Request(**request)
        )
    return pd.read_csv(folder / "out.csv"), tally.notices


def warned(score, *given, **keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        score(*given, **keywords)
    return [str(warning.message) for warning in caught]


@pytest.fixture(scope="module")
def estimator():
    return RareStackClassifier(QUICK_FIT).fit(ROWS.drop(columns=["id", "sick"]), ROWS["sick"])


@pytest.mark.parametrize(
    ("change", "notices"),
    [
        ({}, []),
        (
            {"age": None, "sex": None},
            ["age: 60 of 60 rows are blank.", "sex: 60 of 60 rows are blank."],
        ),
        (
            {"age": NEW["age"].mask(NEW.index < 2, 700)},
            ["age: 2 rows lie far outside the training range, 20 to 89."],
        ),
        ({"smoker": "vapes"}, ["smoker: 60 rows hold a level not seen in training."]),
    ],
)
def test_every_interface_gives_the_same_notices(model, estimator, tmp_path, change, notices):
    rows = NEW.assign(**change)
    assert by_file(model, rows, tmp_path)[1] == notices
    assert (
        warned(model.predict_proba, rows) == warned(model.explain, tmp_path / "in.csv") == notices
    )
    assert warned(estimator.predict, rows) == notices
    assert set(notices) <= set(validate(model, tmp_path / "in.csv", tmp_path / "v", Reading())[1])


def test_other_units_are_refused_with_both_ranges_until_allowed(model, estimator, tmp_path):
    months, ranges = NEW.assign(age=12 * NEW["age"]), r"'age' runs from 2\d\d to \d+.* 20 to 89.*"
    with pytest.raises(UserError, match=ranges + "--allow-out-of-range"):
        by_file(model, months, tmp_path)
    assert not (tmp_path / "out.csv").exists()
    with pytest.raises(UserError, match=ranges):
        validate(model, tmp_path / "in.csv", tmp_path / "v", Reading())
    for scorer in (model, estimator):
        with pytest.raises(UserError, match=ranges + "allow_out_of_range="):
            scorer.predict_proba(months)
        assert "age: 60 rows lie far" in warned(scorer.predict, months, allow_out_of_range=True)[0]
    assert len(by_file(model, months, tmp_path, allow_out_of_range=True)[0]) == 60


def test_ineligible_rows_are_scored_and_counted(tmp_path):
    model = model_of(saved(ROWS, tmp_path / "t.csv"), cohort={"eligible": {"age": {"min": 30}}})
    scores, notices = by_file(model, NEW, tmp_path)
    assert len(scores) == 60
    assert notices[-1].startswith(
        f"{(NEW['age'] < 30).sum()} rows were scored though the study excluded"
    )


def test_no_rows_give_an_empty_result(model, estimator, tmp_path):
    scores, _ = by_file(model, NEW[:0], tmp_path, explain=True)
    assert (len(scores), list(scores)[:4]) == (0, ["id", "probability", "flag", "reason_1"])
    assert model.predict_proba(NEW[:0]).shape == estimator.predict_proba(NEW[:0]).shape == (0, 2)
    assert model.explain(NEW[:0]).shape == (0, 5)


def test_the_row_that_set_the_threshold_is_flagged_alone_and_in_any_batch(model):
    risk = model.predict_proba(ROWS)[:, 1]
    row = np.abs(risk - model.threshold).argmin()
    assert 1e-12 < risk[row] / model.threshold - 1 < 1e-9
    assert model.predict(ROWS)[row] == model.predict(ROWS[row : row + 1])[0] == 1


def test_a_word_among_numbers_is_refused_with_a_remedy_at_hand(model, tmp_path):
    rows = NEW.assign(dose=NEW["dose"].astype(object).fillna("UNK"))
    with pytest.raises(UserError, match=r"'UNK'.*--missing\.$"):
        by_file(model, rows, tmp_path)
    assert_array_equal(model.predict_proba(rows, missing=["UNK"]), model.predict_proba(NEW))


def test_validate_refuses_an_outcome_that_the_study_never_saw(model, tmp_path):
    path = saved(NEW.assign(sick=NEW["sick"].mask(NEW.index == 0, 9)), tmp_path / "t.csv")
    with pytest.raises(UserError, match="holds '9'"):
        validate(model, path, tmp_path / "v", Reading())


@pytest.mark.parametrize(
    ("levels", "refusal"),
    [
        (["None", "Private", "Public"], "may be the level 'None'"),
        (["NA", "EU", "AS"], "may be the level 'NA'"),
        (["250.1", "250.10", "038.9"], "turned into numbers"),
        (["02139", "01002", "10001"], None),
    ],
)
def test_what_pandas_mangles_is_restored_or_refused(tmp_path, levels, refusal):
    rows = ROWS.assign(
        smoker=ROWS["smoker"].map(dict(zip(["current", "former", "never"], levels, strict=True)))
    )
    model, path = model_of(saved(rows, tmp_path / "t.csv")), tmp_path / "t.csv"
    expected = model.predict_proba(path)
    assert_array_equal(
        model.predict_proba(pd.read_csv(path, dtype=str, keep_default_na=False)), expected
    )
    if refusal:
        with pytest.raises(UserError, match=f"'smoker'.*{refusal}"):
            model.predict_proba(pd.read_csv(path))
    else:
        assert_array_equal(model.predict_proba(pd.read_csv(path)), expected)


def test_a_percent_column_scores_alike_from_a_workbook_and_from_its_export(tmp_path):
    percent = ROWS["dose"].fillna(3).round(1)
    text = saved(ROWS.assign(dose=percent.astype(str) + "%"), tmp_path / "t.csv")
    formatted = saved(ROWS.assign(dose=percent / 100), tmp_path / "t.xlsx")
    plain = model_of(formatted)
    with pytest.raises(UserError, match=r"'dose'.*fractions or percentages"):
        plain.predict_proba(pd.read_csv(text)[:1])
    book = openpyxl.load_workbook(formatted)
    for cell in book.active["C"]:
        cell.number_format = "0.0%"
    book.save(formatted)
    for model in (model_of(formatted), model_of(text)):
        assert_allclose(model.predict_proba(formatted), model.predict_proba(text), atol=1e-9)
        assert np.ptp(model.explain(text)["dose"]) > 0.5
