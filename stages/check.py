"""Check the whole of params.yaml before anything slow begins."""

from dataclasses import asdict
from pathlib import Path

from rarestack.core.files import write_json, write_text
from rarestack.recipe.recipe import Recipe
from rarestack.settings.params import read_yaml
from rarestack.settings.sections import Settings, parse
from rarestack.sources.source import question_of
from rarestack.study.check import check_settings, check_source
from rarestack.study.template import shared_digest


def run(path: Path) -> None:
    settings = parse(Settings, read_yaml(Path("params.yaml")))
    check_settings(settings)
    check_source(settings.data.source, path)
    if not path.exists():  # DVC needs every dependency to exist
        write_text(path / "README", "NHANES files are downloaded to here.\n")
    write_json("data/checked.json", {"shared": shared_digest(Path("requirements.txt"))})
    # In place of params, so that an unused learner's block, or a new limit, reruns less.
    write_json("data/recipe.json", Recipe.of(settings).model_dump())
    write_json("data/question.json", asdict(question_of(settings)))
    # Keeps the folder, on which `evaluate` depends, in being when no method is listed.
    write_json("data/cross_validation/checked.json", {"checked": True})
