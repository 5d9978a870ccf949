"""Depth-wise boosted trees."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from pydantic import PositiveInt

from rarestack.core.stored import Array
from rarestack.encoding.encoder import EncodedLearner
from rarestack.encoding.trees import TreeInputs
from rarestack.learners.contract import Attribution, Rows
from rarestack.scorers.lightgbm import BoostingOptions, with_base_last

if TYPE_CHECKING:
    import xgboost


class XGBoost(EncodedLearner):
    encoder: TreeInputs
    trees: bytes

    class Options(BoostingOptions):
        depth: PositiveInt

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        import xgboost

        encoder, inputs = TreeInputs.fit_encode(rows, seed)
        params = {
            "objective": "binary:logistic",
            "base_score": rows.mean_target,
            "eta": options.rate,
            "max_depth": options.depth,
            "colsample_bytree": options.columns,
            "lambda": options.l2,
            "min_child_weight": 0.2,
            "max_bin": 128,
            "seed": seed,
            "nthread": 1,
        }
        history: dict[str, Any] = {}
        watching: dict[str, Any] = {}
        if watch is not None and options.patience:
            watched = _matrix(encoder.encode(watch.X), label=watch.target, weight=watch.weight)
            watching = {"evals": [(watched, "watch")], "early_stopping_rounds": options.patience}
        data = _matrix(inputs, label=rows.target, weight=rows.weight)
        booster = xgboost.train(
            params, data, options.rounds, evals_result=history, verbose_eval=False, **watching
        )
        losses = history["watch"]["logloss"] if history else []
        return cls(encoder=encoder, trees=bytes(booster.save_raw()), losses=losses)

    @cached_property
    def booster(self) -> xgboost.Booster:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.trees))

    def stopped_at(self, rounds: int) -> Self:
        kept = self.booster[: min(rounds, self.booster.num_boosted_rounds())]
        return type(self)(encoder=self.encoder, trees=bytes(kept.save_raw()))

    def score_inputs(self, inputs: Array) -> Array:
        return self.booster.inplace_predict(inputs, predict_type="margin").astype(float)

    def attribute_inputs(self, inputs: Array, background: Array) -> Attribution:
        return with_base_last(self.booster.predict(_matrix(inputs), pred_contribs=True))


def _matrix(inputs: Array, **columns: Any) -> xgboost.DMatrix:
    import xgboost

    return xgboost.DMatrix(inputs, nthread=1, **columns)
