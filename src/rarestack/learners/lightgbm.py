"""Leaf-wise boosted trees."""

from typing import Annotated, Any, Self

from pydantic import Field, PositiveInt

from rarestack.encoding.trees import TreeInputs
from rarestack.learners.contract import Rows
from rarestack.scorers.lightgbm import BoostingOptions, TextTrees


class LightGBM(TextTrees):
    class Options(BoostingOptions):
        leaves: Annotated[int, Field(ge=2)]
        leaf_rows: PositiveInt
        random_splits: bool

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        import lightgbm

        encoder, inputs = TreeInputs.fit_encode(rows, seed)
        params = {
            "objective": "cross_entropy",
            "learning_rate": options.rate,
            "num_leaves": options.leaves,
            "min_data_in_leaf": options.leaf_rows,
            "feature_fraction": options.columns,
            "lambda_l2": options.l2,
            "extra_trees": options.random_splits,
            "max_bin": 127,
            "feature_pre_filter": False,
            "seed": seed,
            "num_threads": 1,
            "force_col_wise": True,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(inputs, rows.target, weight=rows.weight, params=params)
        history: dict[str, Any] = {}
        watching: dict[str, Any] = {}
        if watch is not None and options.patience:
            watched = data.create_valid(encoder.encode(watch.X), watch.target, watch.weight)
            stop = lightgbm.early_stopping(options.patience, verbose=False)
            record = lightgbm.record_evaluation(history)
            watching = {"valid_sets": [watched], "callbacks": [record, stop]}
        booster = lightgbm.train(
            params, data, options.rounds, keep_training_booster=True, **watching
        )
        return cls(
            encoder=encoder,
            trees=booster.model_to_string(num_iteration=-1).encode(),
            losses=history["valid_0"]["cross_entropy"] if history else [],
        )

    def stopped_at(self, rounds: int) -> Self:
        trees = self.booster.model_to_string(num_iteration=rounds).encode()
        return type(self)(encoder=self.encoder, trees=trees)
