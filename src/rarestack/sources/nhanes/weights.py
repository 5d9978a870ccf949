"""The sampling weight of pooled cycles, by CDC's rules."""

import re

import pandas as pd

from rarestack.sources.nhanes.files import FIRST_CYCLE, SurveyFile

EXAMINATION = "WTMEC2YR"
FOUR_YEAR_CYCLES = {FIRST_CYCLE, FIRST_CYCLE + 2}
_SUBSAMPLE = re.compile(r"WT(?!INT|MEC)\w+2YR|WTDRD1")


def pooled_weight(files: list[SurveyFile], required: list[str]) -> tuple[pd.Series, list[str]]:
    """By participant, over the cycles that hold every `required` variable; and the weights used.

    A variable measured in a subsample, such as fasting glucose, brings that subsample's weight.
    """
    cycles = {file.cycle for file in files}
    for variable in required:
        cycles &= {file.cycle for file in files if file.holds(variable)}
    parts = []
    for cycle in sorted(cycles):
        file, name = _source([file for file in files if file.cycle == cycle], required)
        # The first two cycles rest on different censuses, so together they have their own weight.
        longer = name.replace("2YR", "4YR").replace("WTDRD1", "WTDR4YR")
        if cycle in FOUR_YEAR_CYCLES and cycles >= FOUR_YEAR_CYCLES and longer in file.labels:
            parts.append(file.read([longer])[longer] * 2 / len(cycles))
        else:
            parts.append(file.read([name])[name] / len(cycles))
    used = list(dict.fromkeys(str(part.name) for part in parts))
    return pd.concat(parts) if parts else pd.Series(dtype=float), used


def _source(files: list[SurveyFile], required: list[str]) -> tuple[SurveyFile, str]:
    for variable in required:
        file = next(file for file in files if file.holds(variable))
        if own := list(filter(_SUBSAMPLE.fullmatch, file.labels)):
            return file, own[0]
    return files[0], EXAMINATION
