"""Small tables and studies for the tests."""

import contextlib
import json
import os
import re
import subprocess
from functools import reduce
from itertools import dropwhile
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rarestack.cohort.build import build_cohort
from rarestack.core.remedies import speaking_of
from rarestack.model.model import Model
from rarestack.recipe.recipe import Recipe
from rarestack.schema.cells import Cells
from rarestack.schema.inference import describe_column
from rarestack.schema.values import read_column
from rarestack.settings.params import default_params, overlaid, read_yaml
from rarestack.settings.presets import preset_overlay
from rarestack.settings.sections import Cohort, Label, Reading, Roles, Settings, parse
from rarestack.sources.table import as_table, read_table
from rarestack.study import template
from rarestack.study.commands import DVC, environment
from rarestack.study.infer import infer_settings
from stages.runner import run_stage

ROOT = Path(__file__).parents[1]
QUICK_FIT = {
    "training": {"folds": 3},
    "learners": {
        "catboost": {"rounds": 30},
        "lightgbm": {"rounds": 40},
        "network": {"rounds": 3},
        "random_forest": {"trees": 20},
        "extra_trees": {"trees": 10},
        "hist_boosting": {"rounds": 20},
        "xgboost": {"rounds": 30},
        "attention": {"rounds": 2},
    },
}
QUICK = QUICK_FIT | {
    "evaluation": {"resamples": 100},
    "headline": {"evidence": "test"},
    "explain": {"rows": 40, "measurement": False},
}


def real_data(name):
    if "RARESTACK_TEST_DATA" not in os.environ:
        pytest.skip("needs the real data: set RARESTACK_TEST_DATA")
    return Path(os.environ["RARESTACK_TEST_DATA"]) / name


def patients(rows=900, seed=0):
    """Made-up rows with numbers, gaps, levels, an id and a 12% outcome."""
    rng = np.random.default_rng(seed)
    age, dose = rng.integers(20, 90, rows), rng.lognormal(1, 0.6, rows).round(2)
    smoker = rng.choice(["never", "former", "current"], rows)
    score = (age - 55) / 15 + 0.8 * np.log(dose) + (smoker == "current") + rng.logistic(size=rows)
    return pd.DataFrame(
        {
            "id": [f"P{seed}{number:05}" for number in range(rows)],
            "age": age,
            "dose": np.where(rng.random(rows) < 0.1, np.nan, dose),
            "smoker": smoker,
            "sex": rng.choice(["f", "m"], rows),
            "noise": rng.normal(size=rows).round(2),
            "sick": (score > np.quantile(score, 0.88)).astype(int),
        }
    )


def settings_with(*overlays, preset="table"):
    params = overlaid(default_params(), preset_overlay(preset))
    for overlay in overlays:
        params = overlaid(params, overlay)
    return parse(Settings, params)


def cells_of(source, **reading):
    is_frame = isinstance(source, pd.DataFrame)
    table = as_table(source) if is_frame else read_table(source, Reading(**reading))
    return Cells(table, Reading(**reading))


def cohort_of(source, label=None, split_by=None, **cohort):
    label = Label(**(label or {"column": "sick"}))
    return build_cohort(cells_of(source), Cohort(**cohort), label, split_by or Roles())


def lay_study(folder, table, *overlays):
    """A study's files without Git or DVC, for `run_stages`."""
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / "input.csv", index=False)
    overlay = QUICK
    own = {"data": {"path": "input.csv"}, "label": {"column": "sick"}, "cohort": {"id": "id"}}
    for more in (own, *overlays):
        overlay = overlaid(overlay, more)
    (folder / "params.yaml").write_text(template.params_text(overlay))
    (folder / "dvc.yaml").write_text(template.pipeline_text())
    (folder / "requirements.txt").touch()
    return folder


def stage_calls(folder):
    """Each stage of a study, with its item if it has one, in an order that can be run."""
    params, calls = read_yaml(folder / "params.yaml"), []
    for name, stage in read_yaml(folder / "dvc.yaml")["stages"].items():
        if "foreach" in stage:
            items = reduce(getitem, stage["foreach"].strip("${}").split("."), params)
            calls += [(name, item) for item in items]
        else:
            calls.append((name,))
    return calls


def run_stages(folder, until="report", start="check"):
    """Every stage in this process, which spares each test the imports."""
    with contextlib.chdir(folder):
        for stage in dropwhile(lambda own: own[0] != start, stage_calls(Path())):
            run_stage(*stage)
            if stage[0] == until:
                break
    return folder


def edit_params(folder, overlay):
    params = read_yaml(folder / "params.yaml", keep_comments=True)
    template.write_into(params, overlay)
    (folder / "params.yaml").write_text(template.dump_yaml(params))


def call(folder, *command, check=True, **variables):
    done = subprocess.run(
        [*map(str, command)],
        cwd=folder,
        env=environment() | variables,
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def repro(folder, *arguments, **variables):
    """The stages that `dvc repro` ran."""
    output = call(folder, *DVC, "repro", *arguments, **variables).stdout
    return set(re.findall(r"Running stage '(.+)'", output))


def metrics_of(folder, name="test"):
    return json.loads((folder / "metrics" / f"{name}.json").read_text())


def dataset_of(frame=None, **cohort):
    return cohort_of(patients() if frame is None else frame, **{"id": "id"} | cohort).dataset


def recipe_with(*overlays, preset="table"):
    return Recipe.of(settings_with(QUICK, *overlays, preset=preset))


def ast_settings():
    """The AST study's cohort and label, for a table of simulated rows."""
    ast = {key: preset_overlay("ast")[key] for key in ("cohort", "label")}
    return overlaid(ast, {"cohort": {"drop": ["cycle", "RIDRETH1"]}})


def column_of(*cells, cohort=None, **reading):
    """How a training column with these cells is described, and its values."""
    table = cells_of(pd.DataFrame({"x": cells}), **reading)
    column = describe_column(table, "x", Cohort(**(cohort or {})))
    return column, read_column(column, table)


def initialised(path, label=None, **sections):
    """The settings that `rarestack init` would write, and what it would say."""
    choices = {"data": {"path": str(path)}, "label": {"column": "sick"} | (label or {})}
    with speaking_of("flags"):
        overlay, said = infer_settings(settings_with(choices, sections))
    return overlaid(overlaid(choices, sections), overlay), "\n".join(said)


def model_of(source, **sections):
    """A quick model of a file, made as a study makes it."""
    settings = settings_with(
        QUICK, {"stack": {"learners": ["splines"]}}, initialised(source, **sections)[0]
    )
    cells = Cells(read_table(source, settings.data.reading), settings.data.reading)
    built = build_cohort(cells, settings.cohort, settings.label, settings.split.roles)
    stack = Recipe.of(settings).fit(built.dataset).stack
    about = {"versions": {}, "settings": {}}
    return Model(built.schema, built.rules, stack, 0.2, "Test", {}, False, about)


def saved(frame, path, **options):
    if path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        frame.to_csv(path, index=False, **options)
    return path
