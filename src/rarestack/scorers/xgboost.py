"""XGBoost's trees, in its own format."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from rarestack.core.arrays import Array
from rarestack.scorers.contract import Attribution, Scorer


@dataclass(frozen=True)
class XGBoostTrees(Scorer):
    trees: bytes

    @cached_property
    def booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.trees))

    def log_odds(self, inputs: Array) -> Array:
        return self.booster.inplace_predict(inputs, predict_type="margin").astype(float)

    def attribute(self, inputs: Array, background: Array) -> Attribution:
        import xgboost

        matrix = xgboost.DMatrix(inputs, nthread=1)
        return Attribution.with_base_last(self.booster.predict(matrix, pred_contribs=True))

    def truncated(self, rounds: int) -> Self:
        kept = self.booster[: min(rounds, self.booster.num_boosted_rounds())]
        return type(self)(bytes(kept.save_raw()))
