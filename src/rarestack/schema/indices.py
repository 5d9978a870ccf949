"""Derived predictors, by the name that `cohort.indices` lists them under."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarestack.core.errors import UserError, suggestion


@dataclass(frozen=True)
class Index:
    inputs: tuple[str, ...]
    formula: Callable[..., pd.Series]

    def compute(self, columns: dict[str, pd.Series]) -> pd.Series:
        with np.errstate(all="ignore"):
            values = self.formula(*(columns[name] for name in self.inputs))
        return values.where(np.isfinite(values))


def _egfr(creatinine: pd.Series, age: pd.Series, sex: pd.Series) -> pd.Series:
    """CKD-EPI 2021, from creatinine in mg/dL."""
    spelt = sex.astype("str").str.casefold().str.removesuffix(".0")
    female = spelt.map({"1": 0.0, "male": 0.0, "2": 1.0, "female": 1.0}).astype(float)
    ratio = creatinine / (0.9 - 0.2 * female)
    low, high = ratio.clip(upper=1) ** (-0.302 + 0.061 * female), ratio.clip(lower=1) ** -1.2
    return 142 * low * high * 0.9938**age * (1 + 0.012 * female)


INDICES = {
    "VNEGFR": Index(("LBXSCR", "RIDAGEYR", "RIAGENDR"), _egfr),
    "homa_ir": Index(("LBXGLU", "LBXIN"), lambda glucose, insulin: glucose * insulin / 405),
    "nlr": Index(("LBDNENO", "LBDLYMNO"), lambda neutro, lympho: neutro / lympho),
    "plr": Index(("LBXPLTSI", "LBDLYMNO"), lambda platelets, lympho: platelets / lympho),
    "sii": Index(
        ("LBXPLTSI", "LBDNENO", "LBDLYMNO"),
        lambda platelets, neutro, lympho: platelets * neutro / lympho,
    ),
    "tg_hdl_ratio": Index(("LBXTR", "LBDHDD"), lambda triglycerides, hdl: triglycerides / hdl),
    "tyg_index": Index(
        ("LBXTR", "LBXGLU"), lambda triglycerides, glucose: np.log(triglycerides * glucose / 2)
    ),
}


def index_named(name: str) -> Index:
    if name not in INDICES:
        raise UserError(
            f"cohort.indices lists {name!r}, which is unknown. {suggestion(name, INDICES)}"
        )
    return INDICES[name]
