"""Boosted oblivious trees."""

from __future__ import annotations

import tempfile
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field

from rarestack.core.logistic import logit
from rarestack.core.stored import Array
from rarestack.encoding.encoder import EncodedLearner
from rarestack.encoding.trees import TreeInputs
from rarestack.learners.contract import Attribution, Rows
from rarestack.scorers.lightgbm import BoostingOptions, with_base_last

if TYPE_CHECKING:
    import catboost


class CatBoost(EncodedLearner):
    encoder: TreeInputs
    trees: bytes
    start: float

    class Options(BoostingOptions):
        depth: Annotated[int, Field(ge=1, le=16)]

    @classmethod
    def fit(cls, options: Options, rows: Rows, seed: int, watch: Rows | None = None) -> Self:
        import catboost

        encoder, inputs = TreeInputs.fit_encode(rows, seed)
        start = float(logit(rows.mean_target))
        varying = int((np.fmax.reduce(inputs) > np.fmin.reduce(inputs)).sum())
        if not varying:
            return cls(encoder=encoder, trees=b"", start=start)  # CatBoost refuses constant inputs

        def pool(inputs: Array, of: Rows) -> catboost.Pool:
            baseline = np.full(len(of), start)
            return catboost.Pool(
                inputs, of.target, weight=of.weight, baseline=baseline, thread_count=1
            )

        watched = pool(encoder.encode(watch.X), watch) if watch and options.patience else None
        booster = catboost.CatBoost(
            {
                "loss_function": "CrossEntropy",
                "iterations": options.rounds,
                "learning_rate": options.rate,
                "depth": options.depth,
                "l2_leaf_reg": options.l2,
                # Sampling from very few columns leaves empty trees, which `shrink` rejects.
                "rsm": options.columns if varying > 3 else 1,
                "border_count": 64,
                "leaf_estimation_iterations": 1,
                "bootstrap_type": "Bernoulli",
                "subsample": 0.6 if len(rows) >= 100 else 1,
                "random_seed": seed,
                "thread_count": 1,
                "allow_writing_files": False,
                "logging_level": "Silent",
            }
        )
        booster.fit(
            pool(inputs, rows),
            eval_set=watched,
            early_stopping_rounds=options.patience if watched else None,
            use_best_model=False,
        )
        losses = booster.evals_result_["validation"]["CrossEntropy"] if watched else []
        return cls(encoder=encoder, trees=_dump(booster), start=start, losses=losses)

    @cached_property
    def booster(self) -> catboost.CatBoost:
        import catboost

        return catboost.CatBoost().load_model(blob=self.trees)

    def stopped_at(self, rounds: int) -> Self:
        if not self.trees:
            return self
        booster = self.booster.copy()
        booster.shrink(min(rounds, booster.tree_count_))
        return type(self)(encoder=self.encoder, trees=_dump(booster), start=self.start)

    def score_inputs(self, inputs: Array) -> Array:

        if not self.trees:
            return np.full(len(inputs), self.start)
        return self.start + self.booster.predict(np.asfortranarray(inputs), thread_count=1)

    def attribute_inputs(self, inputs: Array, background: Array) -> Attribution:
        import catboost

        if not self.trees:
            return Attribution(self.start, np.zeros(inputs.shape))
        pool = catboost.Pool(inputs, thread_count=1)
        trees = with_base_last(
            self.booster.get_feature_importance(pool, "ShapValues", thread_count=1)
        )
        return Attribution(self.start + trees.base, trees.values)


def _dump(booster: catboost.CatBoost) -> bytes:
    metadata = booster.get_metadata()
    for key in {*metadata} - {"params"}:  # times and build details, which differ between runs
        del metadata[key]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trees.cbm"
        booster.save_model(str(path))
        return path.read_bytes()
