"""What catalogue.yaml says of the survey's variables."""

from functools import cache
from pathlib import Path
from typing import Any

from rarestack.settings.params import read_yaml


@cache
def catalogue() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_suffix(".yaml"))


def default_predictors(routine_panel: bool) -> list[str]:
    return [*catalogue()["predictors"], *(catalogue()["routine_panel"] if routine_panel else [])]


def readable_names() -> dict[str, str]:
    return catalogue()["predictors"] | catalogue()["routine_panel"] | catalogue()["other_names"]


def latest_name(variable: str) -> str:
    return str(catalogue()["renamed"].get(variable, variable))


def in_usual_units(variable: str) -> tuple[str, float]:
    """The variable that this one restates, and the factor by which it does."""
    usual, factor = catalogue()["other_units"].get(latest_name(variable), (None, 1))
    return usual or latest_name(variable), factor


def are_related(first: str, second: str) -> bool:
    """Whether they measure one thing, or one is computed from the other."""
    pair = {_quantity(first), _quantity(second)}
    formulas = catalogue()["computed_from"].items()
    return len(pair) == 1 or any(
        pair == {_quantity(result), _quantity(part)} for result, parts in formulas for part in parts
    )


def _quantity(variable: str) -> str:
    usual, _ = in_usual_units(variable)
    return str(catalogue()["same_quantity"].get(usual, usual))
