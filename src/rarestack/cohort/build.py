"""Building the cohort: who is in it, their predictors, their outcome, and what was left out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarestack.cohort.cleaning import Cleaning, Column, describe_column, within
from rarestack.cohort.indices import index_named
from rarestack.cohort.label import Outcome, label_rows
from rarestack.cohort.predictors import is_copy, why_unusable
from rarestack.cohort.values import Cells
from rarestack.core.errors import UserError, listed
from rarestack.core.settings import Bounds, Cohort, Label
from rarestack.core.stored import Array, Stored

_REPAIRS = {
    "text": "numbers written as text were read as numbers",
    "gap": "gap markers were read as missing",
    "infinite": "infinite values were read as missing",
    "code": "missing codes were read as missing",
    "range": "values outside the valid range were read as missing",
    "bound": "values such as <0.1 or >200 were read as their bound",
}


class Labelling(Stored):
    """Who counts and what their outcome is. It travels in the model, to label other files."""

    eligible: list[tuple[Column, Bounds]]
    outcome: Column
    by: Column | None
    label: Label

    @classmethod
    def of(cls, cells: Cells, cohort: Cohort, label: Label) -> Self:
        def described(name: str, setting: str) -> Column:
            return describe_column(cells, cells.spelling(name, setting), cohort)

        kind = "number" if label.is_measured else "code"
        outcome = described(label.column, "label.column").model_copy(update={"kind": kind})
        if not label.is_measured and cells.kind(outcome.name) == "text":
            # Beside one other value, "None" is a level; beside two it marks a gap.
            if cells.codes(outcome.name, outcome.missing_codes).str.casefold().nunique() < 2:
                outcome = outcome.model_copy(update={"kind": "text"})
        return cls(
            eligible=[(described(n, "cohort.eligible"), b) for n, b in cohort.eligible.items()],
            outcome=outcome,
            by=as_levels(described(label.by, "label.by")) if label.by else None,
            label=label,
        )

    def apply(
        self, cells: Cells, is_training: bool = True
    ) -> tuple[Outcome, list[tuple[str, int]]]:
        """The outcome of the included rows, indexed by their place; and each exclusion."""
        values = self.outcome.read(cells)
        tests = [
            (
                f"{column.name} is not {_spell(bounds)}",
                within(column.read(cells), bounds, column.name),
            )
            for column, bounds in self.eligible
        ]
        included, exclusions = pd.Series(True, values.index), []
        for reason, passes in [*tests, (f"{self.outcome.name} is missing", values.notna())]:
            exclusions.append((reason, int((included & ~passes).sum())))
            included &= passes
            if not included.any():
                raise UserError(
                    f"No row of {cells.table.name} is left once those go where {reason}."
                )
        by = self.by.read(cells)[included] if self.by else None
        return label_rows(values[included], by, self.label, is_training), exclusions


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
    # What splitting needs besides the outcome: `key`, and any of `id`, `by`, `group`, `time`, `column`.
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
    notes = [*outcome.notes, *repair_notes(cells)]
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
        subgroups=[as_levels(columns[cells.spelling(name)]) for name in cohort.subgroups],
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


def choose_predictors(
    cells: Cells,
    cohort: Cohort,
    columns: dict[str, Column],
    reserved: set[str],
    label_column: str | None,
    outcome: pd.DataFrame,
) -> tuple[Cleaning, pd.DataFrame, dict[str, str]]:
    """The cleaning, the predictors of `outcome`'s rows, and why other columns went unused."""

    def spelt(names: list[str]) -> list[str]:
        return [name if name in cohort.indices else cells.spelling(name) for name in names]

    wanted = (
        spelt(cohort.predictors) if cohort.predictors is not None else [*columns, *cohort.indices]
    )
    barred = {*reserved, *spelt(cohort.drop), label_column}
    candidates = [name for name in dict.fromkeys(wanted) if name not in barred]
    sources = {
        name: index_named(name).inputs if name in cohort.indices else (name,) for name in candidates
    }
    needed = {
        source: columns[cells.spelling(source, "cohort.indices")].model_copy(
            update={"name": source}
        )
        for inputs in sources.values()
        for source in inputs
    }
    indices = [name for name in candidates if name in cohort.indices]
    trial = Cleaning(columns=[*needed.values()], indices=indices, predictors=candidates, id=None)
    values = trial.apply(cells)
    if len(outcome) < len(values):
        values = values.loc[outcome.index].reset_index(drop=True)
    intended, unused = spelt(cohort.intended), {}
    for name in candidates:
        is_date = name in needed and needed[name].kind == "date"
        if label_column and label_column in map(cells.spelling, sources[name]):
            unused[name] = "derived from the outcome"
        elif reason := why_unusable(values[name], is_date or name in intended):
            unused[name] = reason
        elif label_column and is_copy(values[name], outcome):
            unused[name] = "a copy of the outcome"
    kept = [name for name in candidates if name not in unused]
    if not kept:
        why = "; ".join(f"{name!r} is {reason}" for name, reason in list(unused.items())[:10])
        raise UserError(f"{cells.table.name} has no column that can be a predictor. {why}")
    cleaning = Cleaning(
        columns=[needed[source] for source in dict.fromkeys(s for n in kept for s in sources[n])],
        indices=[name for name in indices if name in kept],
        predictors=kept,
        id=None,
    )
    return cleaning, values[kept], unused


def as_levels(column: Column) -> Column:
    return column if column.is_categorical else column.model_copy(update={"kind": "code"})


def repair_notes(cells: Cells) -> list[str]:
    return [
        f"{name}: {count:,} {_REPAIRS[repair]}."
        for (name, repair), count in cells.repairs.items()
        if count
    ]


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
    for name in cohort.subgroups:
        cells.spelling(name, "cohort.subgroups")


def _time(cells: Cells, column: Column) -> pd.Series:
    kind = "number" if cells.kind(column.name, column.missing_codes) == "number" else "date"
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


def _spell(bounds: Bounds) -> str:
    words = {"min": "at least", "max": "at most", "above": "above", "below": "below"}
    given = bounds.model_dump(exclude_none=True)
    parts = [f"{words[key]} {value:g}" for key, value in given.items() if key in words]
    return " and ".join([*parts, *([f"one of {listed(bounds.one_of)}"] if bounds.one_of else [])])
