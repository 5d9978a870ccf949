"""A cohort from the estimator's arguments, by the path that a study's table takes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rarestack.cohort.build import BuiltCohort, build_cohort
from rarestack.cohort.dataset import Dataset
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.schema.cells import Cells, level_key
from rarestack.schema.numbers import is_gap
from rarestack.settings.params import default_params
from rarestack.settings.sections import Label, Reading, Settings
from rarestack.sources.table import as_table


def cohort_from_frame(
    frame: pd.DataFrame,
    event: pd.Series,
    classes: list[str],
    margin: Array | None,
    groups: ArrayLike | None,
    weight: Array | None,
    settings: Settings,
) -> BuiltCohort:
    """`event` is 0 or 1; `classes` is how the user's own files spell those."""
    outcome, split = settings.label.column, settings.split
    if outcome == default_params()["label"]["column"]:
        outcome = _free_name(event.name if isinstance(event.name, str) else outcome, frame)
    added = {outcome: event.to_numpy()}
    if groups is not None:
        if split.group:
            raise UserError("Pass `groups` or set split.group, not both.")
        split = split.model_copy(update={"group": _free_name("groups", frame)})
        added[str(split.group)] = np.asarray(groups)
    cohort = settings.cohort
    if weight is not None:
        if cohort.weight:
            raise UserError("Pass `sample_weight` or set cohort.weight, not both.")
        cohort = cohort.model_copy(update={"weight": _free_name("sample_weight", frame)})
        added[str(cohort.weight)] = weight
    cells = Cells(as_table(frame.assign(**added), "X"), settings.data.reading)
    built = build_cohort(
        cells, cohort, Label(column=outcome, positive="1"), split.roles, will_split=False
    )
    outcomes = built.dataset.outcomes
    if margin is not None:
        outcomes = outcomes.assign(margin=margin[built.rows])
    label, kept = (
        Label(column=outcome, positive=classes[1]),
        [own for own in classes if is_gap(own)],
    )
    column = replace(built.rules.outcome, na_levels=kept)
    rules = replace(built.rules, outcome=column, label=label, negatives=[level_key(classes[0])])
    return replace(built, dataset=Dataset(built.dataset.predictors, outcomes), rules=rules)


def _free_name(name: str, frame: pd.DataFrame) -> str:
    taken = Cells(as_table(frame.head(0)), Reading())
    while taken.has(name):
        name += "2"
    return name
