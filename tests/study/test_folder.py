"""A study's folder, under real Git and DVC: nothing is lost, and no rows enter Git."""

import io
import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from support import QUICK, call, edit_params, lay_study, metrics_of, patients, run_stages, saved

from rarestack import UserError, load
from rarestack.core.files import whole, write_text
from rarestack.settings.params import read_yaml
from rarestack.settings.sections import Reading
from rarestack.study.validate import validate

SMALL = QUICK | {"stack": {"learners": ["splines"]}, "cross_validation": {"resampling": []}}
KEPT = [
    "data/raw/Patients.CSV",
    "data/split/mine.txt",
    "data/learners/mine.txt",
    "plots/evaluation/mine.png",
    "plots/description/mine.csv",
    "plots/data/mine.csv",
    "metrics/rows.json",
    "Export.DAT",
    "notes/rows.json",
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Run and committed, with its table and other files of the user's inside it."""
    study = tmp_path_factory.mktemp("folder") / "study"
    table = saved(patients(), study.parent / "t.csv")
    call(
        study.parent,
        "rarestack",
        "init",
        study,
        "--data",
        table,
        "--target",
        "sick",
        "--drop",
        "noise",
    )
    for name in KEPT:
        write_text(study / name, table.read_text())
    edit_params(study, SMALL)
    call(study, "rarestack", "run")
    call(study, "git", "add", "--all")
    call(study, "git", "commit", "-m", "Run")
    return study


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


def test_an_experiment_and_its_undoing_lose_nothing_and_put_no_rows_in_git(study):
    baseline, table = (
        load(study / "data/model.zip").predict_proba(patients()),
        (study / KEPT[0]).read_text(),
    )
    figure = (study / "plots/evaluation/roc.svg").read_bytes()
    call(study, "dvc", "exp", "run", "-S", f"data.path={KEPT[0]}", "-S", "cohort.drop=[]")
    assert "noise" in load(study / "data/model.zip").schema.predictors
    said = call(study, "rarestack", "compare").stdout
    assert 'cohort.drop: ["noise"] -> []' in said
    assert "Paired on 180 rows" in said
    call(study, "git", "restore", ".")
    assert "dvc repro" in call(study, "rarestack", "compare", check=False).stderr
    with pytest.raises(UserError, match=r"other settings.*cohort\.drop.*dvc repro"):
        load(study / "data/model.zip")
    call(study, "dvc", "checkout")
    call(study, "dvc", "repro")
    assert (load(study / "data/model.zip").predict_proba(patients()) == baseline).all()
    assert (study / "plots/evaluation/roc.svg").read_bytes() == figure
    assert [name for name in KEPT if (study / name).read_text() != table] == []
    call(study, "git", "add", "--all")
    call(study, "git", "commit", "--allow-empty", "-m", "All")
    assert "P000" not in call(study, "git", "log", "--all", "--patch").stdout


@pytest.mark.slow
def test_experiments_outside_the_workspace_are_ranked_on_validation_rows(study):
    experiment = "dvc", "exp", "run", "--temp", "--name", "blind", "-S", "cohort.predictors=[sex]"
    call(study, *experiment, "evaluate")
    names = "HEAD", "blind", "workspace"
    found = json.loads(call(study, "rarestack", "compare", *names, "--json").stdout)
    verdicts = [(name, own["log_loss"]["verdict"]) for name, own in found.items()]
    assert verdicts == [("workspace", "indistinguishable"), ("blind", "undecided")]  # 22 events
    assert found["blind"]["roc_auc"]["high"] < 0
    validation = metrics_of(study, "validation")["log_loss"]
    assert found["blind"]["log_loss"]["first"] == pytest.approx(validation, rel=1e-4)
    assert set(pd.read_parquet(study / "data/comparable.parquet")["evidence"]) == {"validation"}
    edit_params(study, {"learners": {"splines": {"l2": 1}}})
    for name, cause in (("HEAD", "learners.splines.l2"), ("nowhere", "no branch, commit or exp")):
        assert cause in call(study, "rarestack", "compare", name, check=False).stderr


@pytest.mark.slow
def test_a_colleagues_clone_finds_the_table_without_changing_the_settings(original, tmp_path):
    call(tmp_path, "git", "clone", original, "clone")
    clone, elsewhere = tmp_path / "clone", saved(patients(), tmp_path / "their table.csv")
    shutil.copytree(original / ".dvc/cache", clone / ".dvc/cache")  # as after `dvc pull`
    for key in ("user.name", "user.email"):
        call(clone, "git", "config", key, "test")
    edit_params(clone, {"data": {"path": "/on/another/machine.csv"}})
    call(clone, "git", "commit", "--all", "-m", "Elsewhere")
    assert "rarestack run --data FILE" in call(clone, "rarestack", "run", check=False).stderr
    call(clone, "rarestack", "run", "--data", elsewhere)
    assert metrics_of(clone) == metrics_of(original)
    assert not call(clone, "git", "status", "--short", "params.yaml").stdout
    call(clone, "dvc", "exp", "run", "--temp", "-S", "seed=1", "folds")


def test_the_simulated_study_runs_in_a_fresh_clone_and_without_its_data_folder(tmp_path):
    call(tmp_path, "rarestack", "init", ".", "--preset", "ast")
    edit_params(tmp_path, {"data": {"source": "simulated", "simulation": {"rows": 500}}})
    call(tmp_path, "dvc", "exp", "run", "--temp", "label")
    for _ in range(2):
        call(tmp_path, "dvc", "repro", "label")
        shutil.rmtree(tmp_path / "data")
    assert metrics_of(tmp_path, "cohort")["rows"] == 500


def test_two_writers_of_one_file_each_write_it_whole(tmp_path):
    with whole(tmp_path / "out.csv") as partial:
        partial.write_text("first")
        with ThreadPoolExecutor() as pool:
            pool.submit(write_text, tmp_path / "out.csv", "second").result()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_validate_can_be_retried_after_failing_midway(model, tmp_path, monkeypatch):
    table = saved(patients(seed=1), tmp_path / "t.csv")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("rarestack.study.validate.write_metrics", lambda *_: 1 / 0)
        validate(model, table, tmp_path / "out", Reading())
    validate(model, table, tmp_path / "out", Reading())
    assert (tmp_path / "out/metrics.json").is_file()


def test_a_library_that_cannot_load_is_named(finished, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot open')")
    command = (
        "rarestack",
        "predict",
        finished / "data/model.zip",
        finished / "input.csv",
        "-o",
        "o.csv",
    )
    said = call(tmp_path, *command, check=False, PYTHONPATH=str(tmp_path)).stderr
    assert said.startswith("error: The library lightgbm cannot be loaded: libgomp")


def test_a_console_that_is_not_utf_8_is_no_crash(tmp_path):
    saved(patients().rename(columns={"age": "体重"}), tmp_path / "t.csv")
    command = "rarestack", "init", "s", "--data", "t.csv", "--target", "sick"
    assert r"\u4f53\u91cd" in call(tmp_path, *command, PYTHONIOENCODING="ascii").stdout
    assert read_yaml(tmp_path / "s/params.yaml")["cohort"]["id"] == "id"


def test_nothing_that_leaves_the_study_holds_what_belongs_to_a_few_people(tmp_path):
    rows = patients(1500).assign(
        seen=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(1500) * 7 % 400, "D")
    )
    # Enough of them to reach every partition; and twelve visits each of two people.
    rows.loc[:3, ["age", "smoker", "seen"]] = [7431, "Hookah", pd.Timestamp("1987-06-05")]
    rows.loc[4:15, ["id", "dose", "sex"]] = ["P1", 8642.0, "Undisclosed"]
    rows["ward"] = np.where(rows.index % 120 == 20, "Undisclosed", "General")
    rows.loc[rows["ward"] != "General", "id"] = "P2"
    overlay = {"cohort": {"subgroups": ["sex", "smoker"]}, "preprocess": {"impute": "median"}}
    study = run_stages(lay_study(tmp_path, rows, overlay))
    with zipfile.ZipFile(study / "data/model.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    arrays = [
        np.load(io.BytesIO(own)).ravel() for name, own in files.items() if name.endswith(".npy")
    ]
    assert not np.isin([7431, 8642, 6364], np.concatenate(arrays)).any()
    files |= {path: path.read_bytes() for path in (study / "plots").rglob("*.csv")}
    files["page"] = re.sub(rb'base64,[^"]+', b"", (study / "plots/report.html").read_bytes())
    private = rb"Hookah|Undisclosed|1987-06|(?<![\w./])(7,?431|8,?642|6,?364)(?!\d)"
    assert [name for name, own in files.items() if re.search(private, own)] == []
    assert not any(
        re.search(rb"Hookah|Undisclosed", path.read_bytes()) for path in study.rglob("*.svg")
    )


@pytest.mark.slow
def test_a_readmission_table_goes_from_file_to_report_with_flags_alone(tmp_path):
    rng = np.random.default_rng(0)
    person, stays = rng.integers(17_000, size=25_000), rng.poisson(0.6, 25_000)
    codes = [
        *map(str, range(390, 460)),
        "250.1",
        "250.10",
        "250.83",
        "038.9",
        "8",
        "V57",
        "E909",
        "?",
    ]
    risk = 0.5 * stays + rng.normal(0, 0.5, 17_000)[person] + rng.logistic(size=25_000)
    pd.DataFrame(
        {
            "encounter_id": rng.integers(1, 9000, 25_000).cumsum(),
            "patient_nbr": rng.choice(10**8, 17_000, replace=False)[person],
            "race": rng.choice(["A", "B", "C", "?"], 17_000)[person],
            "age": rng.choice([f"[{n}-{n + 10})" for n in range(0, 100, 10)], 17_000)[person],
            "weight": np.where(rng.random(25_000) < 0.9, "?", rng.integers(40, 140, 25_000)),
            "admission_type_id": rng.integers(1, 9, 25_000),
            "number_inpatient": stays,
            "diag_1": rng.choice(codes, 25_000),
            "A1Cresult": rng.choice(["None", ">7", ">8", "Norm"], 25_000),
            "readmitted": np.select([risk > 2.6, risk > 0.6], ["<30", ">30"], "NO"),
        }
    ).to_csv(tmp_path / "t.csv", index=False)
    flags = "--target", "readmitted", "--positive", "<30", "--categorical", "admission_type_id"
    call(tmp_path, "rarestack", "init", "s", "--data", "t.csv", *flags)
    study = run_stages(tmp_path / "s")
    model = load(study / "data/model.zip")
    assert (model.cohort.id, model.cohort.person) == ("encounter_id", "patient_nbr")
    levels = dict(zip(model.stack.columns.names, model.stack.columns.levels, strict=True))
    assert (levels["weight"], levels["race"]) == (None, ["A", "B", "C"])
    assert set(levels["diag_1"]) == set(codes) - {"?"}
    assert metrics_of(study, "cohort") == {"rows": 25_000, "events": (risk > 2.6).sum()}
    assert 0.57 < metrics_of(study)["roc_auc"] < 0.65
    assert "stayed in one partition" in (study / "plots/report.html").read_text()
