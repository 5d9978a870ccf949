"""What each release stored. The files in fixtures/version-* are never regenerated."""

import shutil
import zipfile

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, call, metrics_of, run_stages

from rarestack import load
from rarestack.study.run import bring_up_to_date

FROZEN = ROOT / "tests/fixtures"


def frozen(pattern):
    return sorted(path.parent.relative_to(FROZEN).as_posix() for path in FROZEN.glob(pattern))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("recipe", frozen("version-*/*/model.zip"))
def test_a_model_scores_and_explains_as_it_did(recipe):
    model = load(FROZEN / recipe / "model.zip")
    rows = pd.read_csv(FROZEN / recipe / "rows.csv", dtype=str)
    expected = pd.read_csv(FROZEN / recipe / "expected.csv")
    assert_allclose(model.predict_proba(rows)[:, 1], expected.pop("probability"), atol=1e-6)
    assert_array_equal(model.predict(rows), expected.pop("flag"))
    explained = model.explain(rows)
    assert_allclose(explained.attrs["base"], expected.pop("base"), atol=1e-5)
    pd.testing.assert_frame_equal(explained, expected, atol=1e-5, check_dtype=False)


def test_a_version_2_study_gives_its_results(tmp_path):
    zipfile.ZipFile(FROZEN / "version-2/study.zip").extractall(tmp_path)
    study = tmp_path / "study"
    before = metrics_of(study)
    shutil.rmtree(study / "metrics")
    bring_up_to_date(study)
    run_stages(study, until="evaluate")
    assert metrics_of(study)["roc_auc"] == pytest.approx(before["roc_auc"], abs=0.005)


def test_a_version_1_study_upgrades_and_gives_its_results(tmp_path):
    zipfile.ZipFile(FROZEN / "version-1/study.zip").extractall(tmp_path)
    study = tmp_path / "study"
    before = metrics_of(study)
    call(study, "git", "init")
    (study / "data/raw/mine.csv").write_text("mine")
    (study / "rows.json").write_text("mine")
    call(study, "rarestack", "run")
    assert (study / "data/raw/mine.csv").read_text() == "mine"
    assert call(study, "git", "check-ignore", "rows.json").stdout
    assert metrics_of(study)["roc_auc"] == pytest.approx(before["roc_auc"], abs=0.005)
    assert (study / "plots/report.html").is_file()


def test_plain_dvc_asks_for_the_upgrade(tmp_path):
    zipfile.ZipFile(FROZEN / "version-1/study.zip").extractall(tmp_path)
    done = call(tmp_path / "study", "rarestack-stage", "check", check=False)
    assert "Upgrade it with `rarestack run`" in done.stderr
