import io
import json
import re
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shap
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, ast_settings, lay_study, metrics_of, patients, run_stages

from rarestack import UserError, load
from rarestack.core.logistic import clipped_logit
from rarestack.learners.registry import LEARNERS
from rarestack.model import archive
from rarestack.model.format import PARTS
from rarestack.model.predict import Request, predict_file
from rarestack.scorers.lightgbm import LightGBMTrees
from rarestack.settings.sections import Reading
from rarestack.sources import delimited
from rarestack.sources.simulated import simulate
from rarestack.study.validate import validate

NEW = patients(60, seed=1)
VERSION_1 = ROOT / "tests/fixtures/version-1"


def predicted(model, folder, frame=NEW, explain=False, out="out.csv"):
    frame.to_csv(folder / "in.csv", index=False)
    tally = predict_file(model, folder / "in.csv", folder / out, Request(explain=explain))
    return pd.read_csv(folder / out, dtype={"id": str}), tally


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_raw_coded_rows_score_as_in_the_pipeline_with_every_learner(tmp_path):
    rows = simulate(1500, 0).assign(part=["train", "validation", "test"] * 500)
    rows.loc[::7, "ALQ130"] = 999
    overlay = {"split": {"column": "part"}, "stack": {"learners": list(LEARNERS)}}
    study = run_stages(lay_study(tmp_path / "study", rows, ast_settings(), overlay), until="export")
    pipeline = pd.read_parquet(study / "data/stack/risks.parquet").loc["test", "stack"]
    test_ids = pd.read_parquet(study / "data/split/test_outcomes.parquet")["id"].astype(float)
    moved = shutil.move(study / "data/model.zip", tmp_path / "moved.zip")
    shutil.rmtree(study)
    risk = load(moved).predict_proba(rows.set_index("SEQN").loc[test_ids].drop(columns="LBXSASSI"))[
        :, 1
    ]
    assert_allclose(risk, pipeline, atol=1e-9, rtol=0)


def test_the_version_1_model_still_gives_its_scores():
    expected = pd.read_csv(VERSION_1 / "scores.csv")
    model = load(VERSION_1 / "model.zip")
    assert {member.name for member in model.stack.members} >= {"catboost", "lightgbm", "network"}
    assert_allclose(model.predict_proba(expected)[:, 1], expected["probability"], atol=1e-6)


def test_the_file_holds_no_pickle_and_no_rows(finished, model):
    with zipfile.ZipFile(finished / "data/model.zip") as file:
        contents = {name: file.read(name) for name in file.namelist()}
    for name, content in contents.items():
        assert b"P000" not in content
        if name.startswith("arrays"):
            assert np.load(io.BytesIO(content), allow_pickle=False).dtype.kind in "fiu"
        else:
            assert content.startswith((b"{", b"tree\n", b"CBM1"))
    training = model.stack.columns.matrix(pd.read_parquet(finished / "data/split/train.parquet"))
    assert not (training[:, None] == model.stack.reference.background).all(axis=2).any()


def test_damaged_foreign_and_newer_files_are_refused(finished, tmp_path, monkeypatch):
    source, target = finished / "data/model.zip", tmp_path / "bad.zip"
    whole, pickled = source.read_bytes(), io.BytesIO()
    np.save(pickled, np.array([{}], object))
    for content in (b"", whole[:-500], whole[:2000] + b"xxxx" + whole[2004:]):
        target.write_bytes(content)
        with pytest.raises(UserError, match="damaged"):
            load(target)
    changes = [
        lambda name, old: pickled.getvalue() if name.endswith(".npy") else old,
        lambda name, old: old[:100] if name.startswith("boosters") else old,
        lambda name, old: old.replace(b'"$kind": "network"', b'"$kind": "os"'),
        lambda name, old: b"[]" if name.endswith(".json") else old,
    ]
    for change in changes:
        with pytest.raises(UserError, match="damaged"):
            load(rewritten(source, target, change))
    with pytest.raises(UserError, match=r"version 3.*Upgrade"):
        load(
            rewritten(source, target, lambda _, old: old.replace(b'"version": 2', b'"version": 3'))
        )
    monkeypatch.setattr(archive, "MOST_MODEL_BYTES", 1000)
    with pytest.raises(UserError, match="the limit for a model"):
        load(source)


def test_a_row_scores_alike_whatever_surrounds_it(model):
    expected = model.predict_proba(NEW)
    assert_array_equal(
        model.predict_proba(NEW.iloc[:, ::-1].assign(extra="x").rename(columns=str.upper)), expected
    )
    assert_array_equal(model.predict_proba(NEW.assign(smoker=NEW["smoker"].str.title())), expected)
    for rows in (NEW[:1], NEW[NEW["sex"] == "f"], NEW[NEW["dose"].isna()].assign(dose="")):
        assert_allclose(model.predict_proba(rows), expected[rows.index], atol=1e-12)


def test_an_absent_predictor_is_refused_and_an_unseen_level_is_noted(model, tmp_path):
    with pytest.raises(UserError, match="lacks 'dose'"):
        model.predict_proba(NEW.drop(columns="dose"))
    with pytest.warns(UserWarning, match="smoker: 60 rows"):
        model.predict_proba(NEW.assign(smoker="vapes"))
    assert "smoker: 60 rows" in predicted(model, tmp_path, NEW.assign(smoker="vapes"))[1].notices[0]


