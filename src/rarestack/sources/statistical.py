"""SAS, Stata and SPSS files."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from rarestack.core.errors import UserError
from rarestack.settings.sections import Reading

KINDS = {".xpt": "xport", ".sas7bdat": "sas7bdat", ".dta": "dta", ".sav": "sav", ".zsav": "sav"}


def read(kind: str, path: Path, reading: Reading) -> Iterator[pd.DataFrame]:
    """Values come as their codes, so that a row reads the same in any file; labels are left."""
    import pyreadstat

    encoding = None if reading.encoding == "utf-8" else reading.encoding
    try:
        frame, _ = getattr(pyreadstat, f"read_{kind}")(str(path), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise UserError(f"{path} cannot be read as a {path.suffix} file: {error}") from None
    yield frame
