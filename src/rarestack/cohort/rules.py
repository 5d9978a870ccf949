"""Which rows of a table count, and their outcome."""

from typing import Self

import pandas as pd

from rarestack.cohort.label import Outcome, label_rows
from rarestack.core.errors import UserError, listed
from rarestack.core.stored import Stored
from rarestack.schema.cells import Cells
from rarestack.schema.schema import Column, as_levels, describe_column, within
from rarestack.settings.sections import Bounds, Cohort, Label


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
        # Beside one other value, "None" is a level; beside two it marks a gap.
        is_text = not label.is_measured and cells.kind(outcome.name) == "text"
        if is_text and outcome.read(cells).str.casefold().nunique() < 2:
            outcome = outcome.model_copy(update={"kind": "text"})
        return cls(
            eligible=[(described(n, "cohort.eligible"), b) for n, b in cohort.eligible.items()],
            outcome=outcome,
            by=as_levels(described(label.by, "label.by")) if label.by else None,
            label=label.model_copy(update={"column": outcome.name}),
        )

    def apply(
        self, cells: Cells, is_training: bool = True
    ) -> tuple[Outcome, list[tuple[str, int]]]:
        """The outcome of the included rows, indexed by their place; and each exclusion."""
        values = self.outcome.read(cells)
        tests = [
            (
                f"{column.name} is missing or not {_spell(bounds)}",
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


def _spell(bounds: Bounds) -> str:
    words = {"min": "at least", "max": "at most", "above": "above", "below": "below"}
    given = bounds.model_dump(exclude_none=True)
    parts = [f"{words[key]} {value:g}" for key, value in given.items() if key in words]
    return " and ".join([*parts, *([f"one of {listed(bounds.one_of)}"] if bounds.one_of else [])])
