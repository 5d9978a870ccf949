"""Which rows of a table count, their outcome, and what ties them together."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from rarestack.cohort.label import Outcome, label_rows
from rarestack.core.errors import UserError, listed
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column, describe_column, within
from rarestack.settings.sections import Bounds, Cohort, Label


@dataclass(frozen=True)
class Criterion:
    column: Column
    bounds: Bounds

    def is_met(self, cells: Cells) -> pd.Series:
        return within(self.column.read(cells), self.bounds, self.column.name)

    @property
    def exclusion(self) -> str:
        words = {"min": "at least", "max": "at most", "above": "above", "below": "below"}
        given = self.bounds.model_dump(exclude_none=True)
        parts = [f"{words[key]} {value:g}" for key, value in given.items() if key in words]
        parts += [f"one of {listed(self.bounds.one_of)}"] if self.bounds.one_of else []
        return f"{self.column.name} is missing or not {' and '.join(parts)}"


@dataclass(frozen=True)
class CohortRules:
    """They travel in the model, so that `validate` treats another file as the study's own."""

    eligible: list[Criterion]
    outcome: Column
    # The column whose level picks the limit.
    by: Column | None
    label: Label
    id: str | None
    group: str | None
    subgroups: list[Column]

    @classmethod
    def of(cls, cells: Cells, cohort: Cohort, label: Label, group: str | None) -> Self:
        def described(name: str, setting: str) -> Column:
            return describe_column(cells, cells.spelling(name, setting), cohort)

        outcome = described(label.column, "label.column")
        outcome = replace(outcome, kind="number" if label.is_measured else "code")
        # Beside one other value, "None" is a level; beside two it marks a gap.
        is_text = not label.is_measured and cells.kind(outcome.name) == "text"
        if is_text and outcome.read(cells).str.casefold().nunique() < 2:
            outcome = replace(outcome, kind="text")
        return cls(
            [Criterion(described(n, "cohort.eligible"), b) for n, b in cohort.eligible.items()],
            outcome,
            described(label.by, "label.by").as_levels() if label.by else None,
            label.model_copy(update={"column": outcome.name}),
            cohort.id and cells.spelling(cohort.id, "cohort.id"),
            group and cells.spelling(group, "split.group"),
            [described(name, "cohort.subgroups").as_levels() for name in cohort.subgroups],
        )

    def apply(
        self, cells: Cells, is_training: bool = True
    ) -> tuple[Outcome, list[tuple[str, int]]]:
        """The outcome of the included rows, indexed by their place; and each exclusion."""
        values = self.outcome.read(cells)
        tests = {criterion.exclusion: criterion.is_met(cells) for criterion in self.eligible}
        tests[f"{self.outcome.name} is missing"] = values.notna()
        included, exclusions = pd.Series(True, values.index), []
        for reason, passes in tests.items():
            exclusions.append((reason, int((included & ~passes).sum())))
            included &= passes
            if not included.any():
                raise UserError(
                    f"No row of {cells.table.name} is left once those go where {reason}."
                )
        by = self.by.read(cells)[included] if self.by else None
        return label_rows(values[included], by, self.label, is_training), exclusions
