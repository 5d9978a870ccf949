"""Derived predictors, by the name that `cohort.indices` lists them under."""

from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError, suggestion


@dataclass(frozen=True)
class Ratio:
    """A product of columns, over a constant times other columns; or the logarithm of that."""

    name: str
    numerators: list[str]
    denominators: list[str]
    divisor: float = 1
    is_logged: bool = False

    @property
    def inputs(self) -> list[str]:
        return [*self.numerators, *self.denominators]

    @property
    def formula(self) -> str:
        below = [*self.denominators, *[f"{self.divisor:g}"] * (self.divisor != 1)]
        ratio = " / ".join([" × ".join(self.numerators), *below])
        return f"ln({ratio})" if self.is_logged else ratio

    def compute(self, columns: dict[str, pd.Series]) -> pd.Series:
        above = prod(columns[name] for name in self.numerators)
        below = self.divisor * prod(columns[name] for name in self.denominators)
        with np.errstate(all="ignore"):
            values = pd.Series(np.log(above / below) if self.is_logged else above / below)
        return values.where(np.isfinite(values))


@dataclass(frozen=True)
class Egfr:
    """The CKD-EPI equation. `inputs` are creatinine in mg/dL, age and sex."""

    name: str
    inputs: list[str]
    # For each spelling of a sex: kappa, the exponent below kappa, and the factor.
    by_sex: dict[str, list[float]]
    exponent_above: float
    age_base: float

    @property
    def formula(self) -> str:
        return "the 2021 CKD-EPI creatinine equation"

    def compute(self, columns: dict[str, pd.Series]) -> pd.Series:
        creatinine, age, sex = (columns[name] for name in self.inputs)
        spelt = sex.astype("str").str.casefold().str.removesuffix(".0")
        kappa, exponent, factor = pd.DataFrame(self.by_sex).T.reindex(spelt).to_numpy(float).T
        ratio = creatinine / kappa
        with np.errstate(all="ignore"):
            below, above = (
                ratio.clip(upper=1) ** exponent,
                ratio.clip(lower=1) ** self.exponent_above,
            )
            values = factor * below * above * self.age_base**age
        return values.where(np.isfinite(values))


Index = Ratio | Egfr

_MALE, _FEMALE = [0.9, -0.302, 142], [0.7, -0.241, 142 * 1.012]
_CKD_EPI_2021 = {"1": _MALE, "male": _MALE, "2": _FEMALE, "female": _FEMALE}
_KNOWN: list[Index] = [
    Egfr("VNEGFR", ["LBXSCR", "RIDAGEYR", "RIAGENDR"], _CKD_EPI_2021, -1.2, 0.9938),
    Ratio("homa_ir", ["LBXGLU", "LBXIN"], [], divisor=405),
    Ratio("nlr", ["LBDNENO"], ["LBDLYMNO"]),
    Ratio("plr", ["LBXPLTSI"], ["LBDLYMNO"]),
    Ratio("sii", ["LBXPLTSI", "LBDNENO"], ["LBDLYMNO"]),
    Ratio("tg_hdl_ratio", ["LBXTR"], ["LBDHDD"]),
    Ratio("tyg_index", ["LBXTR", "LBXGLU"], [], divisor=2, is_logged=True),
]
INDICES = {index.name: index for index in _KNOWN}


def index_named(name: str) -> Index:
    if name not in INDICES:
        raise UserError(
            f"cohort.indices lists {name!r}, which is unknown. {suggestion(name, INDICES)}"
        )
    return INDICES[name]
