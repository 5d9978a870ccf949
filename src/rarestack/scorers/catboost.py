"""CatBoost's trees, in its own format."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from rarestack.core.arrays import Array
from rarestack.scorers.contract import Attribution, Scorer


@dataclass(frozen=True)
class CatBoostTrees(Scorer):
    trees: bytes
    intercept: float

    @classmethod
    def of(cls, booster: Any, intercept: float) -> Self:
        metadata = booster.get_metadata()
        for key in {*metadata} - {"params"}:  # times and build details, which differ between runs
            del metadata[key]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "trees.cbm"
            booster.save_model(str(path))
            return cls(path.read_bytes(), intercept)

    @cached_property
    def booster(self) -> Any:
        import catboost

        return catboost.CatBoost().load_model(blob=self.trees)

    def log_odds(self, inputs: Array) -> Array:
        return self.intercept + self.booster.predict(np.asfortranarray(inputs), thread_count=1)

    def attribute(self, inputs: Array, background: Array) -> Attribution:
        import catboost

        pool = catboost.Pool(inputs, thread_count=1)
        contributions = self.booster.get_feature_importance(pool, "ShapValues", thread_count=1)
        trees = Attribution.with_base_last(contributions)
        return Attribution(self.intercept + trees.base, trees.values)

    def truncated(self, rounds: int) -> Self:
        booster = self.booster.copy()
        booster.shrink(min(rounds, booster.tree_count_))
        return self.of(booster, self.intercept)
