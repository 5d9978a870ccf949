"""Boosted oblivious trees."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from rarestack.core.logistic import clipped_logit
from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.catboost import CatBoostTrees
from rarestack.scorers.linear import Linear
from rarestack.settings.sections import Fraction


class CatBoost(Learner):
    rounds: PositiveInt
    patience: PositiveInt | None
    rate: PositiveFloat
    depth: Annotated[int, Field(ge=1, le=16)]
    columns: Fraction
    l2: NonNegativeFloat

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        import catboost

        start = float(clipped_logit(rows.mean_target))
        varying = int((np.fmax.reduce(rows.X) > np.fmin.reduce(rows.X)).sum())
        if not varying:  # CatBoost refuses constant inputs
            return Fit(Linear(np.zeros(rows.X.shape[1]), start))

        def pool(of: Rows) -> catboost.Pool:
            base = np.full(len(of), start)
            return catboost.Pool(of.X, of.target, weight=of.weight, baseline=base, thread_count=1)

        params = {
            "loss_function": "CrossEntropy",
            "iterations": self.rounds,
            "learning_rate": self.rate,
            "depth": self.depth,
            # CatBoost multiplies it by the mean weight, which thinning makes large.
            "l2_leaf_reg": self.l2 / rows.weight.mean(),
            # Sampling from very few columns leaves empty trees, which `shrink` rejects.
            "rsm": self.columns if varying > 3 else 1,
            "border_count": 64,
            "leaf_estimation_iterations": 1,
            "bootstrap_type": "Bernoulli",
            "subsample": 0.6 if len(rows) >= 100 else 1,
            "random_seed": seed,
            "thread_count": 1,
            "allow_writing_files": False,
            "logging_level": "Silent",
        }
        booster = catboost.CatBoost(params).fit(
            pool(rows),
            eval_set=pool(eval_set) if eval_set else None,
            early_stopping_rounds=self.patience if eval_set else None,
            use_best_model=False,
        )
        trees = CatBoostTrees.of(booster, start)
        losses = booster.evals_result_["validation"]["CrossEntropy"] if eval_set else []
        return Fit(trees, losses, trees.truncated)
