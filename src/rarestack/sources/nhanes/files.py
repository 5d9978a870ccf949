"""CDC's files: which there are, fetching those that are missing, and reading their columns."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rarestack.core.errors import UserError
from rarestack.core.progress import tracked
from rarestack.sources.nhanes.catalogue import catalogue, latest_name
from rarestack.sources.nhanes.download import download, transport_fault

ADDRESS_VARIABLE = "RARESTACK_NHANES_URL"
ADDRESS = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"
PARTICIPANT = "SEQN"
FIRST_CYCLE = 1999


@dataclass(frozen=True)
class SurveyFile:
    path: Path
    # The first of its two years.
    cycle: int
    # CDC's label for each of its variables.
    labels: dict[str, str]

    def holds(self, variable: str) -> bool:
        return latest_name(variable) in map(latest_name, self.labels)

    def read(self, variables: list[str]) -> pd.DataFrame:
        """Those of `variables` that it holds, under their latest names, by participant."""
        import pyreadstat

        wanted = set(map(latest_name, variables))
        own = [name for name in self.labels if latest_name(name) in wanted]
        frame, _ = pyreadstat.read_xport(
            str(self.path), usecols=[PARTICIPANT, *own], encoding="latin1"
        )
        if not frame[PARTICIPANT].is_unique:
            raise UserError(
                f"{self.path} has several rows for a participant, and data.files takes files with "
                "one. Summarise it, and join it to a table of your own."
            )
        latest = {name: latest_name(name) for name in own if latest_name(name) not in own}
        return frame.rename(columns=latest).set_index(PARTICIPANT)


def survey_files(folder: Path, further: list[str]) -> list[SurveyFile]:
    """The usual files, each cycle's demographics first, and then the `further` ones."""
    cycles = {name: year for year, names in catalogue()["files"].items() for name in names}
    for name in further:
        stem = name.upper().removesuffix(".XPT")
        cycles[stem] = _cycle_of(stem)
    missing = [name for name in cycles if not _path(folder, name).exists()]
    address = os.environ.get(ADDRESS_VARIABLE, ADDRESS)
    for name in tracked(missing, "Downloading NHANES" if missing else None):
        download(f"{address}/{cycles[name]}/DataFiles/{name}.xpt", _path(folder, name))
    return [_opened(_path(folder, name), year) for name, year in cycles.items()]


def check_may_hold_survey(folder: Path) -> None:
    """So that a folder of something else is never filled with downloads."""
    if folder.is_file():
        raise UserError(f"NHANES needs a folder of CDC files, but {folder} is a file.")
    held = [
        path for path in folder.glob("*") if path.name != "README" and not path.name.startswith(".")
    ]
    if held and not any(path.suffix.lower() == ".xpt" for path in held):
        raise UserError(
            f"{folder} is a folder, but not of CDC's .xpt files. Name a table file, or an empty "
            "folder to download NHANES into."
        )


def _cycle_of(name: str) -> int:
    """The first cycle's files have no suffix, and the later ones' run from _B to _J."""
    if not re.fullmatch(r"[A-Z0-9_]+", name) or re.search(r"^P_|_[K-Z]$", name):
        raise UserError(
            f"data.files lists {name!r}, which is no file of NHANES 1999-2018. Give CDC's name "
            "for each cycle's file, such as DIQ or DIQ_J."
        )
    suffix = re.search(r"_([A-J])$", name)
    return FIRST_CYCLE + 2 * (ord(suffix[1]) - ord("A") if suffix else 0)


def _path(folder: Path, name: str) -> Path:
    """CDC has served these files under both spellings of the extension."""
    upper = folder / f"{name}.XPT"
    return upper if upper.exists() else folder / f"{name}.xpt"


def _opened(path: Path, cycle: int) -> SurveyFile:
    import pyreadstat

    if fault := transport_fault(path):
        raise UserError(f"{path} cannot be used: {fault}. Delete it to download it again.")
    _, about = pyreadstat.read_xport(str(path), metadataonly=True, encoding="latin1")
    labels = {name: label or name for name, label in about.column_names_to_labels.items()}
    if labels.pop(PARTICIPANT, None) is None:
        raise UserError(f"{path} has no {PARTICIPANT}, so its rows belong to no participant.")
    return SurveyFile(path, cycle, labels)
