"""The conventions by which CDC codes answers. Its files carry no value labels."""

import re

import pandas as pd

from rarestack.sources.nhanes.catalogue import catalogue

MOST_CODES = 15
# Laboratory results, body measures, weights and the design are never coded answers.
_MEASURED = re.compile(r"LB|UR[XD]|BMX|BPX|WT|SD|RIDAGE")


def without_refusals(values: pd.Series) -> pd.Series:
    """Refused is 7, 77, ... and don't know 9, 99, ..., in a width that sets them above the rest.

    The width changes between cycles, so `values` must come from one file.
    """
    if not _is_answer(values):
        return values
    known = set(values.dropna().astype(int))
    width = len(str(max(known)))
    refused, undetermined, unknown = (int(digit * width) for digit in "789")
    stands_apart = max(known) in (refused, unknown) and max(known) - 1 not in known
    return values.mask(values.isin([refused, undetermined, unknown])) if stands_apart else values


def level_names(values: pd.Series) -> dict[str, str]:
    """Empty unless the answers are a few codes. A code whose meaning is unknown names itself."""
    codes = sorted(values.dropna().unique())
    if not _is_answer(values) or len(codes) > MOST_CODES:
        return {}
    names = catalogue()["levels"].get(values.name, {})
    return {f"{code:g}": names.get(code, f"{code:g}") for code in codes}


def _is_answer(values: pd.Series) -> bool:
    if values.dtype.kind != "f" or _MEASURED.match(str(values.name)):
        return False
    return bool(values.count()) and not (values.dropna() % 1).any()
