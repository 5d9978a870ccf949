"""The root study under real DVC: only the right stages rerun."""

import json
import shutil

import pytest
from imports import reached
from support import QUICK, ROOT, call, edit_params, metrics_of, repro

from rarestack.settings.params import overlaid, read_yaml
from rarestack.settings.presets import preset_overlay
from rarestack.sources.simulated import simulate
from rarestack.study.commands import DVC

STAGES = read_yaml(ROOT / "dvc.yaml")["stages"]
TRAINING = {"train@lightgbm", "train@elastic_net", "train@mlp"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A copy of this project, set to the paper's recipe on a small table, run and committed."""
    folder = tmp_path_factory.mktemp("root")
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvcignore"):
        shutil.copy(ROOT / name, folder)
    simulate(2000, 0).to_csv(folder / "input.csv", index=False)
    own = {"data": {"source": "table", "path": "input.csv"}, "baselines": ["logistic"]}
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
    assert repro(study) == {"check", "threshold", "evaluate", "export", "report"}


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


def test_where_work_runs_invalidates_no_result(study):
    edit_params(study, {"compute": {"scheduler": "tcp://127.0.0.1:1"}})
    assert repro(study) == {"check"}


def test_an_edited_module_reruns_the_stages_that_use_it_from_the_copy(study):
    with (study / "src/rarestack/learners/mlp.py").open("a") as module:
        module.write("\nprint('edited copy')\n")
    assert stale(study) & (TRAINING | {"ingest", "label", "split", "threshold", "report"}) == {
        "train@mlp"
    }
    assert "edited copy" in call(study, *DVC, "repro", "--single-item", "train@mlp").stdout


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_declares_all_the_code_that_it_imports(name):
    stage = STAGES[name].get("do", STAGES[name])
    declared = [ROOT / dep.replace("${src}", "src/rarestack") for dep in stage["deps"]]
    assert not [path for path in reached(name) if not any(map(path.is_relative_to, declared))]


@pytest.mark.parametrize(
    "change",
    [
        "stack.features=[probability]",
        "calibration.method=none",
        "stack.learners=[lightgbm,elastic_net]",
    ],
)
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
