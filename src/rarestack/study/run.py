"""`rarestack run`: bring a study up to date, reproduce it, and summarise it."""

import json
import subprocess
from pathlib import Path
from typing import Any

from rarestack.core.errors import UserError
from rarestack.core.files import write_text
from rarestack.settings.params import default_params, is_section, overlaid, read_yaml
from rarestack.settings.sections import Settings, parse
from rarestack.study import template
from rarestack.study.commands import DVC, environment

_SUMMARY = {
    "roc_auc": "ROC-AUC",
    "pr_auc": "PR-AUC",
    "f1_pos": "F1",
    "precision": "precision",
    "recall": "recall",
    "log_loss": "log loss",
}


def run_study(folder: Path) -> int:
    """Returns DVC's exit code."""
    if not all((folder / name).is_file() for name in ("dvc.yaml", "params.yaml")):
        raise UserError(f"{folder.resolve()} is not a study. Make one with `rarestack init`.")
    bring_up_to_date(folder)
    return subprocess.run([*DVC, "repro"], cwd=folder, env=environment()).returncode


def bring_up_to_date(folder: Path) -> None:
    """Add new settings at their defaults, and renew the files that come from the package."""
    defaults = default_params()
    stored = read_yaml(folder / "params.yaml")
    parse(Settings, overlaid(defaults, stored))
    head, _, body = (folder / "dvc.yaml").read_text("utf-8").partition("\n")
    if not head.startswith(template.GENERATED):
        return  # the root study, which holds its own code
    current = template.pipeline_text()
    if not current.startswith(head + "\n"):
        if head != template.GENERATED + template.checksum(body):
            raise UserError(
                f"This rarestack has a newer pipeline, but {folder / 'dvc.yaml'} has your edits. "
                "Keep a copy, undo them, run again, and then make them anew."
            )
        write_text(folder / "dvc.yaml", current)
    if missing := _missing(defaults, stored):
        params = read_yaml(folder / "params.yaml", keep_comments=True)
        template.write_into(params, missing)
        write_text(folder / "params.yaml", template.dump_yaml(params))
    write_text(folder / "requirements.txt", template.requirements_text())


def summary(folder: Path) -> str:
    cohort, *parts = (
        json.loads((folder / "metrics" / f"{name}.json").read_text())
        for name in ("cohort", "validation", "test")
    )
    findings = json.loads((folder / "data/audit/findings.json").read_text("utf-8"))
    kind = "SIMULATED rows (no real person)" if cohort.get("simulated") else "rows"
    return "\n".join(
        [
            f"{cohort['rows']:,} {kind}, {cohort['events']:,} events",
            f"{'':12}{'validation':>11}{'test':>8}",
            *(
                f"{name:12}{parts[0][key]:11.3f}{parts[1][key]:8.3f}"
                for key, name in _SUMMARY.items()
            ),
            f"A row is flagged when its probability is at least {parts[1]['threshold']:.4g}.",
            *(f"Audit: {finding['message']}" for finding in findings),
            f"Report: {folder / 'plots/report.html'}",
            f"Model:  {folder / 'data/model.zip'}",
        ]
    )


def _missing(defaults: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    missing = {key: value for key, value in defaults.items() if key not in stored}
    for key, value in defaults.items():
        if key in stored and is_section(key, value) and (inner := _missing(value, stored[key])):
            missing[key] = inner
    return missing
