"""model.zip: JSON, plain arrays and the boosters' own formats. Loading runs no code from it."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rarestack.core.errors import UserError, broken_library
from rarestack.core.files import whole
from rarestack.core.limits import MOST_MODEL_BYTES
from rarestack.model.format import VERSION, as_document, from_document
from rarestack.model.migration import from_format_1
from rarestack.model.model import Model
from rarestack.model.provenance import check_not_stale
from rarestack.model.self_test import failed_part, self_test

INDEX = "model.json"


def save(model: Model, path: Path | str) -> None:
    members: dict[str, bytes] = {}
    content = {"model": as_document(model), "self_test": self_test(model.stack)}
    index = {"format": "rarestack", "version": VERSION, **_pack(content, members)}
    members = {INDEX: json.dumps(index, allow_nan=False).encode(), **members}
    _check_size(sum(map(len, members.values())), path)
    with whole(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, member in members.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, 1)


def load(path: Path | str) -> Model:
    """Open a model file from this or an earlier rarestack. No code in the file is run.

    Parameters
    ----------
    path : str or Path
        A study's `data/model.zip`, or a file from `RareStackClassifier.save`.

    Returns
    -------
    Model

    Raises
    ------
    UserError
        If the file is damaged or newer, if the installed libraries would score it differently, or
        if it lies in a study whose settings are no longer those that made it.

    Examples
    --------
    >>> 0 < load("model.zip").threshold < 1
    True
    """
    if not Path(path).is_file():
        raise UserError(f"There is no model file at {path}.")
    try:
        index = _read_index(path)
        document = from_format_1(index["model"]) if index["version"] == 1 else index["model"]
        model = from_document(document)
        recorded = self_test(model.stack) if index["version"] == 1 else index["self_test"]
        failed = failed_part(model.stack, **recorded)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each library raises its own types for what it cannot read
        raise broken_library(error) or _damaged(path, f"{type(error).__name__}: {error}") from None
    if failed:
        versions = ", ".join(f"{name} {own}" for name, own in model.provenance["versions"].items())
        raise UserError(
            f"{path} fails its self-test: with the libraries installed here, its {failed} does "
            f"not give the scores that it was saved with. It was made with {versions}; install "
            "those, or export it again."
        )
    check_not_stale(Path(path), model.provenance["settings"])
    return model


def _read_index(path: Path | str) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()), path)
        index = json.loads(archive.read(INDEX))
        if index["version"] > VERSION:
            raise UserError(
                f"{path} has format version {index['version']}, and this rarestack reads up to "
                f"{VERSION}. Upgrade rarestack."
            )
        return _unpack(index, archive)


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
