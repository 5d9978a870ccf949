"""The fitted stack, and the whole recipe that fits one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.core.logistic import sigmoid
from rarestack.core.stored import Array, Stored
from rarestack.encoding.columns import Columns
from rarestack.encoding.training_set import training_set
from rarestack.learners.out_of_fold import train_members
from rarestack.scorers.member import Member, in_blocks
from rarestack.settings.sections import Recipe
from rarestack.stacking.head import Head, fit_head


class Stack(Stored):
    columns: Columns
    members: list[Member]
    head: Head

    def log_odds(self, X: Array) -> Array:
        return in_blocks(lambda block: self.head.log_odds(self.member_log_odds(block)), X)

    def probability(self, predictors: pd.DataFrame) -> Array:
        return sigmoid(self.log_odds(self.columns.matrix(predictors)))

    def member_log_odds(self, X: Array) -> Array:
        """A column for each member; zeros for one that the head gives no weight."""
        scores = [
            member.log_odds(X) if self.head.needs(place) else np.zeros(len(X))
            for place, member in enumerate(self.members)
        ]
        return np.column_stack(scores)


@dataclass(frozen=True)
class FittedStack:
    """A stack, with the out-of-fold risks from which a threshold can be chosen."""

    stack: Stack
    risk: Array
    event: Array
    weight: Array


def fit_stack(predictors: pd.DataFrame, outcomes: pd.DataFrame, recipe: Recipe) -> FittedStack:
    """In one call, what the `train` and `stack` stages do."""
    data = training_set(predictors, outcomes, recipe.training, recipe.seed)
    blocks = {name: recipe.learners.get(name, {}) for name in recipe.stack.learners}
    trained = train_members(blocks, data, recipe.training, recipe.preprocess, recipe.seed)
    head, log_odds = fit_head(
        np.column_stack([one.out_of_fold for one in trained]),
        data.layout,
        recipe.stack,
        recipe.meta_learners,
        recipe.calibration,
        recipe.seed,
    )
    stack = Stack(columns=data.columns, members=[one.member for one in trained], head=head)
    scored = data.layout["fold"].to_numpy() >= 0
    return FittedStack(stack, sigmoid(log_odds), data.rows.event[scored], data.rows.weight[scored])
