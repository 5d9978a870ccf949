"""Building the cohort: who is in it, their predictors, their outcome, and what was left out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rarestack.cohort.dataset import Dataset
from rarestack.cohort.groups import groups_of, id_values, site_names
from rarestack.cohort.predictors import choose_predictors
from rarestack.cohort.repeats import hidden_repeats
from rarestack.cohort.rules import CohortRules
from rarestack.cohort.split import PARTITIONS
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import option
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.inference import as_spelt, describe_column, describe_levels
from rarestack.schema.kinds import kind_of
from rarestack.schema.schema import Schema
from rarestack.schema.values import read_column
from rarestack.settings.sections import Cohort, Label, Roles


@dataclass(frozen=True)
class Record:
    """What happened on the way from the file to the cohort."""

    rows_read: int
    exclusions: list[tuple[str, int]]
    unused: dict[str, str]
    notes: list[str]
    # Rows that were tied together though no setting said so.
    findings: list[str]
    # What the source says of itself.
    source: str


@dataclass(frozen=True)
class BuiltCohort:
    dataset: Dataset
    # Each row's place in the table.
    rows: Array
    # What else splitting needs: each row's `key`, and any of `by` and `column`.
    strata: pd.DataFrame
    schema: Schema
    rules: CohortRules
    record: Record


def build_cohort(
    cells: Cells, cohort: Cohort, label: Label, split_by: Roles, will_split: bool = True
) -> BuiltCohort:
    """Unless it `will_split`, rows are not searched for repeats, and need keys only if tied."""
    _check_names(cells, cohort)
    rules = CohortRules.of(cells, cohort, label, split_by.group)
    time = _time(cells, cohort, split_by.time) if split_by.time else None
    outcome, exclusions = rules.apply(cells, {} if time is None else {str(time.name): time})
    rows = outcome.table.index
    rules = replace(rules, subgroups=[own.with_cuts(cells, rows) for own in rules.subgroups])
    values = id_values(cells, rules.id, rules.person, rules.group)
    if time is not None:
        values["time"] = time
    if split_by.column:
        values["column"] = read_column(describe_levels(cells, split_by.column, cohort), cells)
    reserved = {str(own.name) for own in values.values()}
    reserved |= {own.name for own in (rules.weight, *rules.existing_scores) if own}
    reserved |= set(rules.design.columns if rules.design else [])
    if rules.by:
        values["by"] = read_column(rules.by, cells)
    needs_keys = will_split or bool(values.keys() & {"id", "person", "group"})
    keys = (
        _keys(cells, values.get("id"), rules.outcome.name) if needs_keys else np.arange(len(cells))
    )
    roles = pd.DataFrame(values | {"key": keys}).loc[rows].reset_index(drop=True)
    keys, ties = (
        roles["key"].to_numpy(),
        [roles[role] for role in ("id", "person") if role in roles],
    )
    person = groups_of(ties, keys)
    schema, predictors, unused = choose_predictors(
        cells, cohort, reserved, rules.outcome.name, rows, person
    )
    outcomes = outcome.table.reset_index(drop=True).join(roles.filter(["time", "id"]))
    dataset = _tied(Dataset(predictors, outcomes), ties, roles)
    repeats = hidden_repeats(dataset, keys) if will_split and not cohort.distinct_rows else {}
    if repeats:
        dataset = _tied(dataset, [*ties, *repeats.values()], roles)
    dataset = Dataset(predictors, dataset.outcomes.join(rules.extras(cells, rows, dataset.person)))
    read = [column.name for column in (*schema.columns, rules.outcome)]
    notes = [*outcome.notes, *cells.table.remarks, *cells.notes(read), *_score_notes(dataset)]
    return BuiltCohort(
        dataset,
        rows.to_numpy(),
        roles.filter(["key", "by", "column"]),
        schema,
        _as_spelt(replace(rules, label=outcome.label, negatives=outcome.negatives), cells),
        Record(len(cells), exclusions, unused, notes, list(repeats), cells.table.description),
    )


def _score_notes(dataset: Dataset) -> list[str]:
    gaps = dataset.existing_scores.isna().sum()
    if empty := list(gaps.index[gaps > len(dataset) / 2]):
        raise UserError(
            f"The existing score {listed(empty)} is missing in most rows, so no "
            "comparison would be fair."
        )
    return [
        f"{name} is missing in {count:,} rows. They take its median, which counts against it."
        for name, count in gaps[gaps > 0].items()
    ]


def _tied(dataset: Dataset, ties: list[pd.Series], roles: pd.DataFrame) -> Dataset:
    keys = roles["key"].to_numpy()
    person = groups_of(ties, keys)
    found: dict[str, Any] = {"person": person, "group": person}
    if "group" in roles and (sites := groups_of([*ties, roles["group"]], keys)) is not None:
        found["site"] = site_names(roles["group"], sites, person)
        # Fewer sites cannot fill three partitions; the headline can still hold each out.
        if len(np.unique(sites[dataset.event == 1])) >= len(PARTITIONS):
            found["group"] = sites
    outcomes = dataset.outcomes.assign(
        **{name: own for name, own in found.items() if own is not None}
    )
    return Dataset(dataset.predictors, outcomes)


def _as_spelt(rules: CohortRules, cells: Cells) -> CohortRules:
    eligible = [replace(own, column=as_spelt(own.column, cells)) for own in rules.eligible]
    scores = [as_spelt(column, cells) for column in rules.existing_scores]
    outcome, weight = as_spelt(rules.outcome, cells), rules.weight and as_spelt(rules.weight, cells)
    subgroups = [replace(own, column=as_spelt(own.column, cells)) for own in rules.subgroups]
    spelt = replace(rules, eligible=eligible, outcome=outcome, weight=weight)
    return replace(spelt, existing_scores=scores, subgroups=subgroups)


def _check_names(cells: Cells, cohort: Cohort) -> None:
    settings = "predictors drop categorical numeric ranges missing_codes levels intended"
    for setting in settings.split():
        for name in getattr(cohort, setting) or []:
            if name not in cohort.indices:
                cells.spelling(name, option(f"cohort.{setting}"))


def _time(cells: Cells, cohort: Cohort, name: str) -> pd.Series:
    name = cells.spelling(name, option("split.time"))
    text = cells.text(name)
    if text.dropna().str.fullmatch(r"\d{4} ?[-–/] ?(\d{4}|[2-9]\d|00|1[3-9])").any():
        return (
            text.str[:4].pipe(pd.to_numeric, errors="coerce").astype(float).rename(name)
        )  # 1999-2000
    as_it_looks = cohort.model_copy(update={"categorical": [], "levels": {}})
    column = describe_column(cells, name, as_it_looks)
    is_number = kind_of(cells, name, column.missing_codes) == "number"
    return read_column(replace(column, kind="number" if is_number else "date"), cells)


def _keys(cells: Cells, ids: pd.Series | None, outcome: str) -> Array:
    """A number for each row that depends on neither its place, its outcome, nor the settings."""
    keys = np.zeros(len(cells), np.uint64)
    if ids is not None:
        keys += pd.util.hash_pandas_object(ids, index=False).to_numpy()
        if ids.is_unique:
            return keys
    cells = Cells(cells.table, cells.reading)  # this reading is no repair, and settles nothing
    for name in cells.table.frame.columns.drop(outcome):
        try:
            values = read_column(Column(name, kind_of(cells, name)), cells)
        except UserError:  # a column that nothing uses need not be readable
            values = cells.text(name)
        if values.notna().any():
            exact = values.astype(np.float32) if values.dtype.kind == "f" else values
            hashed = pd.util.hash_pandas_object(exact, index=False).to_numpy()
            keys = pd.util.hash_array(keys) + np.where(values.isna(), np.uint64(0), hashed)
    return keys
