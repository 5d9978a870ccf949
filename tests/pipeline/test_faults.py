"""Kill the run in each stage, and run out of room: the next run gives the clean run's results."""

import shutil
import subprocess

import pandas as pd
import pytest
from support import (
    QUICK,
    call,
    edit_params,
    lay_study,
    metrics_of,
    patients,
    run_stages,
    saved,
    stage_calls,
)

from rarestack import load
from rarestack.study.commands import DVC, environment
from rarestack.study.create import create_study

SMALL = {"stack": {"learners": ["splines"]}, "baselines": ["dummy"]}

# Loaded by every Python process. Once for each chosen stage or command, as it is about to publish
# its first file, this cuts that file short and kills it along with DVC.
KILLER = """
import os, pathlib, signal, sys

def is_chosen(command):
    return "rarestack" in command[0] and command[1] in os.environ["KILLED"].split()

def kill_once(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".partial"):
        mark = pathlib.Path(__file__).with_name("killed " + " ".join(sys.argv[1:2]))
        if is_chosen(sys.argv) and not mark.exists():
            mark.touch()
            os.truncate(arguments[0], 10)
            os.killpg(0, signal.SIGKILL)

sys.addaudithook(kill_once)
"""
# Writes past this size fail, as they do on a full disk.
NO_ROOM = """
import resource, sys

if any("bin/rarestack" in word for word in sys.orig_argv):
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
"""


@pytest.fixture
def study(tmp_path):
    patients().to_csv(tmp_path / "input.csv", index=False)
    choices = {"data": {"path": str(tmp_path / "input.csv")}, "label": {"column": "sick"}}
    create_study(tmp_path / "study", "table", choices)
    edit_params(
        tmp_path / "study",
        QUICK
        | SMALL
        | {"cross_validation": {"resampling": ["none"], "folds": 2}, "export": {"rows": "train"}},
    )
    return tmp_path / "study"


def assert_clean(study):
    clean = run_stages(lay_study(study.parent / "clean", patients(), SMALL), until="export")
    assert metrics_of(study) == metrics_of(clean)
    assert (study.parent / "input.csv").read_bytes() == (clean / "input.csv").read_bytes()
    assert not list(study.rglob("*.partial"))


def assert_killed(folder, command, hook, chosen):
    (hook / "sitecustomize.py").write_text(KILLER)
    variables = environment() | {"PYTHONPATH": str(hook), "KILLED": " ".join(chosen)}
    run = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, start_new_session=True
    )
    assert run.returncode == -9, run.stderr


@pytest.mark.parametrize(
    "chosen", [["train", "simple", "report"], pytest.param(None, marks=pytest.mark.slow)]
)
def test_a_kill_in_these_stages_or_in_every_one(study, tmp_path, chosen):
    chosen = chosen or [name for name, *_ in stage_calls(study)]
    for _ in chosen:
        assert_killed(study, [*DVC, "repro"], tmp_path, chosen)
    assert len(list(tmp_path.glob("killed *"))) == len(chosen)
    call(study, *DVC, "repro")
    assert_clean(study)
    assert load(study / "data/model.zip").threshold == pytest.approx(
        metrics_of(study)["threshold"], rel=1e-4
    )
    assert (study / "plots/report.html").read_text().rstrip().endswith("</html>")


def test_no_room_to_write(study, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_ROOM)
    failed = call(study, *DVC, "repro", check=False, PYTHONPATH=str(tmp_path))
    assert "File too large: 'data/ingest/cells.parquet'" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not (study / "data/ingest/cells.parquet").exists()
    call(study, *DVC, "repro", "ingest")
    assert len(pd.read_parquet(study / "data/ingest/cells.parquet")) == 900


@pytest.mark.parametrize("fault", ["kill", "no room"])
@pytest.mark.parametrize("name", ["predict", "recalibrate"])
def test_a_command_that_fails_leaves_no_output_and_can_be_retried(finished, tmp_path, name, fault):
    target = tmp_path / {"predict": "out.csv", "recalibrate": "out.zip"}[name]
    rows = saved(patients(600, 1), tmp_path / "new.csv")
    command = ["rarestack", name, finished / "data/model.zip", rows, "-o", target]
    if fault == "kill":
        assert_killed(tmp_path, command, tmp_path, [name])
    else:
        (tmp_path / "sitecustomize.py").write_text(NO_ROOM)
        said = call(tmp_path, *command, check=False, PYTHONPATH=str(tmp_path)).stderr
        assert "File too large" in said and "Traceback" not in said
    assert not target.exists()
    call(tmp_path, *command)
    assert target.exists() and not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("name", ["simple", "report"])
def test_no_room_leaves_the_last_whole_files(finished, tmp_path, name):
    study = shutil.copytree(finished, tmp_path / "study")
    (tmp_path / "sitecustomize.py").write_text(NO_ROOM)
    said = call(study, "rarestack-stage", name, check=False, PYTHONPATH=str(tmp_path)).stderr
    assert "File too large" in said and "Traceback" not in said
    for path in ("data/simple/tables.joblib", "plots/manuscript/manuscript.docx"):
        assert (study / path).read_bytes() == (finished / path).read_bytes()
    assert not list(study.rglob("*.partial"))
