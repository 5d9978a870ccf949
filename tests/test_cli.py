"""The installed commands, as a user calls them."""

import re
import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, call, edit_params, metrics_of, patients, real_data, repro, saved

from rarestack import UserError
from rarestack.settings.params import read_yaml
from rarestack.study import template
from rarestack.study.run import bring_up_to_date


def test_init_says_what_it_decided_and_needs_no_git_identity(tmp_path):
    rows = patients(280)
    saved(rows.assign(sick=rows["sick"].map({1: "ill", 0: "well"})), tmp_path / "my data.csv")
    bare = {"GIT_CONFIG_GLOBAL": str(tmp_path / "none"), "GIT_CONFIG_NOSYSTEM": "1"}
    flags = "--data", "my data.csv", "--target", "Sick", "--drop", "noise", "--missing", "UNK"
    said = call(tmp_path, "rarestack", "init", "s", *flags, **bare).stdout
    assert "sick = ill, the rarer" in said
    study = tmp_path / "s"
    params = read_yaml(study / "params.yaml")
    assert (params["label"]["positive"], params["cohort"]["id"]) == ("ill", "id")
    assert (params["cohort"]["predictors"], params["cohort"]["drop"]) == (None, ["noise"])
    assert params["cohort"]["subgroups"] == ["age", "sex", "smoker"]
    assert params["data"]["missing"] == ["UNK"]
    assert re.search(r"dose +predictor +number +\d+ +0\.\d+ to ", said)
    assert "# never a predictor" in (study / "params.yaml").read_text()
    assert "analytics = false" in (study / ".dvc/config").read_text()
    call(study, "dvc", "exp", "run", "-S", "seed=1", "label", **bare)


def test_a_folder_of_cdc_files_needs_no_preset(tmp_path):
    question = "--target", "LBXSATSI", "--above", "40", "--weight", "survey", "--drop", "BMXHT"
    said = call(tmp_path, "rarestack", "init", ".", "--data", real_data("nhanes"), *question).stdout
    assert "52,539 rows, 5,162 events" in said
    assert re.search(r"SDMVPSU +psu", said)
    assert "LBXSASSI" not in said
    assert read_yaml(tmp_path / "params.yaml")["cohort"]["drop"] == ["cycle", "BMXHT"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["init", ".", "--preset", "ast"], "not empty"),
        (["init", "s", "--preset", "strok"], "Did you mean 'stroke'"),
        (["init", "s", "--preset", "stroke"], "pass --data"),
        (["init", "s", "--data", "t.csv"], "--target"),
        (["init", "s", "--data", "t.csv", "--target", "smoker"], "holds 3"),
        (
            ["init", "s", "--data", "t.csv", "--target", "dose", "--above", "1", "--at-least", "1"],
            "--above or --at-least",
        ),
        (
            ["init", "s", "--data", "t.csv", "--target", "sick", "--decimal", ";"],
            "--decimal is ';'",
        ),
        (["init", "s", "--data", "t.csv", "--target", "sick", "--drop", "ag"], "(--drop)"),
        (["init", "s", "--data", "t.csv", "--target", "age", "--above", "88"], "Bring more events"),
        (["init", "s", "--data", ".", "--target", "sick"], "not of CDC's .xpt files"),
        (["init", "s", "--data", "t.csv", "--target", "sick", "--strata", "sex"], "need --psu"),
        (["run"], "not a study"),
        (["predict", "t.csv", "t.csv", "-o", "out.csv"], "not a rarestack model"),
    ],
)
def test_a_refusal_is_one_message_and_destroys_nothing(tmp_path, arguments, message):
    patients(100).to_csv(tmp_path / "t.csv", index=False)
    done = call(tmp_path, "rarestack", *arguments, check=False)
    assert done.returncode == 1
    assert message in done.stderr
    assert not re.search(r"Traceback|params\.yaml|\b(cohort|label|split|training)\.\w", done.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_help_imports_no_numerical_library(tmp_path):
    imports = call(
        tmp_path,
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from rarestack.cli import main; main()",
        "--help",
    ).stderr
    assert "typer" in imports
    assert not [name for name in ("numpy", "pandas", "scipy", "pyarrow") if name in imports]


def old_study(folder, edit=""):
    shutil.copy(ROOT / "tests/fixtures/version-1/params.yaml", folder)
    body = "stages: {}\n"
    (folder / "dvc.yaml").write_text(f"{template.GENERATED}{template.checksum(body)}\n{body}{edit}")


def test_a_version_1_study_is_brought_up_to_date_and_keeps_its_settings(tmp_path):
    old_study(tmp_path)
    text = (tmp_path / "params.yaml").read_text()
    (tmp_path / "params.yaml").write_text(text.replace("  neighbours: 5", "  # mine"))
    stored = read_yaml(ROOT / "tests/fixtures/version-1/params.yaml")
    bring_up_to_date(tmp_path)
    assert (tmp_path / "dvc.yaml").read_text() == template.pipeline_text()
    assert "lightgbm==" in (tmp_path / "requirements.txt").read_text()
    assert "# mine" in (tmp_path / "params.yaml").read_text()
    renewed = read_yaml(tmp_path / "params.yaml")
    for key, value in stored.items():
        assert (
            renewed[key].items() >= value.items()
            if isinstance(value, dict)
            else renewed[key] == value
        )


def test_a_users_edits_to_the_pipeline_are_never_overwritten(tmp_path):
    old_study(tmp_path, edit="# my stage\n")
    with pytest.raises(UserError, match="your edits"):
        bring_up_to_date(tmp_path)
    assert "# my stage" in (tmp_path / "dvc.yaml").read_text()


@pytest.mark.slow
def test_the_papers_recipe_on_real_nhanes(tmp_path):
    call(tmp_path, "rarestack", "init", ".", "--preset", "ast-paper", "--data", real_data("nhanes"))
    edit_params(tmp_path, {"baselines": ["dummy"], "split": {"seed": 0}})
    repro(tmp_path, "evaluate")
    assert metrics_of(tmp_path, "cohort") == {"rows": 52_518, "events": 1911}
    test = metrics_of(tmp_path)
    assert test["roc_auc"] >= 0.83
    assert test["pr_auc"] >= 0.23
    assert test["f1_pos"] >= 0.30


def test_a_parquet_file_past_the_limit_is_refused_before_it_fills_the_memory(tmp_path):
    block = pa.table({f"x{n}": pa.nulls(1_000_000, pa.float64()) for n in range(30)})
    with pq.ParquetWriter(tmp_path / "t.parquet", block.schema) as writer:
        for _ in range(34):
            writer.write_table(block)
    capped = "import resource as r; r.setrlimit(r.RLIMIT_AS, (6 << 30, 6 << 30)); "
    capped += "from rarestack.cli import main; main()"
    init = "init", "s", "--data", "t.parquet", "--target", "x0"
    done = call(tmp_path, sys.executable, "-c", capped, *init, check=False)
    assert "1,020,000,000 cells; the limit is 1,000,000,000" in done.stderr
