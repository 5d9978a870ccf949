"""Forests: trees that average to a probability."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PositiveInt

from rarestack.core.logistic import logit
from rarestack.core.stored import Array
from rarestack.encoding.trees import TreeInputs
from rarestack.learners.contract import Attribution, Rows
from rarestack.scorers.lightgbm import Nodes, TextTrees, as_text
from rarestack.settings.sections import Section

# Many rows get no vote at all; this keeps their log-odds in a useful range.
FLOOR = 1e-3


class Forest(TextTrees):
    # A regressor's name in sklearn.ensemble: on 0/1 targets its splits are the Gini splits,
    # and it takes graded targets too.
    regressor: ClassVar[str]

    class Options(Section):
        trees: PositiveInt
        leaf_rows: PositiveInt

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        from sklearn import ensemble

        encoder, inputs = TreeInputs.fit_encode(rows, seed)
        forest = getattr(ensemble, cls.regressor)(
            options.trees,
            min_samples_leaf=options.leaf_rows,
            max_features="sqrt",
            random_state=seed,
        ).fit(inputs, rows.target, rows.weight)
        trees = [_nodes(tree.tree_, 1 / options.trees) for tree in forest.estimators_]
        return cls(encoder=encoder, trees=as_text(trees, inputs.shape[1]))

    def score_inputs(self, inputs: Array) -> Array:
        return _log_odds(super().score_inputs(inputs))

    def attribute_inputs(self, inputs: Array, background: Array) -> Attribution:
        votes = super().attribute_inputs(inputs, background)
        base, gap = float(_log_odds(votes.base)), votes.values.sum(axis=1)
        gap = np.where(np.abs(gap) < 1e-9, 1e-9, gap)
        slope = (_log_odds(votes.base + gap) - base) / gap
        return Attribution(base, votes.values * slope[:, None])


def _log_odds(votes: Any) -> Array:
    return logit(FLOOR + (1 - 2 * FLOOR) * votes)


def _nodes(tree: Any, share: float) -> Nodes:
    return Nodes(
        is_leaf=tree.children_left < 0,
        column=tree.feature,
        threshold=tree.threshold,
        missing_left=tree.missing_go_to_left,
        left=tree.children_left,
        right=tree.children_right,
        value=tree.value[:, 0, 0] * share,
        count=tree.n_node_samples,
    )
