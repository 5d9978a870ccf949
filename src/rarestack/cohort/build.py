"""Building the cohort: who is in it, their predictors, their outcome, and what was left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.cohort.predictors import choose_predictors
from rarestack.cohort.rules import Labelling
from rarestack.core.errors import UserError, listed
from rarestack.core.stored import Array, Stored
from rarestack.schema.cells import Cells, Kind
from rarestack.schema.schema import Cleaning, Column, as_levels, describe_column
from rarestack.settings.sections import Cohort, Label


class Rules(Stored):
    """How a study reads a table. A model carries these, to treat other tables alike."""

    cleaning: Cleaning
    labelling: Labelling
    group: str | None
    subgroups: list[Column]


class Record(Stored):
    """What happened on the way from the file to the cohort."""

    rows_read: int
    exclusions: list[tuple[str, int]]
    unused: dict[str, str]
    notes: list[str]


@dataclass(frozen=True)
class Built:
    predictors: pd.DataFrame
    outcomes: pd.DataFrame
    # What splitting needs: `key`, and any of `id`, `by`, `group`, `time` and `column`.
    roles: pd.DataFrame
    subgroups: pd.DataFrame
    rules: Rules
    record: Record


def build_cohort(
    cells: Cells, cohort: Cohort, label: Label, split_by: dict[str, str | None]
) -> Built:
    """`split_by` names the `group`, `time` and `column` of the split settings."""
    _check_names(cells, cohort)
    labelling = Labelling.of(cells, cohort, label)
    outcome, exclusions = labelling.apply(cells)
    rows = outcome.table.index
    given = {"id": cohort.id, **split_by}
    named = {role: cells.spelling(name, role) for role, name in given.items() if name}
    cells.repairs.clear()  # reading for the label has counted some columns already
    columns = {name: describe_column(cells, name, cohort) for name in cells.table.frame.columns}
    cleaning, predictors, unused = choose_predictors(
        cells, cohort, columns, {*named.values()}, labelling.outcome.name, outcome.table
    )
    notes = [*outcome.notes, *cells.notes()]
    if repeated := cells.table.repeated_columns:
        notes.append(f"The header repeats {listed(repeated)}; the first of each was kept.")
    roles = {
        role: _time(cells, columns[name])
        if role == "time"
        else as_levels(columns[name]).read(cells)
        for role, name in named.items()
    }
    if labelling.by:
        roles["by"] = labelling.by.read(cells)
    roles["key"] = pd.Series(_keys(cells, roles.get("id"), labelling.outcome.name))
    rules = Rules(
        cleaning=cleaning.model_copy(update={"id": named.get("id")}),
        labelling=labelling.model_copy(update={"label": outcome.label}),
        group=named.get("group"),
        subgroups=[
            as_levels(columns[cells.spelling(name, "cohort.subgroups")])
            for name in cohort.subgroups
        ],
    )
    subgroups = {column.name: column.read(cells) for column in rules.subgroups}
    return Built(
        predictors,
        outcome.table.reset_index(drop=True),
        pd.DataFrame(roles).loc[rows].reset_index(drop=True),
        pd.DataFrame(subgroups, index=cells.table.frame.index).loc[rows].reset_index(drop=True),
        rules,
        Record(rows_read=len(cells.table.frame), exclusions=exclusions, unused=unused, notes=notes),
    )


def _check_names(cells: Cells, cohort: Cohort) -> None:
    settings = (
        "predictors",
        "drop",
        "categorical",
        "ranges",
        "missing_codes",
        "levels",
        "intended",
    )
    for setting in settings:
        for name in getattr(cohort, setting) or []:
            if name not in cohort.indices:
                cells.spelling(name, f"cohort.{setting}")


def _time(cells: Cells, column: Column) -> pd.Series:
    kind: Kind = "number" if cells.kind(column.name, column.missing_codes) == "number" else "date"
    return cells.read(column.name, kind, column.missing_codes)


def _keys(cells: Cells, ids: pd.Series | None, outcome: str) -> Array:
    """A number for each row that depends on neither its place, its outcome, nor the settings."""
    keys = np.zeros(len(cells.table.frame), np.uint64)
    if ids is not None:
        keys += pd.util.hash_pandas_object(ids, index=False).to_numpy()
        if ids.is_unique:
            return keys
    for name in cells.table.frame.columns.drop(outcome):
        try:
            values = cells.read(name, cells.kind(name))
        except UserError:  # a column that nothing uses need not be readable
            values = cells.read(name, "text")
        if values.notna().any():
            exact = values.astype(np.float32) if values.dtype.kind == "f" else values
            hashed = pd.util.hash_pandas_object(exact, index=False).to_numpy()
            keys = pd.util.hash_array(keys) + np.where(values.isna(), np.uint64(0), hashed)
    return keys
