"""The settings of the estimator, which has no file to read, no partitions and no report."""

import warnings
from typing import Any

from rarestack.core.errors import UserError
from rarestack.settings.params import default_params, overlaid
from rarestack.settings.sections import Settings, parse

_NEEDS_A_STUDY = {
    "data": (
        "source path encoding sheet bridge_assays routine_panel files simulation",
        "it reads no file, and takes its rows as X",
    ),
    "cohort": ("existing_scores", "it compares no models; list such columns under cohort.drop"),
    "label": ("by uln lln at_least at_most", "pass y, with `measurement` and `limit`"),
    "split": ("seed validation test column", "it keeps no rows back, unless given `validation`"),
    "export": ("model", "it has no baselines; set stack.learners to [additive]"),
}
_ONLY_FOR_REPORTS = (
    "baselines",
    "evaluation",
    "headline",
    "cross_validation",
    "explain",
    "cluster",
)


def estimator_settings(given: dict[str, Any]) -> Settings:
    """Lay `given` over the defaults. A change that the estimator cannot honour is refused."""
    defaults = parse(Settings, default_params())
    settings = parse(Settings, overlaid(default_params(), given))
    for section, (keys, remedy) in _NEEDS_A_STUDY.items():
        chosen, usual = dict(getattr(settings, section)), dict(getattr(defaults, section))
        if changed := [f"{section}.{key}" for key in keys.split() if chosen[key] != usual[key]]:
            raise UserError(f"The estimator cannot honour {', '.join(changed)}: {remedy}.")
    # A study with these gives the very same model, so a recipe that carries them stays usable.
    if idle := [
        key for key in _ONLY_FOR_REPORTS if getattr(settings, key) != getattr(defaults, key)
    ]:
        message = f"{', '.join(idle)}: these shape a study's report, and leave the model as it is."
        warnings.warn(message, stacklevel=3)
    return settings
