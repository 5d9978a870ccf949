"""Which rows of a table count, their outcome, and what ties them together."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from rarestack.cohort.dataset import SCORE, SUBGROUP
from rarestack.cohort.label import Outcome, check_limit_keys, label_rows
from rarestack.cohort.subgroups import Subgroup
from rarestack.cohort.survey import SurveyDesign
from rarestack.core.arrays import Array
from rarestack.core.errors import UserError, listed
from rarestack.core.remedies import option
from rarestack.schema.cells import Cells, level_key
from rarestack.schema.column import Column, within
from rarestack.schema.inference import describe_column, describe_levels
from rarestack.schema.numbers import is_gap
from rarestack.schema.values import read_column
from rarestack.settings.sections import Bounds, Cohort, Label

_FAILING = {"min": "under", "max": "over", "above": "at most", "below": "at least"}


@dataclass(frozen=True)
class Criterion:
    column: Column
    bounds: Bounds

    def is_met(self, cells: Cells) -> pd.Series:
        return within(read_column(self.column, cells), self.bounds, self.column)

    @property
    def exclusion(self) -> str:
        given = self.bounds.model_dump(exclude_none=True)
        faults = [f"{_FAILING[key]} {value:g}" for key, value in given.items() if key in _FAILING]
        faults += [f"not one of {listed(given['one_of'])}"] if "one_of" in given else []
        faults = ["missing", *faults] if faults else []
        faults += [f"one of {listed(given['none_of'])}"] if "none_of" in given else []
        return f"{self.column.name} is {' or '.join(faults) or 'missing'}"


@dataclass(frozen=True)
class CohortRules:
    """They travel in the model, so that `validate` treats another file as the study's own."""

    eligible: list[Criterion]
    outcome: Column
    # The column whose level picks the limit.
    by: Column | None
    label: Label
    # The outcome's values that are no event, once the study's own file has shown them.
    negatives: list[str] | None
    id: str | None
    person: str | None
    group: str | None
    subgroups: list[Subgroup]
    weight: Column | None
    design: SurveyDesign | None
    existing_scores: list[Column]

    @classmethod
    def of(cls, cells: Cells, cohort: Cohort, label: Label, group: str | None) -> Self:
        def described(name: str, setting: str) -> Column:
            return describe_column(cells, name, cohort, setting)

        def numbers(name: str, setting: str) -> Column:
            return describe_column(
                cells, name, cohort.model_copy(update={"numeric": [name]}), setting
            )

        def spelt(name: str | None, setting: str) -> str | None:
            return name and cells.spelling(name, option(setting))

        outcome, label = _describe_outcome(cells, cohort, label)
        by = describe_levels(cells, label.by, cohort, "label.by") if label.by else None
        if by:
            by_name = {
                key: {by.level_named(level): limit for level, limit in limits.items()}
                for key, limits in label.limits.items()
            }
            label = label.model_copy(update=by_name)
            check_limit_keys(read_column(by, cells), label)
        return cls(
            [Criterion(described(n, "cohort.eligible"), b) for n, b in cohort.eligible.items()],
            outcome,
            by,
            label,
            negatives=None,
            id=spelt(cohort.id, "cohort.id"),
            person=spelt(cohort.person, "cohort.person"),
            group=spelt(group, "split.group"),
            subgroups=[Subgroup.of(cells, name, cohort) for name in cohort.subgroups],
            weight=numbers(cohort.weight, "cohort.weight") if cohort.weight else None,
            design=_design(cells, cohort),
            existing_scores=[
                numbers(name, "cohort.existing_scores") for name in cohort.existing_scores
            ],
        )

    def weights(self, cells: Cells) -> pd.Series | None:
        """None if the study has none, or this file lacks them."""
        if not (self.weight and cells.has(self.weight.name)):
            return None
        weight = read_column(self.weight, cells)
        if (weight < 0).any():
            raise UserError(
                f"{cells.where(self.weight.name)} holds a negative weight, {weight.min():g}."
            )
        return weight

    def extras(self, cells: Cells, rows: pd.Index, person: Array | None) -> pd.DataFrame:
        """The weights, design, existing scores and subgroups of `rows`, if the file has them."""
        table = pd.DataFrame(index=rows)
        if (weight := self.weights(cells)) is not None:
            table["weight"] = weight
        for column in filter(lambda own: cells.has(own.name), self.existing_scores):
            table[SCORE + column.name] = read_column(column, cells)
        for subgroup in filter(lambda own: cells.has(own.column.name), self.subgroups):
            table[SUBGROUP + subgroup.column.name] = subgroup.levels(cells, rows, person)
        if self.design and all(map(cells.has, self.design.columns)):
            table = table.join(self.design.of_rows(cells, rows))
        return table.reset_index(drop=True)

    def apply(
        self, cells: Cells, required: dict[str, pd.Series]
    ) -> tuple[Outcome, list[tuple[str, int]]]:
        """The outcome of the included rows, indexed by their place; and each exclusion.

        A row is excluded if it lacks its outcome, or its value in any of `required`.
        """
        values = read_column(self.outcome, cells)
        tests = {criterion.exclusion: criterion.is_met(cells) for criterion in self.eligible}
        for name, own in {self.outcome.name: values, **required}.items():
            tests[f"{name} is missing"] = own.notna()
        if (weight := self.weights(cells)) is not None:
            tests[f"the weight ({weight.name}) is missing or 0"] = weight > 0
        included, exclusions = pd.Series(True, values.index), []
        for reason, passes in tests.items():
            exclusions.append((reason, int((included & ~passes).sum())))
            included &= passes
            if not included.any():
                raise UserError(
                    f"No row of {cells.table.name} is left once those go where {reason}."
                )
        by = read_column(self.by, cells)[included] if self.by else None
        return label_rows(values[included], by, self.label, self.negatives), exclusions


def _design(cells: Cells, cohort: Cohort) -> SurveyDesign | None:
    """As the settings have it, or else as the source does for their weight."""
    if cohort.psu:
        strata = cohort.strata and cells.spelling(cohort.strata, option("cohort.strata"))
        return SurveyDesign(strata, cells.spelling(cohort.psu, option("cohort.psu")))
    known = cohort.weight and cells.table.designs.get(cells.spelling(cohort.weight))
    return SurveyDesign(*known) if known else None


def _describe_outcome(cells: Cells, cohort: Cohort, label: Label) -> tuple[Column, Label]:
    name = cells.spelling(label.column, option("label.column"))
    label = label.model_copy(update={"column": name})
    if label.is_measured:
        return describe_column(cells, name, cohort.model_copy(update={"numeric": [name]})), label
    column = replace(
        describe_levels(cells, name, cohort), kind="code", na_levels=[], needs_text=False
    )
    counts = cells.text(name).value_counts()
    others = {level_key(text) for text in counts.index if not is_gap(text)}
    # None marks a gap, unless it is named as the event, is the usual outcome, or one of only two.
    for text in counts.index[counts.index.str.casefold() == "none"]:
        if len(others) < 2 or text == counts.idxmax() or text in label.positives:
            column = replace(column, na_levels=[*column.na_levels, text])
    positives = [column.level_named(value) for value in label.positives]
    if not positives and column.level_names and others == {"0", "1"}:
        codes = replace(column, level_names={})
        positives = [
            column.level_named(
                *label_rows(read_column(codes, cells).dropna(), None, label).label.positives
            )
        ]
    return column, label.model_copy(update={"positive": positives or None})
