"""Forests: trees that average to a probability."""

from typing import Any, ClassVar

from pydantic import PositiveInt

from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit, Learner
from rarestack.learners.tree_text import Nodes, as_text
from rarestack.scorers.lightgbm import LightGBMTrees

# Many rows get no vote at all; this keeps their log-odds in a useful range.
VOTE_FLOOR = 1e-3


class RandomForest(Learner):
    trees: PositiveInt
    leaf_rows: PositiveInt

    # A regressor takes graded targets, and on 0/1 targets its splits are the Gini splits.
    regressor: ClassVar[str] = "RandomForestRegressor"

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        from sklearn import ensemble

        forest = getattr(ensemble, self.regressor)(
            self.trees, min_samples_leaf=self.leaf_rows, max_features="sqrt", random_state=seed
        ).fit(rows.X, rows.target, rows.weight)
        trees = [_nodes(tree.tree_, 1 / self.trees) for tree in forest.estimators_]
        return Fit(LightGBMTrees(as_text(trees, rows.X.shape[1]), VOTE_FLOOR))


class ExtraTrees(RandomForest):
    regressor = "ExtraTreesRegressor"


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
