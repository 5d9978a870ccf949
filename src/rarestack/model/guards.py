"""What is checked of new rows, whichever way they come: blanks, ranges, levels and eligibility."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rarestack.cohort.rules import CohortRules
from rarestack.core.errors import UserError
from rarestack.core.remedies import option
from rarestack.schema.cells import Cells
from rarestack.schema.column import Column
from rarestack.schema.dates import as_date

# Fewer values than this may all be extreme by chance, so they get a notice and no refusal.
LEAST_VALUES = 10
OTHER_UNITS_SHARE = 0.9
BLANK_SURPRISE = 0.01
BLANK_EXCESS = 0.3


@dataclass
class Guards:
    """Counts over all the pieces of one table."""

    columns: list[Column]
    rules: CohortRules
    rows: int = 0
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)

    def add(self, values: dict[str, pd.Series], unseen: dict[str, int]) -> None:
        self.rows += len(next(iter(values.values())))
        self.counts.update({(name, "unseen"): count for name, count in unseen.items()})
        for column in self.columns:
            name, own = column.name, values[column.name]
            if column.is_categorical:
                self.counts[name, "blank"] += int(own.array.isna().sum())
                continue
            numbers = own.to_numpy()
            blank = int(np.count_nonzero(np.isnan(numbers)))
            self.counts[name, "blank"] += blank
            for key, bounds in (("outside", column.usual), ("far", column.plausible)):
                if bounds:
                    is_beyond = (numbers < bounds[0]) | (numbers > bounds[1])
                    self.counts[name, key] += int(np.count_nonzero(is_beyond))
            if blank < len(numbers):
                low, high = self.ranges.get(name, (np.inf, -np.inf))
                self.ranges[name] = min(low, np.nanmin(numbers)), max(high, np.nanmax(numbers))

    def add_eligibility(self, cells: Cells) -> None:
        """A rule on the outcome, or on a column that the file lacks, cannot be judged."""
        for criterion in self.rules.eligible:
            name = criterion.column.name
            if name != self.rules.outcome.name and cells.has(name):
                self.counts[criterion.exclusion, "ineligible"] += int(
                    (~criterion.is_met(cells)).sum()
                )

    def check_units(self) -> None:
        """Later dates are no other units, and nor is a flag that is always on."""
        for column in self.columns:
            if column.kind == "number" and self._is_outside(column):
                low, high = self.ranges[column.name]
                raise UserError(
                    f"{column.name!r} runs from {low:g} to {high:g}, but in training it ran from "
                    f"about {_span(column)}. Convert it to the training units, or score it as it "
                    f"is with {option('allow_out_of_range')}."
                )

    def notices(self) -> list[str]:
        notices = []
        for column in self.columns:
            name, blank = column.name, self.counts[column.name, "blank"]
            if blank and self._is_unusually_blank(blank, column.gap_share or 0):
                notices.append(f"{name}: {blank:,} of {self.rows:,} rows are blank.")
            if far := self.counts[name, "outside" if self._is_outside(column) else "far"]:
                span = _span(column)
                lie = _rows(far, "lies", "lie")
                notices.append(f"{name}: {lie} far outside the training range, {span}.")
        for (name, key), count in (+self.counts).items():
            if key == "unseen":
                hold = _rows(count, "holds", "hold")
                notices.append(f"{name}: {hold} a level not seen in training.")
            elif key == "ineligible":
                were = _rows(count, "was", "were")
                notices.append(f"{were} scored though the study excluded their like: {name}.")
        return notices

    def _is_unusually_blank(self, blank: int, usual_share: float) -> bool:
        is_wholly = blank == self.rows and usual_share**blank < max(BLANK_SURPRISE, 0.5**blank)
        return is_wholly or (
            blank >= LEAST_VALUES and blank / self.rows > usual_share + BLANK_EXCESS
        )

    def _is_outside(self, column: Column) -> bool:
        known = self.rows - self.counts[column.name, "blank"]
        if known < LEAST_VALUES or not column.usual or column.usual[0] == column.usual[1]:
            return False
        low, high = self.ranges[column.name]
        return low < high and self.counts[column.name, "outside"] >= OTHER_UNITS_SHARE * known


def _rows(count: int, singular_verb: str, plural_verb: str) -> str:
    return f"1 row {singular_verb}" if count == 1 else f"{count:,} rows {plural_verb}"


def _span(column: Column) -> str:
    spell = as_date if column.kind == "date" else "{:g}".format
    return " to ".join(spell(end) for end in column.usual or [])
