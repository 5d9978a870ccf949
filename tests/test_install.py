"""Installed outside the checkout, from a wheel and from Git, it does what the guide says."""

import re
import shlex
import shutil
import sys
import sysconfig
import venv

import pandas as pd
import pytest
from support import QUICK, ROOT, call, edit_params, patients, saved

PIP = sys.executable, "-m", "pip", "--quiet"
OFFLINE = "--no-deps", "--no-index", "--no-build-isolation"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "dvc.yaml", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    call(folder, "git", "init")
    call(folder, "git", "add", "--all")
    call(
        folder,
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "-m",
        ".",
    )
    return folder


def installed(folder, source):
    """The commands of a new environment, which borrows this one's libraries but not rarestack."""
    venv.create(folder / "env")
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "env/bin/python"
    call(folder, *PIP, "--python", python, "install", *OFFLINE, "--ignore-installed", source)
    where = call(folder, python, "-c", "import rarestack; print(rarestack.__file__)").stdout
    assert where.startswith(str(packages))
    return python.parent


def follow_the_guide(folder, commands):
    for name, seed in {"patients": 0, "new": 1, "other": 2}.items():
        saved(patients(400, seed).rename(columns={"sick": "stroke"}), folder / f"{name}.csv")
    blocks = re.findall(
        r"```(sh|python)\n(.*?)```", (ROOT / "docs/guide.md").read_text(), re.DOTALL
    )
    for language, text in blocks:
        if language == "python":
            call(folder, commands / "python", "-c", text)
        elif text.startswith("rarestack") and "nhanes" not in text:
            call(folder, commands / "rarestack", *shlex.split(text)[1:])
        if text.startswith("rarestack init study"):
            edit_params(folder / "study", QUICK)
    assert pd.read_csv(folder / "scores.csv")["id"].equals(patients(400, 1)["id"])
    for name in ("study/plots/manuscript/manuscript.docx", "check/report.html"):
        assert (folder / name).is_file()


def test_from_a_wheel(repository, tmp_path):
    call(tmp_path, *PIP, "wheel", *OFFLINE, repository)
    follow_the_guide(tmp_path, installed(tmp_path, *tmp_path.glob("*.whl")))


def test_a_git_url_installs_every_file(repository, tmp_path):
    installed(tmp_path, f"git+{repository.as_uri()}")
    (package,) = tmp_path.glob("env/lib/*/site-packages/rarestack")
    for name in call(repository, "git", "ls-files", "src", "stages", "dvc.yaml").stdout.split():
        place = (
            name.removeprefix("src/rarestack/") if name.startswith("src") else f"_template/{name}"
        )
        assert (package / place).read_bytes() == (repository / name).read_bytes()


@pytest.mark.slow
def test_from_a_git_url(repository, tmp_path):
    follow_the_guide(tmp_path, installed(tmp_path, f"git+{repository.as_uri()}"))
