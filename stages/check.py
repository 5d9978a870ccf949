"""Check the whole of params.yaml before anything slow begins."""

from pathlib import Path

from rarestack.core.files import write_json
from rarestack.core.params import read_yaml
from rarestack.core.settings import Settings, parse
from rarestack.study.check import check_settings


def run() -> None:
    settings = parse(Settings, read_yaml(Path("params.yaml")))
    check_settings(settings)
    if settings.data.source != "table":
        Path(settings.data.path).mkdir(parents=True, exist_ok=True)  # DVC needs every dependency
    write_json("data/checked.json", {"checked": True})
    # Keeps the folder, on which `evaluate` depends, in being when no method is listed.
    write_json("data/cross_validation/checked.json", {"checked": True})
