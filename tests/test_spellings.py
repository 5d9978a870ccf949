"""Random tables, in every format and spelling, give the same values and the same scores."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose
from support import call, cells_of, model_of

from rarestack.model.predict import Request, predict_file

ROWS = 240


def random_table(rng):
    lab = rng.lognormal(rng.uniform(0, 7), 0.5, ROWS).round(rng.integers(1, 4))
    age = rng.integers(2, 95, ROWS)
    levels = rng.permutation(["None", "NA", "größe", "a, b", "x y", "V57"])[:3]
    return pd.DataFrame(
        {
            "id": [f"P{number:04}" for number in range(ROWS)],
            "age": age,
            "lab": np.where(rng.random(ROWS) < 0.1, np.nan, lab),
            "change": rng.normal(0, 3, ROWS).round(2),
            "cover": rng.choice(levels, ROWS),
            "seen": pd.Timestamp("1995-01-01")
            + pd.to_timedelta(rng.integers(9000, size=ROWS), "D"),
            "sick": (age / 20 + rng.logistic(size=ROWS) > 4.5) * 1,
        }
    )


def grouped(rows):
    return rows.assign(lab=rows["lab"].map("{:,.3f}".format, "ignore"))


WRITERS = {
    "plain.csv": lambda rows, path: rows.to_csv(path, index=False),
    "german.csv": lambda rows, path: rows.to_csv(
        path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y", na_rep="-"
    ),
    "american.csv": lambda rows, path: grouped(rows).to_csv(
        path,
        index=False,
        date_format="%m/%d/%y",
        na_rep="N/A",
        encoding="utf-8-sig",
        lineterminator="\r\n",
    ),
    "sas.tsv": lambda rows, path: rows.rename(columns=str.upper).to_csv(
        path, index=False, sep="\t", date_format="%d%b%Y:%H:%M:%S", na_rep="."
    ),
    "r.csv.gz": lambda rows, path: rows.to_csv(path, quoting=2, na_rep="NA"),
    "t.parquet": lambda rows, path: rows.astype({"lab": "float32", "change": "float32"}).to_parquet(
        path
    ),
    "t.xlsx": lambda rows, path: rows.to_excel(path, index=False, startrow=1),
    "t.dta": pyreadstat.write_dta,
    "t.sav": pyreadstat.write_sav,
    "t.xpt": pyreadstat.write_xport,
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("seed", range(3))
def test_a_row_reads_and_scores_alike_in_any_file_and_any_batch(tmp_path, seed, name):
    rng = np.random.default_rng([seed, len(name)])
    rows, home = random_table(rng), tmp_path / name
    WRITERS[name](rows, home)
    model = model_of(home, cohort={"intended": ["seen"]})
    days = (rows["seen"] - pd.Timestamp(0)).dt.days
    clean = rows.drop(columns=["id", "sick"]).assign(age=rows["age"] * 1.0, seen=days * 1.0)
    expected = model.predict_proba(rows)[:, 1]
    for other, write in WRITERS.items():
        write(rows, tmp_path / f"all {other}")
        found = model.schema.apply(cells_of(tmp_path / f"all {other}"))
        pd.testing.assert_frame_equal(found.rename(columns=str.lower), clean, check_exact=True)
        assert_allclose(model.predict_proba(tmp_path / f"all {other}")[:, 1], expected, atol=1e-12)
    for row in rng.choice(ROWS, 8):
        WRITERS[name](rows[row : row + 1], home)
        predict_file(model, home, tmp_path / "out.csv", Request())
        alone = (
            pd.read_csv(tmp_path / "out.csv")["probability"].item(),
            model.predict_proba(home)[0, 1],
        )
        assert_allclose(alone, expected[row], atol=1e-12)
    if not seed and name in ("german.csv", "t.xlsx"):
        model.save(tmp_path / "model.zip")
        call(tmp_path, "rarestack", "predict", "model.zip", home, "-o", "said.csv")
        assert (tmp_path / "said.csv").read_text() == (tmp_path / "out.csv").read_text()
