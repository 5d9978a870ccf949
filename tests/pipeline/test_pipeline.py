"""The root study under real DVC: only the right stages rerun."""

import json
import re
import shutil
import sys

import pandas as pd
import pytest
from imports import reached
from support import QUICK, ROOT, call, edit_params, metrics_of, repro

from rarestack.settings.params import default_params, overlaid, read_yaml
from rarestack.settings.presets import preset_overlay
from rarestack.sources.simulated import simulate
from rarestack.study.commands import DVC
from rarestack.study.template import SHARED_CODE

STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]
TRAINING = {"train@lightgbm", "train@elastic_net", "train@mlp"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A copy of this project, set to the paper's recipe on a small table, run and committed."""
    folder = tmp_path_factory.mktemp("root")
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", "requirements.txt"):
        shutil.copy(ROOT / name, folder)
    simulate(2000, 0).to_csv(folder / "input.csv", index=False)
    own = {"data": {"source": "table", "path": "input.csv"}, "baselines": ["logistic"]}
    own |= {"export": {"rows": "all"}, "headline": {"evidence": "auto", "repeats": 1, "folds": 2}}
    edit_params(folder, overlaid(overlaid(preset_overlay("ast-paper"), QUICK), own))
    call(folder, "git", "init", "--initial-branch=main")
    call(folder, "git", "config", "user.name", "test")
    call(folder, "git", "config", "user.email", "test@localhost")
    call(folder, *DVC, "init")
    repro(folder)
    call(folder, "git", "add", "--all")
    call(folder, "git", "commit", "-m", "Run")
    return folder


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original, tmp_path / "study")


def stale(study):
    return set(json.loads(call(study, *DVC, "status", "--json").stdout))


def test_a_second_run_runs_nothing_and_git_holds_only_metrics(original):
    assert repro(original) == set()
    tracked = call(original, "git", "ls-files", "data", "plots", "metrics").stdout.split()
    assert tracked
    assert all(name.startswith("metrics/") for name in tracked)


def test_dvc_draws_the_plots(study):
    plots = json.loads(call(study, *DVC, "plots", "show", "--json").stdout)
    assert len(plots["data"]) == 5
    assert not plots.get("errors")


def test_new_objective_weights_refit_nothing_and_redo_no_shap(study):
    edit_params(study, {"threshold": {"weights": {"balanced_accuracy": 1}}})
    assert repro(study) == {"check", "threshold", "evaluate", "intervals", "export", "report"}


def test_one_learners_setting_retrains_it_alone(study):
    edit_params(study, {"learners": {"mlp": {"epochs": 5}}})
    assert repro(study, "threshold") == {"check", "train@mlp", "stack", "threshold"}


def test_a_new_limit_reruns_from_label(study):
    edit_params(study, {"label": {"uln": {"male": 40, "female": 43}}})
    ran = repro(study, "train@mlp")
    assert ran == {"check", "label", "split", "folds", "audit", "train@mlp"}


def test_one_edited_cell_reruns_ingest(study):
    text = (study / "input.csv").read_text()
    (study / "input.csv").write_text(text.replace("\n1.0,", "\n9999.0,", 1))
    assert repro(study, "label") == {"ingest", "label"}


def test_labelling_again_writes_the_same_bytes(study):
    before = (study / "data/cohort/rules.joblib").read_bytes()
    repro(study, "--force", "--single-item", "label")
    assert (study / "data/cohort/rules.joblib").read_bytes() == before


def test_where_work_runs_invalidates_no_result(study):
    edit_params(study, {"compute": {"scheduler": "tcp://127.0.0.1:1"}})
    assert repro(study) == {"check"}


def test_the_block_of_an_unused_learner_reruns_nothing_but_its_check(study):
    edit_params(
        study,
        {"learners": {"xgboost": {"depth": 2}}, "meta_learners": {"weights": {"shrinkage": 1}}},
    )
    assert repro(study) == {"check"}


def append(path, text):
    path.write_text(path.read_text() + text)


def test_an_edit_to_calibration_runs_from_the_copy_and_retrains_nothing(study):
    append(study / "src/rarestack/stacking/calibration.py", "\nprint('edited copy')\n")
    output = call(study, *DVC, "repro", "threshold").stdout
    assert re.findall(r"Running stage '(.+)'", output) == ["check", "stack"]
    assert "edited copy" in output


@pytest.mark.parametrize("path", ["requirements.txt", "src/rarestack/core/logistic.py"])
def test_a_new_pin_or_an_edit_to_shared_code_reaches_every_stage(study, path):
    append(study / path, "# changed\n")
    repro(study, "check")
    assert stale(study) >= TRAINING | {"ingest", "label", "split", "stack", "evaluate", "report"}


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_declares_all_the_code_that_it_imports(name):
    deps = STAGES[name].get("do", STAGES[name])["deps"]
    declared = [*(ROOT / dep for dep in deps), *SHARED_CODE]
    assert name == "check" or "data/checked.json" in deps
    undeclared = [path for path in reached(name) if not any(map(path.is_relative_to, declared))]
    assert not [str(path.relative_to(ROOT)) for path in undeclared]


def test_the_root_study_is_the_ast_preset_and_no_source_of_defaults(study):
    ast = overlaid(default_params(), preset_overlay("ast"))
    assert read_yaml(ROOT / "params.yaml") == overlaid(ast, {"data": {"source": "simulated"}})
    edit_params(study, {"seed": 7})
    script = "import rarestack.settings.params as p; print(p.__file__, p.default_params()['seed'])"
    said = call(study, sys.executable, "-c", script, PYTHONPATH=str(study / "src")).stdout
    assert said.split() == [str(study / "src/rarestack/settings/params.py"), "42"]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param("stack.features=[probability]", marks=pytest.mark.slow),
        pytest.param("calibration.method=none", marks=pytest.mark.slow),
        "stack.learners=[lightgbm,elastic_net]",
    ],
)
@pytest.mark.slow
def test_each_of_the_papers_ablations_is_one_command_and_trains_nothing(original, study, change):
    output = call(study, *DVC, "exp", "run", "-S", change, "evaluate").stdout
    assert "Running stage 'stack'" in output
    assert "Running stage 'train" not in output
    call(study, "git", "switch", "--create", "ablation")
    call(study, "git", "commit", "--all", "-m", "Ablate")
    diff = json.loads(call(study, *DVC, "metrics", "diff", "main", "ablation", "--json").stdout)
    loss = diff["metrics/validation.json"]["log_loss"]
    assert (loss["old"], loss["new"]) == tuple(
        metrics_of(own, "validation")["log_loss"] for own in (original, study)
    )
    found = json.loads(call(study, "rarestack", "compare", "main", "ablation", "--json").stdout)
    assert found["log_loss"]["low"] < found["log_loss"]["difference"] < found["log_loss"]["high"]
    headline = pd.read_csv(
        original / "plots/evaluation/headline.csv", index_col=["model", "metric"]
    )
    assert found["log_loss"]["first"] == pytest.approx(headline.loc[("stack", "log_loss"), "value"])