def test_predict_writes_a_row_for_each_row_in_order_piece_by_piece(model, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 300)
    scores, _ = predicted(model, tmp_path, NEW.assign(id=[f"{n:04}" for n in range(60)]))
    assert list(scores) == ["id", "probability", "flag"]
    assert scores["id"].tolist() == [f"{n:04}" for n in range(60)]
    assert_allclose(scores["probability"], model.predict_proba(NEW)[:, 1], atol=1e-12)
    assert_array_equal(scores["flag"], model.predict(NEW))


def test_reasons_are_the_largest_attributions(model, tmp_path):
    scores, values = predicted(model, tmp_path, explain=True)[0], model.explain(NEW)
    assert scores["reason_1"].tolist() == values.abs().idxmax(axis=1).tolist()
    assert_allclose(
        values.sum(axis=1) + values.attrs["base"], clipped_logit(scores["probability"]), atol=1e-8
    )


def test_an_id_cannot_become_a_formula(model, tmp_path):
    scores, _ = predicted(model, tmp_path, NEW[:4].assign(id=["=1+1", "@x", "-5", "-5+A1"]))
    assert scores["id"].tolist() == ["'=1+1", "'@x", "-5", "'-5+A1"]


def test_a_late_fault_leaves_the_old_output_and_the_input_is_never_replaced(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 300)
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(UserError, match="'oops'"):
        predicted(model, tmp_path, NEW.assign(age=[*NEW["age"][:59], "oops"]))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"
    with pytest.raises(UserError, match="is the input"):
        predicted(model, tmp_path, out="in.csv")


def test_validate_on_the_test_rows_gives_the_test_metrics(finished, model, tmp_path):
    test = pd.read_parquet(finished / "data/split/test.parquet")
    test["sick"] = pd.read_parquet(finished / "data/split/test_outcomes.parquet")["event"]
    test.to_csv(tmp_path / "test.csv", index=False)
    assert validate(model, tmp_path / "test.csv", tmp_path / "out", Reading())[1] == []
    assert json.loads((tmp_path / "out/metrics.json").read_text()) == metrics_of(finished)
    test.assign(age=test["age"] + 30).to_csv(tmp_path / "test.csv", index=False)
    validate(model, tmp_path / "test.csv", tmp_path / "out", Reading())
    assert (
        "differ greatly from the training rows: age." in (tmp_path / "out/report.html").read_text()
    )
    with pytest.raises(UserError, match="already holds other files"):
        validate(model, tmp_path / "test.csv", tmp_path, Reading())


def test_a_path_scores_as_its_frame_and_a_saved_model_as_the_original(model, tmp_path):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    model.save(tmp_path / "again.zip")
    again = load(tmp_path / "again.zip")
    assert_array_equal(again.predict_proba(str(tmp_path / "new.csv")), model.predict_proba(NEW))


def test_a_model_that_the_libraries_score_differently_is_refused(finished, monkeypatch):
    right = LightGBMTrees.log_odds
    monkeypatch.setattr(LightGBMTrees, "log_odds", lambda *given: right(*given) + 0.01)
    with pytest.raises(UserError, match=r"self-test.* its lightgbm .* lightgbm 4\."):
        load(finished / "data/model.zip")


def test_xgboost_3_0_is_refused_for_a_version_1_model_that_it_would_misread(monkeypatch):
    monkeypatch.setattr("xgboost.__version__", "3.0.5")
    with pytest.raises(UserError, match=r"XGBoost 3\.0\.5 would score this model wrongly"):
        load(VERSION_1 / "model.zip")


def test_the_written_format_names_every_part_and_key():
    page = (ROOT / "docs/model-format.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| ([^|]+) \|", page, re.MULTILINE)
    written = {kind: " ".join(re.findall(r"`(\w+)`", keys)) for kind, keys in rows}
    assert written == {kind: keys for kind, (_, keys) in PARTS.items()}


def test_a_shap_explanation_holds_the_attributions_and_the_clean_values(model):
    explanation, values = model.shap_explanation(NEW), model.explain(NEW)
    assert isinstance(explanation, shap.Explanation)
    assert explanation.feature_names == list(values)
    assert_array_equal(explanation.values, values)
    assert_array_equal(explanation.base_values, [values.attrs["base"]] * 60)
    assert_array_equal(explanation[:, "dose"].data, NEW["dose"])
    assert explanation[:, "smoker"].display_data.tolist() == NEW["smoker"].tolist()


@pytest.mark.parametrize("name", ["flag", "zone", "reason_1"])
def test_an_id_named_like_a_score_is_kept_beside_it(model, tmp_path, name):
    rows = patients(20, 1).rename(columns={"id": name})
    rows.to_csv(tmp_path / "new.csv", index=False)
    renamed = replace(model, cohort=replace(model.cohort, id=name))
    predict_file(
        renamed, tmp_path / "new.csv", tmp_path / "out.csv", Request(explain=True, zones=True)
    )
    scores = pd.read_csv(tmp_path / "out.csv")
    assert scores[f"{name}_id"].equals(rows[name])
    assert scores["flag"].isin([0, 1]).all()
