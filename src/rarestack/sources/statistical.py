"""SAS, Stata and SPSS files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.core.errors import UserError
from rarestack.core.remedies import option
from rarestack.settings.sections import Reading

KINDS = {".xpt": "xport", ".sas7bdat": "sas7bdat", ".dta": "dta", ".sav": "sav", ".zsav": "sav"}


def read(kind: str, path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    """Values come as their codes, with their labels beside them."""
    import pyreadstat

    encoding = None if reading.encoding == "utf-8" else reading.encoding
    try:
        if kind == "xport":
            frame, about = _read_transport(path, reading.encoding)
        else:
            frame, about = getattr(pyreadstat, f"read_{kind}")(str(path), encoding=encoding)
        labels = (
            _catalogue_labels(path, about) if kind == "sas7bdat" else about.variable_value_labels
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(f"{path} cannot be read as a {path.suffix} file: {error}") from None
    except (UnicodeError, LookupError) as error:
        raise UserError(
            f"{path} holds text that cannot be read ({error}). Name its encoding with "
            f"{option('data.encoding')}, such as cp1252."
        ) from None
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].infer_objects()
        if frame[name].dtype == object:  # dates, and times of day
            frame[name] = frame[name].astype("str")
    frame.attrs["value_labels"] = {
        name: {_code(value): str(label).strip() for value, label in own.items()}
        for name, own in labels.items()
    }
    yield frame


def _read_transport(path: Path, encoding: str) -> tuple[pd.DataFrame, Any]:
    """The format names no encoding, and CDC's variable labels, which go unused, are not UTF-8."""
    import pyreadstat

    frame, about = pyreadstat.read_xport(str(path), encoding="latin1")
    for name in frame.select_dtypes("string"):
        frame[name] = frame[name].str.encode("latin1").str.decode(encoding)
    return frame, about


def _catalogue_labels(path: Path, about: Any) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a file of their own."""
    import pyreadstat

    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.is_file():
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            return {n: formats[f] for n, f in about.variable_to_label.items() if f in formats}
    return {}


def _code(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
