"""Find rare events in tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rarestack.core.errors import UserError
    from rarestack.estimator import RareStackClassifier
    from rarestack.model.archive import load

__all__ = ["RareStackClassifier", "UserError", "load"]

# Resolved on first use: every stage and `--help` import this package.
_HOMES = {"RareStackClassifier": "estimator", "UserError": "core.errors", "load": "model.archive"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rarestack' has no attribute {name!r}")
    return getattr(import_module(f"rarestack.{_HOMES[name]}"), name)
