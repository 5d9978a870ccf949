import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import cells_of

from rarestack import UserError
from rarestack.schema.cells import Cells
from rarestack.schema.numbers import parse_number
from rarestack.settings.sections import Reading
from rarestack.sources.table import as_table

NAN = np.nan


def column(*texts, **reading):
    return cells_of(pd.DataFrame({"x": texts}), **reading)


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        ([" 1,5", "1 200", "3"], [1.5, 1200, 3]),
        (["1", "N/A", ".", "?", "inf", "-Infinity", ""], [1, *[NAN] * 6]),
        (["1,200", "2,5"], [1.2, 2.5]),
        (["1,200", "1,200,000", "2.5"], [1200, 1_200_000, 2.5]),
        (["1.200", "1.200,5"], [1200, 1200.5]),
        (["1.200", "3.125"], [1.2, 3.125]),
        (["0,125", "1,125"], [0.125, 1.125]),
        (["<0.1", "5", ">200", "7"], [0.1, 5, 200, 7]),
        (["−3", "1e-3", "$5", "12 %", "1'000"], [-3, 0.001, 5, 12, 1000]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_as_people_type_them(texts, numbers):
    assert column(*texts).kind("x") == "number"
    assert_array_equal(column(*texts).read("x", "number"), numbers)


def test_repairs_are_counted():
    cells = column("1,5", "1,5", "N/A", "<0,1", "4", "999")
    cells.read("x", "number", ["999"])
    assert cells.repairs == {("x", "text"): 2, ("x", "gap"): 1, ("x", "bound"): 1, ("x", "code"): 1}


def test_a_comma_without_a_clue_is_refused_until_the_setting_decides():
    with pytest.raises(UserError, match=r"'x'.*'1,200'.*data\.decimal"):
        column("1,200", "7").read("x", "number")
    assert column("1,200", decimal=".").read("x", "number").item() == 1200
    assert column("1,200", decimal=",").read("x", "number").item() == 1.2


def test_another_files_habit_decides_only_what_this_file_does_not_contradict():
    def first(**columns):
        table = as_table(pd.DataFrame(columns))
        return Cells(table, Reading(), trained_on=Reading(decimal=",")).read("x", "number").item()

    assert first(x=["1.234"]) == 1234
    assert first(x=["1.234"], y=["2.5"]) == 1.234


def test_a_point_among_decimal_commas_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n1.200;1,5\n7;2\n")
    with pytest.raises(UserError, match=r"'1\.200'"):
        cells_of(tmp_path / "t.csv").read("x", "number")


def test_a_stray_word_among_numbers_is_never_a_silent_category():
    cells = column(*map(str, range(30)), "pending")
    assert cells.kind("x") == "number"
    with pytest.raises(UserError, match=r"'pending'.*missing_codes"):
        cells.read("x", "number")


@pytest.mark.parametrize(
    "texts", [["None", "Mild", "NA"], ["007", "012", "130"], ["<50K", ">50K"], ["<5", ">5"]]
)
def test_levels_and_ids_are_kept_as_typed(texts):
    assert column(*texts).kind("x") == "text"
    assert column(*texts).read("x", "text").tolist() == texts


def test_codes_are_one_level_however_they_are_spelt():
    assert column("1", "1.0", "1,00", "true", "10", "10.0").codes("x").tolist() == [
        *"1111",
        "10",
        "10",
    ]


@pytest.mark.parametrize(
    "texts",
    [
        ["1970-01-03", "1970-02-13"],
        ["03/01/1970", "13/02/1970"],
        ["1/3/1970", "2/13/1970"],
        ["3 Jan 1970", "13-Feb-1970"],
    ],
)
def test_dates_become_days(texts):
    assert column(*texts).kind("x") == "date"
    assert column(*texts).read("x", "date").tolist() == [2, 43]


def test_an_ambiguous_date_is_refused_until_the_setting_decides():
    with pytest.raises(UserError, match="day_first"):
        column("01/02/1970").read("x", "date")
    assert column("01/02/1970", day_first=True).read("x", "date").item() == 31


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    st.integers(0, 4),
    st.sampled_from([(".", ""), (".", ","), (".", " "), (",", ""), (",", "."), (",", "\u00a0")]),
)
def test_any_number_in_any_locale_is_read_back(digits, places, marks):
    plain = [f"{number / 10**places:,.{places}f}" for number in digits]
    texts = [text.translate({ord("."): marks[0], ord(","): marks[1]}) for text in plain]
    read = column(*texts, decimal=marks[0]).read("x", "number")
    assert read.tolist() == [float(text.replace(",", "")) for text in plain]


@settings(derandomize=True, max_examples=500)
@given(st.text("0123456789.,+-e <%٣", max_size=8))
def test_no_text_crashes_the_parser_and_plain_numbers_agree_with_python(text):
    number = parse_number(text)
    if number and number.with_point is not None and set(text) <= set("0123456789.+-e"):
        assert number.with_point == float(text)
