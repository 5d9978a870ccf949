"""scikit-learn's HistGradientBoosting."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from threadpoolctl import threadpool_limits

from rarestack.encoding.trees import TreeInputs
from rarestack.learners.contract import Rows
from rarestack.scorers.lightgbm import Nodes, TextTrees, as_text
from rarestack.settings.sections import Section


class HistBoosting(TextTrees):
    class Options(Section):
        rounds: PositiveInt
        rate: PositiveFloat
        leaves: Annotated[int, Field(ge=2)]
        l2: NonNegativeFloat

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        from sklearn.ensemble import HistGradientBoostingClassifier

        encoder, inputs = TreeInputs.fit_encode(rows, seed)
        inputs[:, np.isnan(inputs).all(axis=0)] = 0  # it cannot bin a column without values
        index, label, weight = rows.as_two_classes()
        with threadpool_limits(1, "openmp"):
            model = HistGradientBoostingClassifier(
                learning_rate=options.rate,
                max_iter=options.rounds,
                max_leaf_nodes=options.leaves,
                l2_regularization=options.l2,
                early_stopping=False,
                random_state=seed,
            ).fit(inputs[index], label, weight)
        # No public attribute exposes the trees; a test holds the copy to the original's scores.
        trees = [_nodes(stage[0].nodes) for stage in model._predictors]
        trees[0].value[:] += model._baseline_prediction.item()
        return cls(encoder=encoder, trees=as_text(trees, inputs.shape[1]))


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
