"""A file as people really save it gives the clean file's cohort, or a refusal."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal
from support import cells_of, cohort_of, patients

from rarestack import UserError
from rarestack.core import limits
from rarestack.sources import delimited
from rarestack.sources.table import read_pieces, read_table

CLEAN = patients(120).assign(id=np.arange(1000, 1120))
TEXT = CLEAN.to_csv(index=False)
HEADER, BODY = TEXT.split("\n", 1)
WRITERS = {
    "t.tsv": lambda path: CLEAN.to_csv(path, sep="\t", index=False),
    "t.parquet": lambda path: CLEAN.set_axis(CLEAN.index * 2 % 239).to_parquet(path),
    "t.xlsx": lambda path: CLEAN.to_excel(path, index=False, startrow=2, startcol=1),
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
    assert table.repeated_columns == ("größe",)


def test_a_workbook_with_two_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        CLEAN.to_excel(book, sheet_name="2023", index=False)
        CLEAN.head(5).to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(UserError, match="'2023', '2024'"):
        read_table(tmp_path / "t.xlsx")
    assert len(cells_of(tmp_path / "t.xlsx", sheet="2024").table.frame) == 5


def test_a_workbook_number_is_not_reread_by_its_text_neighbours(tmp_path):
    pd.DataFrame({"a": [1.234, "1,5"], "b": 0}).to_excel(tmp_path / "t.xlsx", index=False)
    assert cells_of(tmp_path / "t.xlsx").read("a", "number").tolist() == [1.234, 1.5]


def test_pieces_never_divide_a_quoted_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 17)
    frame = pd.DataFrame({"a": [f'one\ntwo "{n}"\nthree' for n in range(30)], "b": "x"})
    path = file_of(tmp_path, frame.to_csv(index=False))
    assert len(list(read_pieces(path))) > 10
    assert_frame_equal(read_table(path).frame, frame)


@pytest.mark.parametrize("name", ["t.tsv", "t.parquet"])
@pytest.mark.parametrize(("limit", "unit"), [("MOST_ROWS", "rows"), ("MOST_COLUMNS", "columns")])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, name, limit, unit):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(UserError, match=f"{unit}; the limit is 5"):
        read_table(tmp_path / name)
