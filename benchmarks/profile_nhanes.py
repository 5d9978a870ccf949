"""Rebuild the aggregate figures that the simulated cohort is drawn from.

Usage: python -m benchmarks.profile_nhanes FOLDER_OF_CDC_FILES
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rarestack.settings.params import default_params
from rarestack.settings.sections import Data
from rarestack.sources.nhanes.catalogue import catalogue
from rarestack.sources.nhanes.read import Question, read_nhanes
from rarestack.sources.simulated import AST, PROFILE, RACE

LEVELS = [0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.99]
BLOCKS = {
    "fasting": ["LBXGLU", "LBXIN", "LBXTR", "LBDLDL"],
    "other": ["LBDFERSI", "LBDIRNSI", "LBDPCT"],
}


def marginal(adults: pd.DataFrame, name: str) -> dict[str, Any]:
    known = adults[name].dropna()
    decimals = next((d for d in (0, 1) if np.allclose(known, known.round(d))), 2)
    strata = adults.groupby("stratum")[name]
    return {
        "quantiles": [own.quantile(LEVELS).round(decimals + 1).tolist() for _, own in strata],
        "decimals": decimals,
        "measured": adults[name].notna().groupby(adults["cycle"]).mean().round(3).tolist(),
        "block": next((block for block, names in BLOCKS.items() if name in names), None),
    }


def copula(adults: pd.DataFrame, names: list[str]) -> np.ndarray:
    """Correlations of within-stratum normal scores, moved to the nearest valid matrix."""
    strata = adults.groupby("stratum")[names]
    scores = ndtri((strata.rank() - 0.5) / strata.transform("count"))
    values, vectors = np.linalg.eigh(scores.corr(min_periods=200).fillna(0))
    valid = vectors * values.clip(min=0.02) @ vectors.T
    return valid / np.sqrt(np.outer(valid.diagonal(), valid.diagonal()))


def main(folder: Path) -> None:
    data = Data(**default_params()["data"] | {"bridge_assays": False, "routine_panel": True})
    everyone = read_nhanes(folder, data, Question(AST, others=[RACE])).frame
    adults = everyone.query("RIDAGEYR >= 18 and LBXSASSI > 0")
    is_female = adults["RIAGENDR"] == 2
    adults["stratum"] = 2 * is_female + (adults["LBXSASSI"] > np.where(is_female, 43, 48))
    variables = [*catalogue()["predictors"], AST, *catalogue()["routine_panel"]]
    names = [name for name in variables if name not in ("RIAGENDR", "LBXFER")]
    cycles = adults["cycle"].value_counts().sort_index()
    profile = {
        "source": "Aggregates of NHANES 1999-2018 adults "
        "(US National Center for Health Statistics)",
        "stratum_sizes": adults["stratum"].value_counts().sort_index().tolist(),
        "cycles": cycles.index.astype(int).tolist(),
        "cycle_sizes": cycles.tolist(),
        "race_sizes": adults[RACE].value_counts().sort_index().tolist(),
        "quantile_levels": LEVELS,
        "columns": {name: marginal(adults, name) for name in names},
        "correlation": copula(adults, names).round(3).tolist(),
    }
    text = json.dumps(profile).replace("}, ", "},\n").replace("], [", "],\n[")
    PROFILE.write_text(text + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
