"""The learners, by the name of their block in params.yaml."""

from collections.abc import Mapping
from typing import Any

from rarestack.core.errors import UserError, suggestion
from rarestack.learners.additive import Additive
from rarestack.learners.catboost import CatBoost
from rarestack.learners.contract import Learner
from rarestack.learners.elastic_net import ElasticNet
from rarestack.learners.forests import ExtraTrees, RandomForest
from rarestack.learners.hist_boosting import HistBoosting
from rarestack.learners.lightgbm import LightGBM
from rarestack.learners.mlp import MLP
from rarestack.learners.networks import Attention, SmoothNetwork
from rarestack.learners.splines import Splines
from rarestack.learners.xgboost import XGBoost
from rarestack.settings.sections import parse

LEARNERS: dict[str, type[Learner]] = {
    "additive": Additive,
    "attention": Attention,
    "catboost": CatBoost,
    "elastic_net": ElasticNet,
    "extra_trees": ExtraTrees,
    "hist_boosting": HistBoosting,
    "lightgbm": LightGBM,
    "mlp": MLP,
    "network": SmoothNetwork,
    "random_forest": RandomForest,
    "splines": Splines,
    "xgboost": XGBoost,
}


def learner_named(
    name: str,
    block: dict[str, Any],
    section: str = "learners",
    among: Mapping[str, type[Learner]] = LEARNERS,
) -> Learner:
    if name not in among:
        raise UserError(f"None of the {section} is named {name!r}. {suggestion(name, among)}")
    return parse(among[name], block, f"{section}.{name}")
