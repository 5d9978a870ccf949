import html
import re

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import expit
from support import patients

from rarestack.core.files import write_files

ITEMS = (
    "1 2 3a 3b 3c 4 5a 5b 6a 6b 6c 7 8a 8b 8c 9a 9b 9c 10 11 12a 12b 12c 12d 12e 12f 12g 13 14 "
    "15 16 17 18a 18b 18c 18d 18e 18f 19 20a 20b 20c 21 22 23a 23b 24 25 26 27a 27b 27c"
)


@pytest.fixture(scope="module")
def word(finished):
    return docx.Document(finished / "plots/manuscript/manuscript.docx")


def styled(word, style):
    return [line.text for line in word.paragraphs if line.style.name == style]


def table_with(word, heading):
    (table,) = (own for own in word.tables if heading in [cell.text for cell in own.rows[0].cells])
    return [[cell.text for cell in row.cells] for row in table.rows[1:]]


def test_the_page_says_all_that_the_word_file_does(finished, word):
    page = html.unescape(re.sub(r"</?b>", "", (finished / "plots/report.html").read_text()))
    cells = [cell.text for table in word.tables for row in table.rows for cell in row.cells]
    texts = [*styled(word, "Body Text"), *styled(word, "Caption"), *cells]
    assert [text for text in texts if text.replace("\n", " ") not in page] == []


def test_every_exhibit_is_cited_in_order_and_every_figure_is_fit_to_print(finished, word):
    label = r"(?:Table|Figure) S?\d+"
    cited = list(dict.fromkeys(re.findall(label, " ".join(styled(word, "Body Text")))))
    captioned = re.findall(rf"^({label})\. ", "\n".join(styled(word, "Caption")), re.MULTILINE)
    for series in (r"Table \d", "Table S", r"Figure \d", "Figure S"):
        own = [[name for name in names if re.match(series, name)] for names in (cited, captioned)]
        assert own[0] == own[1] != []
    images = sorted((finished / "plots/manuscript").glob("*.png"))
    assert len(images) == len(word.inline_shapes) == sum("Figure" in name for name in captioned)
    for path in images:
        assert Image.open(path).info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_the_checklist_has_every_item_and_points_only_to_what_exists(word):
    rows = [row for row in table_with(word, "Item") if row[0] != row[1]]
    assert [row[0] for row in rows] == ITEMS.split()
    there = [f"Methods: {title}" for title in styled(word, "Heading 2")]
    there += [caption.partition(".")[0] for caption in styled(word, "Caption")]
    for _, _, where, left in rows:
        if where == "Left to the author":
            assert left
        elif not where.startswith("Not "):
            assert set(where.split("; ")) <= set(there)


def test_a_reader_can_recompute_the_risks_from_the_printed_equation(finished, word):
    printed = pd.DataFrame(table_with(word, "Its term is")).replace("", None).ffill()
    scored = pd.read_parquet(finished / "data/predictions.parquet").merge(patients(), on="id")

    def value(formula, x):
        formula, _, scaling = formula.replace("−", "-").partition(", where z = ")
        z = np.clip(eval(scaling or "0", {"asinh": np.arcsinh, "x": x}), -6, 6)
        formula = re.sub(r" \(([^()]*)\)₊", r" * max(\1, 0)", formula)
        return eval(re.sub(r"(\d) z", r"\1 * z", formula), {"z": z})

    def risk(row):
        total = value(printed.iloc[0, 2], 0)
        for name, lines in printed[1:].groupby(0):
            cases, x = dict(zip(lines[1], lines[2], strict=True)), row[name]
            total += value(cases["missing" if pd.isna(x) else x if x in cases else "known"], x)
        return expit(total)

    assert scored["dose"].hasnans
    np.testing.assert_allclose(scored.apply(risk, axis=1), scored["logistic"], rtol=2e-3)


def test_table_1_counts_the_patients(word):
    rows, sick = table_with(word, "Event (n\u00a0=\u00a0108)"), patients().query("sick == 1")
    women = (sick["sex"] == "f").sum()
    assert next(row for row in rows if row[0] == "f")[3] == f"{women} ({100 * women / 108:.1f})"
    assert next(row for row in rows if row[0] == "dose")[5].startswith(
        str(patients()["dose"].isna().sum())
    )


def test_an_edited_manuscript_is_kept(tmp_path):
    for version in (b"first", b"second"):
        write_files(tmp_path, {"m.docx": version})
    (tmp_path / "m.docx").write_bytes(b"my edits")
    write_files(tmp_path, {"m.docx": b"third"})
    kept = {path.name: path.read_bytes() for path in tmp_path.glob("*.docx")}
    assert kept == {"m.docx": b"third", "m-edited-1.docx": b"my edits"}
