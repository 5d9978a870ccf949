"""Clean predictors, with all that is known of each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array

SCORE, SUBGROUP = "score:", "subgroup:"
DESIGN = ["stratum", "psu", "psus"]


@dataclass(frozen=True)
class Dataset:
    """Taking rows takes their outcome, weight, group and time too, so no step can forget them."""

    # Floats and text.
    predictors: pd.DataFrame
    # `event`, and any of `measurement`, `margin`, `weight`, `person`, `group`, `site`, `time`
    # and `id`; a survey's DESIGN; existing scores and subgroups, each under its prefix.
    outcomes: pd.DataFrame

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        predictors = pd.concat([part.predictors for part in parts], ignore_index=True)
        return cls(predictors, pd.concat([part.outcomes for part in parts], ignore_index=True))

    def __len__(self) -> int:
        return len(self.outcomes)

    def take(self, rows: Array) -> Self:
        predictors = self.predictors.iloc[rows].reset_index(drop=True)
        return type(self)(predictors, self.outcomes.iloc[rows].reset_index(drop=True))

    @property
    def event(self) -> Array:
        return self.outcomes["event"].to_numpy(int)

    @property
    def weight(self) -> Array:
        return (
            self.outcomes["weight"].to_numpy() if "weight" in self.outcomes else np.ones(len(self))
        )

    @property
    def fit_weight(self) -> Array:
        """Scaled so that an event weighs about 1, as penalties assume."""
        return self.weight / self.weight[self.event == 1].mean()

    @property
    def existing_scores(self) -> pd.DataFrame:
        return self._under(SCORE)

    @property
    def subgroups(self) -> pd.DataFrame:
        return self._under(SUBGROUP)

    @property
    def site(self) -> Array | None:
        """The name of each row's `split.group`, or of several that share a person."""
        return self._optional("site")

    @property
    def measurement(self) -> Array | None:
        return self._optional("measurement")

    @property
    def margin(self) -> Array | None:
        """How far the measurement lies past its limit: positive for an event."""
        return self._optional("margin")

    @property
    def person(self) -> Array | None:
        """A number shared by the rows of one person. None if each row is someone else."""
        return self._optional("person")

    @property
    def group(self) -> Array | None:
        """A number shared by the rows that must stay together: a site's, or else a person's."""
        return self._optional("group")

    @property
    def design(self) -> Array | None:
        """For each row of a survey: its stratum, its unit there, and that stratum's units."""
        return self.outcomes[DESIGN].to_numpy(int) if "psu" in self.outcomes else None

    @property
    def time(self) -> Array | None:
        return self._optional("time")

    def _optional(self, name: str) -> Array | None:
        return self.outcomes[name].to_numpy() if name in self.outcomes else None

    def _under(self, prefix: str) -> pd.DataFrame:
        chosen = self.outcomes.loc[:, self.outcomes.columns.str.startswith(prefix)]
        return chosen.rename(columns=lambda name: name.removeprefix(prefix))
