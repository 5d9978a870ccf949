"""Building the cohort: who is in it, their predictors, their outcome, and what was left out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.groups import groups_of
from rarestack.cohort.predictors import choose_predictors
from rarestack.cohort.rules import CohortRules
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.schema.cells import Cells, Kind
from rarestack.schema.column import Column, describe_column
from rarestack.schema.schema import Schema
from rarestack.settings.sections import Cohort, Label, Roles


@dataclass(frozen=True)
class Record:
    """What happened on the way from the file to the cohort."""

    rows_read: int
    exclusions: list[tuple[str, int]]
    unused: dict[str, str]
    notes: list[str]


@dataclass(frozen=True)
class BuiltCohort:
    dataset: Dataset
    # Each row's place in the table.
    rows: Array
    # What else splitting needs: each row's `key`, and any of `by` and `column`.
    strata: pd.DataFrame
    subgroups: pd.DataFrame
    schema: Schema
    rules: CohortRules
    record: Record


def build_cohort(cells: Cells, cohort: Cohort, label: Label, split_by: Roles) -> BuiltCohort:
    _check_names(cells, cohort)
    rules = CohortRules.of(cells, cohort, label, split_by.group)
    outcome, exclusions = rules.apply(cells)
    rules, rows = replace(rules, label=outcome.label), outcome.table.index
    columns = {
        role: describe_column(cells, cells.spelling(name, role), cohort)
        for role, name in [("id", cohort.id), *split_by]
        if name
    }
    cells.repairs.clear()  # reading for the label has counted some columns already
    reserved = {column.name for column in columns.values()}
    schema, predictors, unused = choose_predictors(
        cells, cohort, reserved, rules.outcome.name, rows
    )
    notes = [*outcome.notes, *cells.notes()]
    if repeated := cells.table.repeated_columns:
        notes.append(f"The header repeats {listed(repeated)}; the first of each was kept.")

    def included(values: dict[str, pd.Series]) -> pd.DataFrame:
        return pd.DataFrame(values, cells.table.frame.index).loc[rows].reset_index(drop=True)

    values = {
        role: _time(cells, column) if role == "time" else column.as_levels().read(cells)
        for role, column in columns.items()
    }
    if rules.by:
        values["by"] = rules.by.read(cells)
    roles = included(values | {"key": _keys(cells, values.get("id"), rules.outcome.name)})
    return BuiltCohort(
        Dataset(predictors, _with_roles(outcome.table.reset_index(drop=True), roles, split_by)),
        rows.to_numpy(),
        roles.filter(["key", "by", "column"]),
        included({column.name: column.read(cells) for column in rules.subgroups}),
        schema,
        rules,
        Record(len(cells.table.frame), exclusions, unused, notes),
    )


def _with_roles(outcomes: pd.DataFrame, roles: pd.DataFrame, split_by: Roles) -> pd.DataFrame:
    ties = [roles[role] for role in ("id", "group") if role in roles]
    if (group := groups_of(ties, roles["key"].to_numpy())) is not None:
        outcomes = outcomes.assign(group=group)
    if "time" in roles and (undated := int(roles["time"].isna().sum())):
        raise UserError(
            f"{undated:,} rows have no {split_by.time!r}, so they have no place in time. Fill "
            f"them in, or exclude them by listing {split_by.time!r} under cohort.eligible."
        )
    return outcomes.join(roles.filter(["time", "id"]))


def _check_names(cells: Cells, cohort: Cohort) -> None:
    settings = "predictors drop categorical ranges missing_codes levels intended"
    for setting in settings.split():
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
