"""model.zip: JSON, plain arrays and the boosters' own formats. Loading runs no code from it."""

import io
import json
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from rarestack.core.errors import UserError
from rarestack.core.files import whole
from rarestack.core.limits import MOST_MODEL_BYTES
from rarestack.model.model import Model

FORMAT_VERSION = 1
INDEX = "model.json"


def save(model: Model, path: Path | str) -> None:
    members: dict[str, bytes] = {}
    index = {"format": "rarestack", "version": FORMAT_VERSION}
    index["model"] = _pack(model.model_dump(), members)
    members = {INDEX: json.dumps(index, allow_nan=False).encode(), **members}
    _check_size(sum(map(len, members.values())), path)
    with whole(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)


def load(path: Path | str) -> Model:
    """Open a model exported by this or an earlier rarestack."""
    if not Path(path).is_file():
        raise UserError(f"There is no model file at {path}.")
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), path)
            index = json.loads(archive.read(INDEX))
            if index["version"] > FORMAT_VERSION:
                raise UserError(
                    f"{path} has format version {index['version']}, and this rarestack reads up "
                    f"to {FORMAT_VERSION}. Upgrade rarestack."
                )
            model = Model.model_validate(_unpack(index["model"], archive))
    except UserError:
        raise
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise _damaged(path, f"{place} is invalid") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        EOFError,
        RuntimeError,
        OSError,
    ) as error:
        raise _damaged(path, str(error)) from None
    try:
        model.stack.log_odds(model.reference.background)
    except Exception as error:  # each booster raises its own type for trees that it cannot read
        raise _damaged(path, f"it cannot score: {error}") from None
    return model


def provenance(settings: dict[str, Any], layout: pd.DataFrame) -> dict[str, Any]:
    """What a model was made from. No path and no time, so that reruns give the same bytes."""
    libraries = ("rarestack", "catboost", "lightgbm", "numpy", "pandas", "scikit-learn")
    return {
        "versions": {name: version(name) for name in libraries},
        "settings": to_jsonable_python(settings),
        "training_rows": round(layout["weight"].sum()),
        "training_events": int(layout["event"].sum()),
    }


def _damaged(path: Path | str, cause: str) -> UserError:
    return UserError(
        f"{path} is damaged, or not a rarestack model ({cause}). Copy or export it again."
    )


def _check_size(size: int, path: Path | str) -> None:
    if size > MOST_MODEL_BYTES:
        raise UserError(
            f"{path} unpacks to {size / 2**30:.1f} GiB; the limit for a model is "
            f"{MOST_MODEL_BYTES / 2**30:g} GiB. Use fewer or smaller trees."
        )


def _pack(value: Any, members: dict[str, bytes]) -> Any:
    """Move arrays and bytes into `members`, leaving their names."""
    if isinstance(value, dict):
        return {key: _pack(item, members) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_pack(item, members) for item in value]
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        members[name := f"arrays/{len(members)}.npy"] = buffer.getvalue()
        return {"$array": name}
    if isinstance(value, bytes):
        members[name := f"boosters/{len(members)}"] = value
        return {"$bytes": name}
    return value


def _unpack(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_unpack(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "$array" in value:
        return np.load(io.BytesIO(archive.read(value["$array"])), allow_pickle=False)
    if "$bytes" in value:
        return archive.read(value["$bytes"])
    return {key: _unpack(item, archive) for key, item in value.items()}
