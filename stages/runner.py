"""Calls a stage's `run` with the params that dvc.yaml declares for it, and no others."""

import gc
import os
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from rarestack.core.errors import exit_on_refusal
from rarestack.core.progress import show_progress
from rarestack.settings.params import read_yaml
from rarestack.settings.sections import Settings, parse


def main() -> None:
    # Before NumPy loads: work is spread over tasks, so results never depend on the core count.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    gc.set_threshold(100_000)  # a stage is short, and much of it is imports, which free nothing
    show_progress.set(True)
    with exit_on_refusal():
        run_stage(*sys.argv[1:])
    gc.freeze()  # likewise spares the collection at exit


def run_stage(name: str, *item: str) -> None:
    from rarestack.core.parallel import compute_on

    settings = parse(Settings, read_yaml(Path("params.yaml")))
    stage = read_yaml(Path("dvc.yaml"))["stages"][name]
    keys = stage.get("do", stage).get("params", [])
    arguments = dict(_argument(settings, key, *item) for key in keys)
    with compute_on(settings.compute.scheduler):
        import_module(f"stages.{name}").run(*item, **arguments)


def _argument(settings: Settings, key: str, item: str = "") -> tuple[str, Any]:
    """`stack.learners` arrives as `learners`, and `learners.${item}` as `block`."""
    *sections, last = key.split(".")
    section = reduce(getattr, sections, settings)
    if last == "${item}":
        return "block", dict(section)[item]
    return last, getattr(section, last)
