"""What a model was made from, and whether its study still says so."""

from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.privacy import digest
from rarestack.settings.params import default_params, flattened, overlaid, read_yaml
from rarestack.settings.sections import Settings, parse

LIBRARIES = "rarestack catboost lightgbm xgboost xgboost-cpu numpy pandas scikit-learn"


def provenance(settings: dict[str, Any], event: Array, rows: str) -> dict[str, Any]:
    """What a model was made from. No path and no time, so that reruns give the same bytes."""
    found = (each for name in LIBRARIES.split() for each in distributions(name=name))
    return {
        "versions": {library.name: library.version for library in found},
        "settings": _recorded(settings),
        "rows": rows,
        "scores_describe": "the recipe, not this fit" if rows == "all" else "this fit",
        "training_rows": len(event),
        "training_events": int(event.sum()),
    }


def check_not_stale(path: Path, recorded: dict[str, Any]) -> None:
    """`git restore` and `git switch` bring back a study's settings, but leave its model file."""
    path = path.absolute()
    study = path.parent.parent
    if path.parts[-2:] != ("data", "model.zip") or not all(
        (study / name).is_file() for name in ("dvc.yaml", "params.yaml")
    ):
        return
    settings = parse(Settings, overlaid(default_params(), read_yaml(study / "params.yaml")))
    current = flattened(_recorded(dict(settings)))
    if changed := [key for key, then in flattened(recorded).items() if current.get(key) != then]:
        raise UserError(
            f"{path} was made with other settings than its study now has: {', '.join(changed)}. "
            "Bring it up to date with `rarestack run` or `dvc repro`. To use it as it is, copy it "
            "out of the study."
        )


def _recorded(settings: dict[str, Any]) -> dict[str, Any]:
    recorded = to_jsonable_python(settings)
    if "data" in recorded:
        recorded["data"]["path"] = digest(recorded["data"]["path"])
    return recorded
