import numpy as np
import pytest
from imports import ROOT
from support import lay_study, metrics_of, patients, run_stages

from rarestack import load
from rarestack.settings.params import read_yaml

ROWS = patients().assign(part=["train", "validation", "test"] * 300)


def fitted(folder, scrambled=None):
    rows = ROWS.copy()
    chosen = rows["part"] == scrambled
    rows.loc[chosen, "sick"] = np.random.default_rng(0).permutation(
        rows.loc[chosen, "sick"].tolist()
    )
    study = run_stages(lay_study(folder, rows, {"split": {"column": "part"}}), until="export")
    model = load(study / "data/model.zip")
    return model.predict_proba(ROWS).tolist(), model.threshold, metrics_of(study)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("clean"))


def test_two_cold_runs_are_identical(clean, tmp_path):
    assert fitted(tmp_path) == clean


@pytest.mark.parametrize(
    ("scrambled", "unchanged"),
    [("test", [True, True, False]), ("validation", [True, False, False]), ("train", [False] * 3)],
)
def test_what_scrambled_outcomes_change(clean, tmp_path, scrambled, unchanged):
    """In order: the model, the threshold, the test metrics."""
    assert [
        new == old for new, old in zip(fitted(tmp_path, scrambled), clean, strict=True)
    ] == unchanged


def test_screening_cannot_see_test_outcomes(tmp_path):
    """The column copies the outcome in every row, until the test outcomes are turned over."""
    rows = ROWS.assign(twin=ROWS["sick"])
    turned = rows.assign(sick=rows["sick"].where(rows["part"] != "test", 1 - rows["sick"]))
    for name, own in {"copy": rows, "turned": turned}.items():
        study = run_stages(lay_study(tmp_path / name, own, {"split": {"column": "part"}}), "folds")
        assert "twin" in (study / "data/folds/unused.json").read_text()


def test_a_noise_label_is_not_learnt_even_with_many_levels(tmp_path):
    rng = np.random.default_rng(0)
    rows = patients(6000).assign(
        sick=(rng.random(6000) < 0.2) * 1, shop=[f"s{n}" for n in rng.integers(2000, size=6000)]
    )
    study = run_stages(lay_study(tmp_path, rows), until="evaluate")
    assert metrics_of(study)["roc_auc"] == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    "name",
    [
        "folds",
        "audit",
        "train",
        "baseline",
        "existing",
        "stack",
        "ablate",
        "threshold",
        "cross_validate",
    ],
)
def test_no_fitting_stage_depends_on_held_out_outcomes(name):
    stage = read_yaml(ROOT / "dvc.yaml")["stages"][name]
    barred = ["test_outcomes", "data/cohort", "data/ingest"]
    barred += ["validation_outcomes"] * (name not in ("threshold", "cross_validate"))
    deps = stage.get("do", stage)["deps"]
    assert "data/split" not in deps
    assert not [dep for dep in deps if any(part in dep for part in barred)]
