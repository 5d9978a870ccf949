import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import cells_of, column_of

from rarestack import UserError
from rarestack.schema.column import Column
from rarestack.schema.dates import as_date
from rarestack.schema.numbers import parse_number
from rarestack.schema.values import read_column

NAN = np.nan
AGES = [str(age) for age in range(18, 90)] * 4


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
    column, values = column_of(*texts)
    assert column.kind == "number"
    assert_array_equal(values, numbers)


def read(column, path=None, **columns):
    return read_column(column, cells_of(path or pd.DataFrame(columns))).tolist()


def test_repairs_are_counted():
    cells = cells_of(pd.DataFrame({"x": ["1,5", "1,5", "N/A", "<0,1", "4", "999"]}))
    read_column(Column("x", "number", ["999"]), cells)
    assert +cells.repairs["x"] == {"text": 2, "gap": 1, "bound": 1, "code": 1}


def test_markers_among_plain_numbers_are_counted_by_their_kind():
    cells = cells_of(pd.DataFrame({"x": ["1.5", "NA", "na", "UNK", "999", "999.0", "-"]}))
    values = read_column(Column("x", "number", ["999", "unk", "-"]), cells)
    assert_array_equal(values, [1.5, *[NAN] * 6])
    assert +cells.repairs["x"] == {"gap": 2, "code": 4}


def test_a_comma_without_a_clue_is_refused_until_the_setting_decides():
    with pytest.raises(UserError, match=r"'x'.*'1,200'.*data\.decimal"):
        column_of("1,200", "7")
    assert column_of("1,200", decimal=".")[1].item() == 1200
    assert column_of("1,200", decimal=",")[1].item() == 1.2


def test_the_training_files_way_decides_only_what_this_file_does_not_contradict():
    number, date = Column("x", "number", decimal=","), Column("x", "date", day_first=True)
    assert read(number, x=["1.234"]) == [1234]
    assert read(number, x=["1.234"], y=["2.5"]) == [1.234]
    assert read(date, x=["01/02/1970"]) == [31]
    assert read(date, x=["01/02/1970"], y=["01/31/1970"]) == [1]


def test_a_point_among_decimal_commas_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n1.200;1,5\n7;2\n")
    with pytest.raises(UserError, match=r"'1\.200'"):
        read(Column("x", "number"), tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("usual", "odd"),
    [(AGES, ["pending"]), (AGES, ["O72"]), ([*"0123"] * 50, ["UNK"]), ([*"0123"] * 50, ["2-3"]),
     ([*"0123"] * 50, ["not done"] * 150), ([*"01"] * 50, ["UNK", "refused"])],
)  # fmt: skip
def test_a_word_among_numbers_is_refused_until_it_is_named_a_gap(usual, odd):
    with pytest.raises(UserError, match=rf"'{odd[0]}'.*data\.missing"):
        column_of(*usual, *odd)
    column, values = column_of(*usual, *odd, missing=[word.lower() for word in odd])
    assert (column.kind, values.isna().sum()) == ("number", len(odd))


@pytest.mark.parametrize("typed", ["07", "007", "07.0"])
def test_one_padded_number_stays_a_number(typed):
    assert column_of(*AGES, typed)[1].iloc[-1] == 7


def test_regular_padding_is_a_doubt_that_a_setting_decides():
    padded = [f"{age:02}" for age in range(60)] * 3
    with pytest.raises(UserError, match=r"'00'.*cohort\.numeric or cohort\.categorical"):
        column_of(*padded)
    assert column_of(*padded, cohort={"numeric": ["x"]})[1][7] == 7
    assert column_of(*padded, cohort={"categorical": ["x"]})[1][7] == "07"


@pytest.mark.parametrize("cohort", [{}, {"categorical": ["x"]}])
@pytest.mark.parametrize(
    "texts",
    [
        ["None", "Mild", "NA"],
        ["007", "012", "130"],
        ["<50K", ">50K"],
        ["<5", ">5"],
        ["0", "1", "2", "3+"] * 9,
        ["02139", "01002", *map(str, range(10_000, 10_400))],
        ["250.1", "250.10", "038.9", "V57"] * 3,
        ["250.1", "250.10", "428", "414.01"] * 3,
        [*map(str, range(8, 700)), "250.83", "V57", "E909", "V45"],
    ],
)
def test_levels_and_codes_are_kept_as_typed(texts, cohort):
    assert column_of(*texts, cohort=cohort)[1].tolist() == texts


