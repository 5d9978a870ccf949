"""Whole studies under each kind of evidence."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import (
    cohort_of,
    initialised,
    lay_study,
    metrics_of,
    patients,
    run_stages,
    saved,
    settings_with,
)

from rarestack import UserError, load
from rarestack.cohort.evidence import choose_evidence
from rarestack.settings.sections import Reading
from rarestack.study.summary import summary
from rarestack.study.validate import validate

AUTO = {
    "headline": {"evidence": "auto", "repeats": 2},
    "stack": {"learners": ["lightgbm", "splines"]},
}
ROWS = patients().assign(
    old_score=lambda rows: rows["age"] // 10, site=[f"site {n}" for n in np.arange(900) % 4]
)


def headline_of(study):
    return joblib.load(study / "data/evaluation.joblib")["headline"].set_index(["model", "metric"])


@pytest.mark.parametrize(
    ("rows", "split", "evidence"),
    [
        (900, {}, "cross_validation"),
        (4200, {}, "test"),
        (900, {"time": "age"}, "test"),
        (4200, {"group": "smoker"}, "sites"),
        (900, {"group": "sex"}, "sites"),
        (900, {"group": "age"}, "cross_validation"),
        (900, {"group": "same"}, "cross_validation"),
    ],
)
def test_counts_choose_the_evidence(rows, split, evidence):
    settings = settings_with({"split": split})
    cohort = cohort_of(
        patients(rows).assign(same="x"), split_by=settings.split.roles, distinct_rows=True
    )
    assert choose_evidence(cohort.dataset, settings.split, settings.headline) == evidence


@pytest.fixture(scope="module", params=["cross_validation", "sites"])
def study(request, tmp_path_factory):
    own = {
        "cohort": {"existing_scores": ["old_score"], "subgroups": ["sex"]},
        "export": {"rows": "all"},
    }
    split = {"split": {"group": "site" if request.param == "sites" else None}}
    return run_stages(lay_study(tmp_path_factory.mktemp(request.param), ROWS, AUTO, own, split))


def test_the_headline_covers_every_row_and_model_and_is_named(study):
    table, evidence = pd.read_csv(study / "plots/evaluation/headline.csv"), study.name.rstrip("0")
    assert list(table) == ["model", "metric", "value", "low", "high", "events", "evidence"]
    assert set(table["evidence"]) == {evidence} and set(table["events"]) == {108}
    assert table.groupby("model", sort=False).size().to_dict() == dict.fromkeys(
        ["stack", "logistic", "old_score"], 19
    )
    assert table["value"].between(table["low"], table["high"]).all()
    words = "4 sites held out" if evidence == "sites" else "5-fold cross-validation"
    for text in (summary(study), (study / "plots/report.html").read_text()):
        assert (
            words in text
            and "“old_score” (difference in ROC-AUC 0." in text
            and "refitted on all 900 rows" in text
        )
    assert "old_score" in pd.read_csv(study / "plots/evaluation/decision_curve.csv")
    assert (study / "plots/evaluation/sites.svg").exists() == (evidence == "sites")


def test_predictions_are_held_out_and_the_existing_score_is_ranked_as_it_is(study):
    predictions = (
        pd.read_parquet(study / "data/predictions.parquet").set_index("id").loc[ROWS["id"]]
    )
    assert predictions["outcome"].tolist() == ROWS["sick"].tolist()
    assert set(predictions["partition"]) == {"train", "validation", "test"}
    auc = headline_of(study).xs("roc_auc", level="metric")["value"]
    assert auc["stack"] == pytest.approx(
        roc_auc_score(ROWS["sick"], predictions["stack"]), abs=0.02
    )
    assert auc["old_score"] == pytest.approx(
        roc_auc_score(ROWS["sick"], ROWS["old_score"]), abs=0.01
    )
    assert predictions["old_score"].mean() == pytest.approx(0.12, abs=0.01)


def test_the_model_saw_every_row_and_validate_says_so(study, tmp_path):
    model = load(study / "data/model.zip")
    assert (model.provenance["rows"], model.provenance["training_rows"]) == ("all", 900)
    assert "old_score" not in model.schema.predictors
    fresh = patients(400, seed=5).assign(old_score=lambda rows: rows["age"] // 10, site="site 1")
    mixed = saved(pd.concat([fresh, ROWS[:50]]), tmp_path / "mixed.csv")
    assert "at least 50 of these 450" in validate(model, mixed, tmp_path / "v", Reading())[1][0]
    findings = validate(model, saved(fresh, tmp_path / "fresh.csv"), tmp_path / "v", Reading())[1]
    assert not [finding for finding in findings if "fitted on" in finding]
    table = pd.read_csv(tmp_path / "v/exhibits/headline.csv").set_index(["model", "metric"])
    one_hospital = table.loc[("stack", "roc_auc")]
    assert 0.05 < one_hospital["high"] - one_hospital["low"] < 0.2
    assert table.loc[("old_score", "roc_auc"), "value"] == pytest.approx(
        roc_auc_score(fresh["sick"], fresh["old_score"])
    )


@pytest.mark.parametrize("evidence", ["test", "cross_validation", "sites"])
def test_noise_gives_a_headline_near_a_half_though_sites_differ_in_rate(tmp_path, evidence):
    rng = np.random.default_rng(0)
    site = np.arange(2400) % 6
    rate = 0.04 + 0.05 * site if evidence == "sites" else 0.15
    rows = patients(2400).assign(sick=(rng.random(2400) < rate) * 1, site=site)
    own = {
        "headline": {"evidence": evidence},
        "split": {"group": "site" if evidence == "sites" else None},
    }
    line = headline_of(run_stages(lay_study(tmp_path, rows, AUTO, own), "intervals")).loc[
        ("stack", "roc_auc")
    ]
    assert line["low"] < 0.5 < line["high"]
    assert line["value"] == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("evidence", ["test", "cross_validation"])
def test_weights_make_a_case_control_sample_speak_for_its_population(tmp_path, evidence):
    full = patients(12_000)
    sample = full[(full["sick"] == 1) | (full.index % 10 == 0)].assign(
        w=lambda rows: 10 - 9 * rows["sick"]
    )
    own = {"cohort": {"weight": "w"}, "label": {"positive": 1}, "headline": {"evidence": evidence}}
    study = run_stages(lay_study(tmp_path, sample, AUTO, own), "export")
    model, headline = load(study / "data/model.zip"), headline_of(study).loc["stack"]
    assert model.predict_proba(full)[:, 1].mean() == pytest.approx(0.12, rel=0.1)
    assert headline.loc["observed_expected", "value"] == pytest.approx(1, abs=0.15)
    truth = validate(
        model, saved(patients(12_000, seed=3), tmp_path / "new.csv"), tmp_path / "v", Reading()
    )[0]
    for metric in ("precision", "pr_auc", "log_loss"):
        assert headline.loc[metric, "low"] < truth[metric] < headline.loc[metric, "high"]
    assert metrics_of(study, "validation")["precision"] < 0.7


def test_a_negative_weight_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"'noise'.*negative weight"):
        initialised(saved(ROWS, tmp_path / "t.csv"), cohort={"weight": "noise"})


def test_init_takes_a_column_of_partitions_for_the_users_own_split(tmp_path):
    path = saved(ROWS.assign(set=["Train", "valid", "TEST"] * 300), tmp_path / "t.csv")
    settings, said = initialised(path)
    assert settings["split"]["column"] == "set"
    assert "from the test partition" in said and "Riley" in said
