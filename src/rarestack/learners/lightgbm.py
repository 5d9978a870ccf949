"""Leaf-wise boosted trees."""

from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.lightgbm import LightGBMTrees
from rarestack.settings.sections import Fraction


class LightGBM(Learner):
    rounds: PositiveInt
    patience: PositiveInt | None
    rate: PositiveFloat
    leaves: Annotated[int, Field(ge=2)]
    leaf_rows: PositiveInt
    columns: Fraction
    l2: NonNegativeFloat
    random_splits: bool

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        import lightgbm

        params = {
            "objective": "cross_entropy",
            "learning_rate": self.rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": self.leaf_rows,
            "feature_fraction": self.columns,
            "lambda_l2": self.l2,
            "extra_trees": self.random_splits,
            "max_bin": 127,
            "feature_pre_filter": False,
            "seed": seed,
            "num_threads": 1,
            "force_col_wise": True,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(rows.X, rows.target, weight=rows.weight, params=params)
        history: dict[str, Any] = {}
        stopping: dict[str, Any] = {}
        if eval_set and self.patience:
            held_out = data.create_valid(eval_set.X, eval_set.target, eval_set.weight)
            stop = lightgbm.early_stopping(self.patience, verbose=False)
            record = lightgbm.record_evaluation(history)
            stopping = {"valid_sets": [held_out], "callbacks": [record, stop]}
        booster = lightgbm.train(params, data, self.rounds, keep_training_booster=True, **stopping)
        trees = LightGBMTrees.of(booster)
        return Fit(trees, history["valid_0"]["cross_entropy"] if history else [], trees.truncated)
