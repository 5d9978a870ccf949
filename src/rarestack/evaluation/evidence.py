"""Held-out scores, with how they were held out and what ties their rows together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rarestack.core.arrays import Array
from rarestack.decision.rules import choose_threshold
from rarestack.evaluation.metrics import Scored
from rarestack.settings.sections import Threshold

STACK = "stack"


@dataclass(frozen=True)
class Evidence:
    # test, cross_validation, sites, or new: another file.
    kind: str
    # For each model, the same rows as each repeat scored them.
    models: dict[str, list[Scored]]
    person: Array | None = None
    group: Array | None = None
    # Above 0 where the rows that one fold holds out are the others' training rows.
    folds: int = 0
    # As `Dataset.design` gives it.
    design: Array | None = None

    @property
    def first(self) -> Scored:
        return next(iter(self.models.values()))[0]

    @property
    def stack(self) -> Scored:
        """In the first repeat."""
        return self.models[STACK][0]

    def take(self, rows: Array) -> Self:
        models = {
            name: [own.take(rows) for own in repeats] for name, repeats in self.models.items()
        }
        ties = (self.person, self.group, self.design)
        person, group, design = (own if own is None else own[rows] for own in ties)
        return replace(self, models=models, person=person, group=group, design=design)

    def only(self, *names: str) -> Self:
        return replace(self, models={n: own for n, own in self.models.items() if n in names})


def by_repeat(scores: pd.DataFrame, rule: Threshold) -> dict[str, list[Scored]]:
    """From `held_out_scores`, in the order of the rows, each at its own fold's threshold."""
    models: dict[str, list[Scored]] = {}
    for (name, _), lines in scores.groupby(["model", "repeat"], sort=False):
        thresholds = {}
        for fold, inner in lines[lines["is_inner"]].groupby("fold"):
            event, risk, weight = _columns(inner, "event", "risk", "weight")
            thresholds[fold] = choose_threshold(event, risk, rule, weight)
        held = lines[~lines["is_inner"]].sort_values("row")
        held = held.assign(threshold=held["fold"].map(thresholds))
        scored = Scored(*_columns(held, "event", "risk", "threshold", "weight", "rank", "fold"))
        models.setdefault(str(name), []).append(scored)
    return models


def ranked_within_folds(scored: Scored) -> Scored:
    """A site's fit knows only the others' event rates, so pooled risks rank sites backward."""
    scores = pd.Series(scored.risk if scored.rank is None else scored.rank).groupby(scored.fold)
    return replace(scored, rank=((scores.rank() - 0.5) / scores.transform("size")).to_numpy())


def _columns(frame: pd.DataFrame, *names: str) -> tuple[Array, ...]:
    return tuple(np.asarray(frame[name]) for name in names)
