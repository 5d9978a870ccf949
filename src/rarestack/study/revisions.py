"""A study as it stood at a commit, a branch or an experiment, or stands in the workspace."""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from rarestack.core.errors import UserError
from rarestack.settings.params import flattened

WORKSPACE = "workspace"
SCORES = "data/comparable.parquet"
# Those behind SCORES, besides each learner's.
_STAGES = ("ingest", "label", "split", "folds", "stack", "threshold", "hold_out", "evaluate")


@dataclass(frozen=True)
class Revision:
    name: str
    # By dotted name.
    settings: dict[str, Any]
    scores: pd.DataFrame


def open_revision(study: Path, name: str) -> Revision:
    """Refuses scores that its settings did not make."""
    os.environ["DVC_NO_ANALYTICS"] = "1"
    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException

    try:
        files = DVCFileSystem(str(study.resolve()), None if name == WORKSPACE else name)
        params, lock = (
            YAML(typ="safe", pure=True).load(files.read_bytes(f"/{own}"))
            for own in ("params.yaml", "dvc.lock")
        )
        recorded = {out["path"]: out["md5"] for out in lock["stages"]["evaluate"]["outs"]}[SCORES]
        content = files.read_bytes(f"/{SCORES}")
    except (FileNotFoundError, KeyError):
        raise UserError(
            f"{name} has no saved scores here. Check it out, run `rarestack run`, and commit "
            "dvc.lock; or fetch its outputs with `dvc fetch`."
        ) from None
    except DvcException as error:
        raise UserError(
            f"{name} is no branch, commit or experiment of this study: {error}"
        ) from None
    settings = flattened(params)
    stages = [*_STAGES, *(f"train@{learner}" for learner in settings["stack.learners"])]
    used: dict[str, Any] = {}
    for stage in stages:
        used |= flattened(lock["stages"].get(stage, {}).get("params", {}).get("params.yaml", {}))
    changed = [key for key, value in used.items() if settings.get(key) != value]
    if changed or hashlib.md5(content, usedforsecurity=False).hexdigest() != recorded:
        raise UserError(
            f"The scores of {name} were not made with its {', '.join(changed) or 'settings'}. "
            "Bring it up to date with `dvc repro evaluate`."
        )
    return Revision(name, settings, pd.read_parquet(io.BytesIO(content)))
