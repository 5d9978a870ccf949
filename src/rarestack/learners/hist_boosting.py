"""scikit-learn's HistGradientBoosting."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from threadpoolctl import threadpool_limits

from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit, Learner
from rarestack.learners.tree_text import Nodes, as_text
from rarestack.scorers.lightgbm import LightGBMTrees


class HistBoosting(Learner):
    rounds: PositiveInt
    rate: PositiveFloat
    leaves: Annotated[int, Field(ge=2)]
    l2: NonNegativeFloat

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        from sklearn.ensemble import HistGradientBoostingClassifier

        inputs, label, weight = rows.as_two_classes()
        inputs[:, np.isnan(inputs).all(axis=0)] = 0  # it cannot bin a column without values
        with threadpool_limits(1, "openmp"):
            model = HistGradientBoostingClassifier(
                learning_rate=self.rate,
                max_iter=self.rounds,
                max_leaf_nodes=self.leaves,
                l2_regularization=self.l2,
                early_stopping=False,
                random_state=seed,
            ).fit(inputs, label, weight)
        # Nothing public exposes the trees, so pyproject.toml allows only the versions of
        # scikit-learn on which the test of this copy has passed.
        trees = [_nodes(stage[0].nodes) for stage in model._predictors]
        trees[0].value[:] += model._baseline_prediction.item()
        return Fit(LightGBMTrees(as_text(trees, inputs.shape[1])))


def _nodes(nodes: Any) -> Nodes:
    return Nodes(
        is_leaf=nodes["is_leaf"].astype(bool),
        column=nodes["feature_idx"],
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"],
        left=nodes["left"],
        right=nodes["right"],
        value=nodes["value"].copy(),
        count=nodes["count"],
    )