def test_codes_are_one_level_however_they_are_spelt():
    values = column_of("1", "1.0", "1,00", "true", "10", "10.0", cohort={"categorical": ["x"]})[1]
    assert values.tolist() == [*"1111", "10", "10"]


def test_a_question_mark_is_a_gap_in_text_too():
    assert column_of("a", "?", "-")[1].isna().tolist() == [False, True, False]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_single_precision_reads_as_it_was_typed(dtype):
    typed = np.arange(1, 20_000) / 100
    assert read(Column("x", "number"), x=typed.astype("float32").astype(dtype)) == typed.tolist()


@pytest.mark.parametrize(
    "texts",
    [
        ["1970-01-03", "1970-02-13"],
        ["03/01/1970", "13/02/1970"],
        ["1/3/1970", "2/13/1970"],
        ["3.1.70", "13.2.70"],
        ["3 Jan 1970", "13-Feb-1970"],
        ["January 3rd, 1970", "Feb 13 1970 12:00 AM"],
        ["03JAN1970:00:00:00", "13FEB70:00:00:00.000"],
    ],
)
def test_dates_become_days(texts):
    column, values = column_of(*texts)
    assert (column.kind, values.tolist()) == ("date", [2, 43])


def test_compact_dates_old_dates_and_times_of_day():
    assert column_of(*range(19700101, 19700121))[1].tolist() == list(range(20))
    assert as_date(column_of("1583-01-01")[1].item()) == "1583-01-01"
    assert column_of("0:30", "23:15:00", "1:30 pm")[1].tolist() == [0.5, 23.25, 13.5]


def test_an_ambiguous_date_is_refused_until_the_setting_decides():
    with pytest.raises(UserError, match="day_first"):
        column_of("01/02/1970")
    assert column_of("01/02/1970", day_first=True)[1].item() == 31


@pytest.mark.parametrize(
    ("odd", "missing"),
    [("9999-12-31", []), ("31/12/2999", []), ("0001-01-01", []), ("1 Jan 1900", ["1900-01-01"])],
)
def test_a_date_that_means_none_is_missing_and_counted(odd, missing):
    cells = cells_of(pd.DataFrame({"x": ["1970-01-03", odd]}), missing=missing)
    assert_array_equal(read_column(Column("x", "date"), cells), [2, NAN])
    assert cells.notes(["x"])[0].endswith("read as missing: 1 in the file.")


@pytest.mark.parametrize("serials", [1, 10, 19])
def test_dates_partly_turned_into_serial_numbers_are_refused(serials):
    with pytest.raises(UserError, match="serial number"):
        column_of(*map(str, range(44_000, 44_000 + serials)), *["2020-06-18"] * (20 - serials))


def births(years):
    return [f"28/08/{year % 100:02}" for year in years]


@pytest.mark.parametrize(
    "years", [range(1931, 2021), range(1915, 1990), range(2019, 2023), range(1940, 1960)]
)
def test_two_digit_births_lie_in_their_own_century(years):
    assert [int(as_date(day)[:4]) for day in column_of(*births(years))[1]] == list(years)


def test_two_digit_years_are_refused_in_doubt_and_later_follow_the_training_range():
    with pytest.raises(UserError, match="century"):
        column_of(*births(range(1921, 2021)))
    trained = Column("x", "date", usual=[-20_000, 5000])  # 1915 to 1983
    assert as_date(read(trained, x=births([1920]))[0]) == "1920-08-28"


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    st.integers(0, 4),
    st.sampled_from([(".", ""), (".", ","), (".", " "), (",", ""), (",", "."), (",", "\u00a0")]),
)
def test_any_number_in_any_locale_is_read_back(digits, places, marks):
    plain = [f"{number / 10**places:,.{places}f}" for number in digits]
    texts = [text.translate({ord("."): marks[0], ord(","): marks[1]}) for text in plain]
    values = column_of(*texts, decimal=marks[0])[1]
    assert values.tolist() == [float(text.replace(",", "")) for text in plain]


@settings(derandomize=True, max_examples=500)
@given(st.text("0123456789.,+-e <%٣", max_size=8))
def test_no_text_crashes_the_parser_and_plain_numbers_agree_with_python(text):
    number = parse_number(text)
    if number and number.with_point is not None and set(text) <= set("0123456789.+-e"):
        assert number.with_point == float(text)
