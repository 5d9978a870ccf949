"""A file as people really save it gives the clean file's cohort, or a refusal."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal
from support import cells_of, cohort_of, patients, real_data

from rarestack import UserError
from rarestack.core import limits
from rarestack.schema.column import Column
from rarestack.schema.inference import describe_column
from rarestack.schema.values import read_column
from rarestack.settings.sections import Cohort
from rarestack.sources import delimited
from rarestack.sources.table import read_pieces, read_table

CLEAN = patients(120).assign(id=np.arange(1000, 1120))
TEXT = CLEAN.to_csv(index=False)
HEADER, BODY = TEXT.split("\n", 1)
WRITERS = {
    "t.tsv": lambda path: CLEAN.to_csv(path, sep="\t", index=False),
    "t.parquet": lambda path: CLEAN.set_axis(CLEAN.index * 2 % 239).to_parquet(path),
    "t.xlsx": lambda path: CLEAN.to_excel(path, index=False, startrow=2, startcol=1),
    "t.csv.gz": lambda path: CLEAN.to_csv(path, index=False),
    "t.tsv.xz": lambda path: CLEAN.to_csv(path, sep="\t", index=False),
    "single.dta": lambda path: CLEAN.astype({"dose": "float32"}).to_stata(path, write_index=False),
    "t.xpt": lambda path: pyreadstat.write_xport(CLEAN, path),
    "t.dta": lambda path: pyreadstat.write_dta(CLEAN, path),
    "t.sav": lambda path: pyreadstat.write_sav(CLEAN, path),
}
SPELLINGS = {
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "byte order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "blank rows": f"\n{HEADER}\n\n,,,,,,\n{BODY}\n  \n,,\n",
    "title rows": f"Ward 3, all patients\nExported 2024,,,,,,\n\n{TEXT}",
    "separator hint": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "padded, recased header": " ID , Age,DOSE ,Smoker,Sex,Noise,SICK\n" + BODY,
    "padded cells": TEXT.replace(",", " , "),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "gap markers": CLEAN.to_csv(index=False, na_rep="N/A"),
    "empty last column": TEXT.replace("\n", ",\n"),
    "trailing separator on the rows": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header": f"{HEADER},\n{BODY}",
    "trailing separator on one row": f"{HEADER}\n" + BODY.replace("\n", ",,\n", 1),
    "units": f"{HEADER}\n,years,mg/dL,,,,0/1\n{BODY}",
    "no units": f"{HEADER}\n,-,-,,,-,-\n{BODY}",
    "questions": f"{HEADER}\nWho,Age?,Dose?,Smokes?,Sex?,N?,Ill?\n{'{Q},' * 6}{{Q}}\n{BODY}",
    "write.csv": CLEAN.rename(index=lambda row: str(row + 1))
    .to_csv(quoting=2)
    .replace(',"",', ",NA,"),
    "padded quotes": CLEAN.to_csv(index=False, quoting=2).replace(",", ", "),
    "row numbers": CLEAN.rename(index=lambda row: row + 1).to_csv(),
    "write.table": CLEAN.to_csv(index_label=False, quoting=2),
    "saved twice by pandas": CLEAN.to_csv(index_label="Unnamed: 0"),
    "total": f"{TEXT}Total,{CLEAN['age'].sum()},,,,,{CLEAN['sick'].sum()}\n",
    "unlabelled sums": f"{TEXT},{CLEAN['age'].sum()},,,,,{CLEAN['sick'].sum()}\n",
    "statistics": f"{TEXT}\nMean,55.1,3.2,,,0.1,0.12\nSD,20.2,2.1,,,1.0,0.3\nMax,89,9,,,3,1\n",
    "footnote": f"{TEXT}\nSource: the ward's own records,,,,,,\n",
    "notes beside": TEXT.replace("\n", ",,\n").replace(",,\n", ",,Key\n", 3),
}


def file_of(folder, text, name="t.csv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


def assert_clean(path, cohort):
    own, clean = cohort_of(path, **cohort), cohort_of(CLEAN, **cohort)
    assert_frame_equal(own.dataset.predictors.rename(columns=str.lower), clean.dataset.predictors)
    assert_frame_equal(own.dataset.outcomes, clean.dataset.outcomes)
    assert_frame_equal(own.strata, clean.strata)


@pytest.mark.parametrize("cohort", [{"id": "id"}, {}])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_cohort(tmp_path, name, cohort):
    WRITERS[name](str(tmp_path / name))
    assert_clean(tmp_path / name, cohort)


@pytest.mark.parametrize("cohort", [{"id": "id"}, {}])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_cohort(tmp_path, spelling, cohort):
    assert_clean(file_of(tmp_path, SPELLINGS[spelling]), cohort)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("\n \n", "t.csv", "is empty"),
        ("a,b\n", "t.csv", "header but no rows"),
        ("a,b,c\n1,2,3\n\n4,5\n6,7,8\n", "t.csv", "Line 4 .* has 2 cells"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "t.csv", "Line 3 .* has 3 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "t.csv", "Line 2 .* unclosed quote"),
        ('a,b\n1,x\n"2,y\n3,z\n4",w\n5,v\n', "t.csv", "quote on line 3 .* line 5"),
        ("id,b\n1,2,5\n2,3,5\n3,4,5\n", "t.csv", "Line 2 .* has 3 cells"),
        (BODY, "t.csv", "has no header"),
        ("a,b\n1,2\n", "t.csv.gz", "cannot be unpacked"),
        ("größe,b\n1,2\n".encode("cp1252"), "t.csv", "data.encoding"),
        ("a,b\n1,2\n", "t.docx", "not a kind of table"),
        *[
            ("a,b\n1,2\n", f"t.{kind}", "cannot be read")
            for kind in ("parquet", "xlsx", "sas7bdat", "dta")
        ],
    ],
)
def test_unreadable_files_are_refused(tmp_path, content, name, message):
    with pytest.raises(UserError, match=message):
        read_table(file_of(tmp_path, content, name))


def test_a_named_encoding_is_used(tmp_path):
    path = file_of(tmp_path, "größe,b\n1,2\n".encode("cp1252"))
    assert cells_of(path, encoding="cp1252").has("größe")


def test_awkward_names_survive_and_the_first_of_a_repeat_is_kept(tmp_path):
    table = read_table(file_of(tmp_path, 'dose[mg],"distance, km",größe,größe,\n1,2,3,4,5\n'))
    assert table.frame.to_dict("records") == [
        {"dose[mg]": "1", "distance, km": "2", "größe": "3", "column_5": "5"}
    ]
    assert table.remarks == ["The header repeats 'größe'; the first was kept."]


def test_a_workbook_with_two_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        CLEAN.to_excel(book, sheet_name="2023", index=False)
        CLEAN.head(5).to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(UserError, match="'2023', '2024'"):
        read_table(tmp_path / "t.xlsx")
    assert len(cells_of(tmp_path / "t.xlsx", sheet="2024").table.frame) == 5


def test_a_workbook_number_is_not_reread_by_its_text_neighbours(tmp_path):
    pd.DataFrame({"a": [1.234, "1,5"], "b": 0}).to_excel(tmp_path / "t.xlsx", index=False)
    assert read_column(Column("a", "number"), cells_of(tmp_path / "t.xlsx")).tolist() == [
        1.234,
        1.5,
    ]


@pytest.mark.parametrize("odd", ["", "two\nlines"])
def test_quoted_cells_keep_their_separators_and_quotes(tmp_path, odd):
    rows = pd.DataFrame({"a": ["x, y", 'say "no"', '"', odd], "b": [",", '""', "5'9\"", "z"]})
    read = read_table(file_of(tmp_path, rows.to_csv(index=False))).frame
    assert read.to_dict("list") == rows.to_dict("list")


def test_pieces_never_divide_a_quoted_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 17)
    frame = pd.DataFrame({"a": [f'one\ntwo "{n}"\nthree' for n in range(30)], "b": "x"})
    path = file_of(tmp_path, frame.to_csv(index=False))
    monkeypatch.setattr("rarestack.sources.table.MOST_CLOSING_ROWS", 0)
    assert len(list(read_pieces(path))) > 10
    assert_frame_equal(read_table(path).frame, frame)


@pytest.mark.parametrize("name", ["t.tsv", "t.parquet"])
@pytest.mark.parametrize(("limit", "unit"), [("MOST_ROWS", "rows"), ("MOST_COLUMNS", "columns")])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, name, limit, unit):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(UserError, match=f"{unit}; the limit is 5"):
        read_table(tmp_path / name)


@pytest.mark.parametrize("spelling", ["units", "total", "statistics", "notes beside"])
def test_what_is_left_out_is_reported(tmp_path, spelling):
    assert read_table(file_of(tmp_path, SPELLINGS[spelling])).remarks


@pytest.mark.parametrize(
    "text",
    [
        "name,ward,age\n" + "Ann,east,50\n" * 30 + "Max,east,61\n",
        "kind,age\n" + "Total,50\nPartial,60\n" * 15 + "Total,70\n",
        "ward,age,pain\neast,UNK,UNK\n" + "east,50,1\n" * 30,
        "0,1,2\n" + "5,6,7\n" * 31,
        "400,410,class\n" + "0.1,0.2,a\n" * 31,
    ],
)
def test_a_real_row_or_header_is_not_taken_for_a_margin(tmp_path, text):
    assert len(read_table(file_of(tmp_path, text)).frame) == 31


def test_merged_cells_hidden_sheets_and_notes_in_a_workbook(tmp_path):
    rows = CLEAN.sort_values("sex", ignore_index=True)
    rows.to_excel(tmp_path / "t.xlsx", index=False)
    book, women = openpyxl.load_workbook(tmp_path / "t.xlsx"), (rows["sex"] == "f").sum()
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.active.merge_cells(f"E2:E{women + 1}")
    book.active["J4"] = "Ask the ward about these"
    book.save(tmp_path / "t.xlsx")
    own, clean = (
        cohort_of(source, id="id").dataset.predictors for source in (tmp_path / "t.xlsx", rows)
    )
    assert_frame_equal(own, clean)


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_value_labels_name_the_levels_unless_they_only_mark_a_scales_ends(tmp_path, kind):
    coded = CLEAN.assign(sex=CLEAN["sex"].map({"f": 2, "m": 1}))
    labels = {"sex": {1: "m", 2: "f"}, "sick": {0: "well", 1: "ill"}, "age": {20: "youngest"}}
    getattr(pyreadstat, f"write_{kind}")(
        coded, tmp_path / f"t.{kind}", variable_value_labels=labels
    )
    clean = cohort_of(CLEAN, id="id", eligible={"sex": {"one_of": ["f"]}}).dataset
    for positive, level in [(None, "f"), ("1", "2"), ("ill", "f")]:
        label = {"column": "sick", "positive": positive}
        own = cohort_of(
            tmp_path / f"t.{kind}", label, id="id", eligible={"sex": {"one_of": [level]}}
        )
        assert_frame_equal(own.dataset.predictors, clean.predictors)
        assert (own.rules.label.positive, own.dataset.event.sum()) == ("ill", clean.event.sum())


def test_a_transport_file_keeps_its_utf_8_cells(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"city": ["Zürich"]}), tmp_path / "t.xpt")
    assert read_table(tmp_path / "t.xpt").frame["city"].item() == "Zürich"


def test_a_file_of_cdcs_with_a_latin_1_label():
    assert read_table(real_data("nhanes/BIOPRO_E.xpt")).frame["LBXSASSI"].count() > 6000


@pytest.mark.parametrize("name", ["sample.sas7bdat", "sample.sav"])
def test_files_that_sas_and_spss_wrote(name):
    folder = real_data("../cases/formats")
    own, right = cells_of(folder / name), cells_of(folder / "sample.csv")
    for column in ("mychar", "mynum", "mydate", "dtime", "mytime"):
        found, expected = (
            read_column(describe_column(c, column, Cohort()), c) for c in (own, right)
        )
        pd.testing.assert_series_equal(found, expected)
    assert found.tolist()[:2] == pytest.approx([10.1694, 23.1694], abs=1e-4)


def test_files_that_excel_and_libreoffice_wrote():
    folder = real_data("../cases/formats")
    assert cells_of(folder / "datasets.xls", sheet="mtcars").table.frame.shape == (32, 11)
    assert cells_of(folder / "starwars.ods", sheet="Sheet1").text("Name")[0] == "Luke Skywalker"
