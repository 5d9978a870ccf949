"""The learners, by name. Each name is also a module here and a block in params.yaml."""

from importlib import import_module
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer

from rarestack.core.errors import UserError, suggestion
from rarestack.learners.contract import Learner

# Class names, not classes: a stage imports, and so depends on, only the learner that it fits.
LEARNERS = {
    "attention": "Attention",
    "catboost": "CatBoost",
    "elastic_net": "ElasticNet",
    "extra_trees": "ExtraTrees",
    "hist_boosting": "HistBoosting",
    "lightgbm": "LightGBM",
    "mlp": "MLP",
    "network": "Network",
    "random_forest": "RandomForest",
    "splines": "Splines",
    "xgboost": "XGBoost",
}


def learner_class(name: str) -> type[Learner]:
    if name not in LEARNERS:
        raise UserError(f"There is no learner named {name!r}. {suggestion(name, LEARNERS)}")
    return getattr(import_module(f"rarestack.learners.{name}"), LEARNERS[name])


def _save(learner: Learner) -> dict[str, Any]:
    return {"name": type(learner).__module__.rpartition(".")[2], "state": learner.model_dump()}


def _load(saved: Any) -> Any:
    if isinstance(saved, dict):
        return learner_class(saved["name"]).model_validate(saved["state"])
    return saved


AnyLearner = Annotated[Learner, BeforeValidator(_load), PlainSerializer(_save)]
