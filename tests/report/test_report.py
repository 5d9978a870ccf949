import base64
import re
import shutil

import docx
import numpy as np
import pandas as pd
import pytest
from support import ast_settings, edit_params, lay_study, metrics_of, patients, run_stages, saved

from rarestack import load
from rarestack.settings.sections import Reading
from rarestack.sources.simulated import simulate
from rarestack.study.validate import validate


def everything_in(study):
    """The page with its figures unpacked."""
    page = (study / "plots/report.html").read_text()
    figures = [base64.b64decode(svg).decode() for svg in re.findall(r'base64,([^"]+)', page)]
    return re.sub(r'base64,[^"]+', "", page), figures


def test_the_page_answers_first_works_offline_and_names_nobody(finished):
    page, figures = everything_in(finished)
    first_screen = page[: page.index("<nav>")]
    assert f"ROC-AUC {metrics_of(finished)['roc_auc']:.3f}" in first_screen
    assert "Of every 1,000 rows" in first_screen
    assert "only about 22 events" in first_screen
    assert "3 shared stratified folds" in page
    assert re.search(r"Early stopping.* ended CatBoost at round \d+, LightGBM", page)
    assert "Clustering needs 50" in page
    assert not re.search(r"https?:|<script", page)
    tables = [path.read_text() for path in (finished / "plots").rglob("*.csv")]
    assert not any("P000" in text for text in [page, *figures, *tables])


def test_every_figure_is_saved_twice_and_shown(finished):
    vectors, images = (
        {p.with_suffix("") for p in (finished / "plots").glob(f"[!m]*/*.{kind}")}
        for kind in ("svg", "png")
    )
    assert vectors == images
    assert len(everything_in(finished)[1]) == len(vectors) > 20


def test_the_flow_accounts_for_every_row(finished):
    flow = pd.read_csv(finished / "plots/evaluation/flow.csv").set_index("step")
    assert (
        flow.loc[["Train", "Validation", "Test"]].sum().tolist()
        == flow.loc["Analysed"].tolist()
        == [900, 108]
    )


def test_removing_platt_scaling_changes_no_ranking_or_decision(finished):
    table = pd.read_csv(finished / "plots/evaluation/ablations.csv").set_index("variant")
    same = ["roc_auc", "pr_auc", "f1_pos"]
    assert table.loc["No calibration", same].tolist() == table.loc["Full stack", same].tolist()
    assert table.loc["No calibration", "log_loss"] != table.loc["Full stack", "log_loss"]


def test_a_users_text_stays_text(tmp_path):
    names = {
        "age": "<script>alert(1)</script>",
        "dose": "=1+1",
        "noise": r"größe $\bad$ [mg], 体重",
    }
    rows = patients().rename(columns=names).replace({"sex": {"f": "=cmd()", "m": "<u>\x01"}})
    study = run_stages(
        lay_study(tmp_path, rows, {"cohort": {"subgroups": ["sex"]}, "report": {"title": "<i>x"}})
    )
    page, figures = everything_in(study)
    assert not any(tag in text for text in [page, *figures] for tag in ("<script", "<u>", "<i>"))
    assert "&lt;script&gt;" in page
    word = docx.Document(study / "plots/manuscript/manuscript.docx")
    assert {*names.values()} <= {row.cells[0].text for row in word.tables[0].rows}
    assert any(names["noise"] in figure for figure in figures)
    for path in (study / "plots").rglob("*.csv"):
        assert not re.search(r'(^|,)"?=', path.read_text(), re.MULTILINE), path


def test_simulated_results_say_so_everywhere(tmp_path):
    data = {"source": "simulated", "path": "none", "simulation": {"rows": 2000}}
    study = run_stages(
        lay_study(
            tmp_path,
            simulate(1, 0),
            ast_settings(),
            {"data": data, "explain": {"measurement": True}},
        )
    )
    page, figures = everything_in(study)
    assert "What goes with the measurement" in page
    assert all("Simulated data" in text for text in [page, *figures])
    assert all("simulated" in path.read_text() for path in (study / "plots").rglob("*.csv"))
    assert all(metrics_of(study, name)["simulated"] for name in ("cohort", "validation", "test"))


@pytest.mark.parametrize("rows", ["train", "all"])
def test_the_advised_setting_exports_the_simple_model(finished, tmp_path, rows):
    page = everything_in(finished)[0]
    assert "<code>export.model: logistic</code>" in page[: page.index("<nav>")]
    study = shutil.copytree(finished, tmp_path / "study")
    edit_params(study, {"export": {"model": "logistic", "rows": rows}})
    model = load(run_stages(study, until="export", start="refit") / "data/model.zip")
    scored = pd.read_parquet(study / "data/predictions.parquet").merge(patients(), on="id")
    risk = model.predict_proba(scored)[:, 1]
    assert np.allclose(risk, scored["logistic"], rtol=1e-5) == (rows == "train")
    assert np.corrcoef(risk, scored["logistic"])[0, 1] > 0.97
    models = pd.read_csv(study / "plots/evaluation/models.csv").set_index("model")
    assert np.allclose(models.loc["logistic", "threshold"], model.threshold) == (rows == "train")
    assert model.explain(scored[:3]).shape == (3, 5)


def test_a_page_without_intervals_says_why_and_promises_none(model, tmp_path):
    rows = patients(seed=1).groupby("sick").head(6).assign(sex="f")
    validate(model, saved(rows, tmp_path / "few.csv"), tmp_path / "v", Reading())
    page = (tmp_path / "v/report.html").read_text()
    assert "No intervals are given: they rest on fewer than 8 independent events" in page
    assert not re.search("Values in brackets|95% band", page)
