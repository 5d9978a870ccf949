"""NHANES 1999-2018, from CDC's own files. What to read and how to align it is in nhanes.yaml."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from rarestack.core.errors import UserError, listed
from rarestack.core.progress import tracked
from rarestack.settings.params import read_yaml
from rarestack.sources.nhanes.download import download, transport_fault

ADDRESS_VARIABLE = "RARESTACK_NHANES_URL"
ADDRESS = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"


@cache
def catalogue() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("catalogue.yaml"))


def variables(routine_panel: bool) -> list[str]:
    return [*catalogue()["variables"], *(catalogue()["routine_panel"] if routine_panel else [])]


def readable_names() -> dict[str, str]:
    return {
        k: v
        for part in ("variables", "routine_panel", "derived")
        for k, v in catalogue()[part].items()
    }


def read_nhanes(folder: Path, bridge_assays: bool, routine_panel: bool) -> pd.DataFrame:
    """One row for each participant, of any age, with the first year of their survey `cycle`."""
    _download_missing(folder)
    wanted = variables(routine_panel)
    cycles = tracked(catalogue()["files"], "Reading NHANES")
    return pd.concat(
        [_read_cycle(folder, year, wanted, bridge_assays) for year in cycles], ignore_index=True
    )


def _path(folder: Path, name: str) -> Path:
    """CDC has served these files under both spellings of the extension."""
    upper = folder / f"{name}.XPT"
    return upper if upper.exists() else folder / f"{name}.xpt"


def _download_missing(folder: Path) -> None:
    files = [(year, name) for year, names in catalogue()["files"].items() for name in names]
    missing = [(year, name) for year, name in files if not _path(folder, name).exists()]
    address = os.environ.get(ADDRESS_VARIABLE, ADDRESS)
    for year, name in tracked(missing, "Downloading NHANES" if missing else None):
        download(f"{address}/{year}/DataFiles/{name}.xpt", _path(folder, name))


def _read_cycle(folder: Path, year: int, wanted: list[str], bridge_assays: bool) -> pd.DataFrame:
    people, *others = [_read_file(_path(folder, n), wanted) for n in catalogue()["files"][year]]
    for other in others:
        people = people.join(other[other.columns.difference(people.columns)])
    people = people.reindex(columns=wanted)
    for name, codes in catalogue()["recoded"].get(year, {}).items():
        people[name] = people[name].replace(codes)
    bridges = catalogue()["bridges"].get(year, {}) if bridge_assays else {}
    for name, (slope, intercept) in bridges.items():
        if name in people:
            people[name] = slope * people[name] + intercept
    return people.assign(cycle=float(year)).reset_index()


def _read_file(path: Path, wanted: list[str]) -> pd.DataFrame:
    import pyreadstat

    if fault := transport_fault(path):
        raise UserError(f"{path} cannot be used: {fault}. Delete it to download it again.")
    renamed = catalogue()["renamed"]
    frame, _ = pyreadstat.read_xport(
        str(path), usecols=["SEQN", *wanted, *renamed], encoding="latin1"
    )
    frame = frame.rename(columns={old: new for old, new in renamed.items() if new not in frame})
    if "SEQN" not in frame or not frame.columns.isin(wanted).any():
        raise UserError(
            f"{path} lacks the variables that CDC's file of that name holds; it has only "
            f"{listed(frame.columns)} of them. Delete it to download it again."
        )
    return frame.set_index("SEQN")
