"""Check the whole of params.yaml before anything slow begins."""

from pathlib import Path

from rarestack.core.files import write_json, write_text
from rarestack.settings.params import read_yaml
from rarestack.settings.sections import Settings, parse
from rarestack.study.check import check_settings


def run() -> None:
    settings = parse(Settings, read_yaml(Path("params.yaml")))
    check_settings(settings)
    if not Path(settings.data.path).exists():  # DVC needs every dependency to exist
        write_text(Path(settings.data.path) / "README", "NHANES files are downloaded to here.\n")
    write_json("data/checked.json", {"checked": True})
    # Keeps the folder, on which `evaluate` depends, in being when no method is listed.
    write_json("data/cross_validation/checked.json", {"checked": True})
