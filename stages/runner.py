"""Calls a stage's `run` with the params that dvc.yaml declares for it, and no others."""

import gc
import os
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from rarestack.core.errors import exit_on_refusal
from rarestack.core.progress import show_progress
from rarestack.settings.params import read_yaml
from rarestack.settings.sections import Settings
from rarestack.study.template import local_table, stage_settings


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

    pipeline = read_yaml(Path("dvc.yaml"))
    settings, stage = stage_settings(pipeline), pipeline["stages"][name]
    keys = stage.get("do", stage).get("params", [])
    arguments = dict(_argument(settings, key, *item) for key in keys)
    if name in ("check", "ingest"):
        local = local_table(pipeline)
        arguments["path"] = Path(local["path"] if local else settings.data.path)
    with compute_on(settings.compute.scheduler):
        import_module(f"stages.{name}").run(*item, **arguments)


def _argument(settings: Settings, key: str, item: str = "") -> tuple[str, Any]:
    """`stack.learners` arrives as `learners`, and a block such as `learners.${item}` as `block`."""
    section, _, chosen_by = key.partition(".${")
    if chosen_by:
        name = item if chosen_by == "item}" else attrgetter(chosen_by.removesuffix("}"))(settings)
        return "block", getattr(settings, section)[name]
    return key.rpartition(".")[2], attrgetter(key)(settings)
