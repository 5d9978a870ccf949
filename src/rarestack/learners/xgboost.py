"""Depth-wise boosted trees."""

from typing import Any

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from rarestack.encoding.rows import Rows
from rarestack.learners.contract import Fit, Learner
from rarestack.scorers.xgboost import XGBoostTrees
from rarestack.settings.sections import Fraction


class XGBoost(Learner):
    rounds: PositiveInt
    patience: PositiveInt | None
    rate: PositiveFloat
    depth: PositiveInt
    columns: Fraction
    l2: NonNegativeFloat

    def fit(self, rows: Rows, seed: int, eval_set: Rows | None) -> Fit:
        import xgboost

        def matrix(of: Rows) -> xgboost.DMatrix:
            return xgboost.DMatrix(of.X, of.target, weight=of.weight, nthread=1)

        params = {
            "objective": "binary:logistic",
            "base_score": rows.mean_target,
            "eta": self.rate,
            "max_depth": self.depth,
            "colsample_bytree": self.columns,
            "lambda": self.l2,
            "min_child_weight": 0.2,
            "max_bin": 128,
            "seed": seed,
            "nthread": 1,
        }
        history: dict[str, Any] = {}
        booster = xgboost.train(
            params,
            matrix(rows),
            self.rounds,
            evals=[(matrix(eval_set), "held_out")] if eval_set else [],
            early_stopping_rounds=self.patience if eval_set else None,
            evals_result=history,
            verbose_eval=False,
        )
        trees = XGBoostTrees(bytes(booster.save_raw()))
        return Fit(trees, history["held_out"]["logloss"] if history else [], trees.truncated)
