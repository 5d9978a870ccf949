"""Git and DVC, through their command lines."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from rarestack.core.errors import UserError

DVC = (sys.executable, "-m", "dvc")


def environment() -> dict[str, str]:
    """Puts this interpreter's commands first, so that stages run in this environment."""
    path = [
        str(Path(sys.executable).parent),
        sysconfig.get_path("scripts"),
        os.environ.get("PATH", ""),
    ]
    return {**os.environ, "PATH": os.pathsep.join(path), "DVC_NO_ANALYTICS": "1"}


def quietly(folder: Path, *command: str, check: bool = True) -> bool:
    """Run a command, and say whether it succeeded."""
    if not shutil.which(command[0]):
        raise UserError(f"A study needs {command[0]}, which is not installed.")
    done = subprocess.run(
        command, cwd=folder, env=environment(), capture_output=True, text=True, errors="replace"
    )
    if check and done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
    return done.returncode == 0
