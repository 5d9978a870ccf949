import pytest
import yaml
from support import settings_with

from rarestack import UserError
from rarestack.settings.params import read_yaml
from rarestack.settings.presets import PRESETS
from rarestack.study.check import check_settings
from rarestack.study.template import params_text


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"treshold": {}}, "treshold is not a setting. Did you mean 'threshold'"),
        ({"threshold": {"weights": {"f1_poss": 1}}}, "threshold.weights.f1_poss .* 'f1_pos'"),
        ({"cohort": {"ranges": {"x": {"mn": 1}}}}, "cohort.ranges.x.mn .* 'min'"),
        ({"threshold": {"weights": {"f1_pos": -1}}}, "threshold.weights.f1_pos is -1"),
        ({"threshold": {"weights": {"f1_pos": 0}}}, "threshold.weights .* above 0"),
        ({"split": {"test": 0.9}}, "less than 1"),
        ({"label": {"positive": 1}}, "not both"),
        ({"learners": {"mlp": {"epoch": 3}}}, "learners.mlp.epoch .* 'epochs'"),
        ({"stack": {"learners": ["lightgmb"]}}, "Did you mean 'lightgbm'"),
        ({"stack": {"learners": ["mlp", "mlp"]}}, "each name once"),
        ({"stack": {"meta": "weight"}}, "Did you mean 'weights'"),
        ({"baselines": ["logistc"]}, "Did you mean 'logistic'"),
        ({"format": 2}, "upgrade rarestack"),
    ],
)
def test_a_faulty_setting_is_refused_by_name(overlay, message):
    with pytest.raises(UserError, match=message):
        check_settings(settings_with(overlay, preset="ast"))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_valid_and_only_the_papers_distort_risks(preset):
    settings = settings_with({"data": {"source": "simulated"}}, preset=preset)
    check_settings(settings)
    distorts = settings.training.class_weights or settings.preprocess.resampling != "none"
    assert distorts == (preset in ("ast-paper", "stroke"))


def test_values_are_read_as_dvc_writes_them(tmp_path):
    (tmp_path / "params.yaml").write_text("rate: 1e-05\npositive: no\n")
    assert read_yaml(tmp_path / "params.yaml") == {"rate": 0.00001, "positive": "no"}


def test_any_column_name_is_written_so_that_older_yaml_parsers_read_it(tmp_path):
    """DVC uses one wherever ruamel.yaml.clib is installed."""
    cohort = {
        "drop": ["smoker?", "a:b"],
        "missing_codes": {"dose": ["?", "why?"]},
        "numeric": ["x"],
    }
    (tmp_path / "params.yaml").write_text(text := params_text({"cohort": cohort}))
    for read in (yaml.safe_load(text), read_yaml(tmp_path / "params.yaml")):
        assert read["cohort"].items() >= cohort.items()
    assert "numeric: [x]" in text
