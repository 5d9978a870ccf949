"""Kill the run in each stage, and run out of room: the next run gives the clean run's results."""

import subprocess

import pytest
from support import QUICK, call, edit_params, lay_study, metrics_of, patients, run_stages

from rarestack import load
from rarestack.study.commands import DVC, environment
from rarestack.study.create import create_study
from rarestack.study.template import stage_calls

SMALL = {"stack": {"learners": ["splines"]}, "baselines": ["dummy"]}

# Loaded by every Python process. Once for each stage, as it is about to publish its first file,
# this cuts that file short and kills the stage along with DVC.
KILLER = """
import os, pathlib, signal, sys

def kill_once(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".partial"):
        mark = pathlib.Path(__file__).with_name("killed " + " ".join(sys.argv[1:]))
        if sys.argv[0].endswith("rarestack-stage") and not mark.exists():
            mark.touch()
            os.truncate(arguments[0], 10)
            os.killpg(0, signal.SIGKILL)

sys.addaudithook(kill_once)
"""
# Writes past this size fail, as they do on a full disk.
NO_ROOM = """
import resource, sys

if "rarestack-stage" in " ".join(sys.orig_argv):
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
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


def test_a_kill_in_every_stage(study, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    variables, stages = environment() | {"PYTHONPATH": str(tmp_path)}, stage_calls(study)
    for _ in stages:
        run = subprocess.run(
            [*DVC, "repro"], cwd=study, env=variables, capture_output=True, start_new_session=True
        )
        assert run.returncode == -9, run.stderr
    assert len(list(tmp_path.glob("killed *"))) == len(stages)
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
    call(study, *DVC, "repro", "evaluate")
    assert_clean(study)
