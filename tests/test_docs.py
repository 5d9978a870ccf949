"""The manual's links, settings and Python snippets. tests/test_install.py follows the guide."""

import re
import shlex
import shutil

import numpy as np
import pytest
from ruamel.yaml import YAML
from support import QUICK_FIT, ROOT, patients, saved, settings_with

import rarestack
from rarestack.settings import estimator
from rarestack.settings.params import default_params, flattened, overlaid
from rarestack.study.check import check_settings

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_exist(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)
    sections, settings = "|".join(default_params()), list(flattened(default_params()))
    for key in re.findall(rf"`((?:{sections})\.(?!csv|html)[a-z_.]+)[`:=]", page.read_text()):
        assert [own for own in settings if f"{key}.".startswith(f"{own}.") or key in own], key


def test_every_experiment_has_valid_settings():
    text = (ROOT / "docs/experiments.md").read_text()
    changes = re.findall(r"\| `('?[a-z_]+\.[^`]*=[^`]*)`", text)
    assert len(changes) > 8
    for change in (own for line in changes for own in shlex.split(line) if own != "-S"):
        key, value = change.split("=")
        overlay = YAML(typ="safe").load(value)
        for part in reversed(key.split(".")):
            overlay = {part: overlay}
        check_settings(settings_with(overlay, preset="ast"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_python_snippets_of_scoring_run(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(estimator, "default_params", lambda: overlaid(default_params(), QUICK_FIT))
    (tmp_path / "data").mkdir()
    shutil.copy(finished / "data/model.zip", "data")
    X, new = (patients(400, seed).drop(columns="id") for seed in (0, 1))
    y, y_val = X.pop("sick"), new.pop("sick")
    saved(new, tmp_path / "new.csv")
    names = {"rarestack": rarestack, "frame": new, "X": X, "y": y, "X_new": new, "X_val": new}
    names |= {"y_val": y_val, "weight": np.ones(400), "hospital": np.arange(400) % 8}
    names |= {"ast": 30 + 20 * y + np.arange(400) % 9, "uln": 45}
    for snippet in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/scoring.md").read_text(), re.DOTALL
    ):
        exec(snippet, names)
    assert rarestack.load("model.zip").threshold == names["fitted"].threshold_
