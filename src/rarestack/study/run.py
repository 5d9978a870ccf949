"""`rarestack run`: bring a study up to date, reproduce it, and summarise it."""

import subprocess
from pathlib import Path
from typing import Any

from rarestack.core.errors import UserError
from rarestack.core.files import write_text
from rarestack.settings.params import default_params, is_section, overlaid, read_yaml
from rarestack.settings.sections import Settings, parse
from rarestack.study import template
from rarestack.study.commands import DVC, environment


def run_study(folder: Path, table: Path | None = None) -> int:
    """Returns DVC's exit code."""
    if not all((folder / name).is_file() for name in ("dvc.yaml", "params.yaml")):
        raise UserError(f"{folder.resolve()} is not a study. Make one with `rarestack init`.")
    bring_up_to_date(folder, table)
    return subprocess.run([*DVC, "repro"], cwd=folder, env=environment()).returncode


def bring_up_to_date(folder: Path, table: Path | None = None) -> None:
    """Add new settings at their defaults, and renew the files that come from the package."""
    defaults, stored = default_params(), read_yaml(folder / "params.yaml")
    settings = parse(Settings, overlaid(defaults, stored))
    head, _, body = (folder / "dvc.yaml").read_text("utf-8").partition("\n")
    if not head.startswith(template.GENERATED):  # the root study, which holds its own code
        if table:
            raise UserError("This study has its own dvc.yaml. Set data.path in place of --data.")
        return
    _renew_gitignore(folder)
    current = template.pipeline_text(_local_table(folder, table, settings.data.path))
    if not current.startswith(head + "\n"):
        if head != template.GENERATED + template.checksum(body):
            raise UserError(
                f"The pipeline must be renewed, but {folder / 'dvc.yaml'} has your edits. "
                "Keep a copy, undo them, run again, and then make them anew."
            )
        write_text(folder / "dvc.yaml", current)
    if missing := _missing(defaults, stored):
        params = read_yaml(folder / "params.yaml", keep_comments=True)
        template.write_into(params, missing)
        write_text(folder / "params.yaml", template.dump_yaml(params))
    write_text(folder / "requirements.txt", template.requirements_text())


def _local_table(folder: Path, table: Path | None, shared_path: str) -> dict[str, str] | None:
    """Where the table is on this machine, if not at data.path: as given now, or as last time."""
    if table and not table.exists():
        raise UserError(f"There is no file at {table}.")
    if table:
        return {"path": str(table.resolve()), "instead_of": shared_path}
    local = template.local_table(read_yaml(folder / "dvc.yaml"))
    still_holds = local and local["instead_of"] == shared_path and Path(local["path"]).exists()
    return local if still_holds else None


def _renew_gitignore(folder: Path) -> None:
    """The user's own lines follow ours, and so still count."""
    path, ours = folder / ".gitignore", template.GITIGNORE.splitlines()
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    if not set(ours) <= set(lines):
        write_text(path, "\n".join([*ours, *(line for line in lines if line not in ours), ""]))


def _missing(defaults: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    missing = {key: value for key, value in defaults.items() if key not in stored}
    for key, value in defaults.items():
        if key in stored and is_section(key, value) and (inner := _missing(value, stored[key])):
            missing[key] = inner
    return missing
