"""`rarestack init`: a new study folder, with Git, DVC and a first commit."""

import shutil
from pathlib import Path
from typing import Any

from rarestack.core.errors import UserError
from rarestack.core.files import write_text
from rarestack.settings.params import default_params, overlaid
from rarestack.settings.presets import OPEN_PRESETS, preset_overlay
from rarestack.settings.sections import Settings, parse
from rarestack.study import template
from rarestack.study.check import check_settings
from rarestack.study.commands import DVC, quietly


def create_study(folder: Path, preset: str | None, choices: dict[str, Any]) -> list[str]:
    """`choices` are laid over the preset. Returns what was inferred, in words."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists and is not empty. Name a new or empty folder.")
    given = choices.get("data", {}).get("path")
    preset = preset or ("nhanes" if given and Path(given).is_dir() else "table")
    overlay, said = _laid_over(preset_overlay(preset), choices), list[str]()
    settings = parse(Settings, overlaid(default_params(), overlay))
    check_settings(settings)
    if settings.data.source == "table" and not given:
        raise UserError(f"The {preset} preset needs a table: pass --data FILE.")
    if settings.data.source == "nhanes" and given:
        from rarestack.sources.nhanes.files import check_may_hold_survey

        check_may_hold_survey(Path(given))
    if settings.data.source == "table" or preset in OPEN_PRESETS:
        from rarestack.study.infer import infer_settings

        inferred, said = infer_settings(settings)
        overlay = overlaid(overlay, inferred)
        if preset in OPEN_PRESETS and not inferred["split"]["column"]:
            overlay["export"] = {"rows": "all"}
    existed = folder.exists()
    try:
        _write_study(folder, overlay)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # it was empty, so all of it is ours
        if existed:
            folder.mkdir(exist_ok=True)
        raise
    return said


def _laid_over(preset: dict[str, Any], choices: dict[str, Any]) -> dict[str, Any]:
    """A flag such as --drop adds to the preset's list."""
    own = preset.get("cohort", {})
    joined = {
        key: list(dict.fromkeys([*own[key], *names]))
        for key, names in choices.get("cohort", {}).items()
        if isinstance(own.get(key), list)
    }
    return overlaid(overlaid(preset, choices), {"cohort": joined})


def _write_study(folder: Path, overlay: dict[str, Any]) -> None:
    write_text(folder / "params.yaml", template.params_text(overlay))
    write_text(folder / "dvc.yaml", template.pipeline_text())
    write_text(folder / "requirements.txt", template.requirements_text())
    quietly(folder, "git", "init", "--initial-branch=main")
    # `dvc exp run` commits too, so a missing identity is filled in for this repository.
    for key, stand_in in (("user.name", "rarestack"), ("user.email", "rarestack@localhost")):
        if not quietly(folder, "git", "config", key, check=False):
            quietly(folder, "git", "config", key, stand_in)
    quietly(folder, *DVC, "init")
    write_text(folder / ".gitignore", template.GITIGNORE)
    write_text(folder / ".dvc/config", "[core]\n    analytics = false\n    check_update = false\n")
    quietly(folder, "git", "add", "--all")
    quietly(folder, "git", "commit", "--message", "Start the study")
