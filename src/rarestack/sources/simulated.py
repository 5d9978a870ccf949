"""An NHANES-like cohort of any size, drawn from the aggregate figures in simulated.json.

Each row falls in one of four strata: men, then women, each with normal and then raised AST. A
Gaussian copula joins that stratum's marginals. Values go missing in blocks, by survey cycle and by
the fasting subsample, as they do in the survey. Race is drawn apart from everything else. No row
is a real person's.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from rarestack.sources.nhanes.answers import level_names
from rarestack.sources.nhanes.catalogue import default_predictors, readable_names
from rarestack.sources.table import Table

PROFILE = Path(__file__).with_suffix(".json")
AST, RACE = "LBXSASSI", "RIDRETH1"


def simulated_table(rows: int, seed: int, routine_panel: bool) -> Table:
    frame = simulate(rows, seed, routine_panel)
    return Table(
        frame,
        value_labels={RACE: level_names(frame[RACE])},
        readable_names=readable_names(),
        description="The data are simulated from NHANES aggregates, and describe no real person.",
        on_request=[AST, RACE],
    )


def simulate(rows: int, seed: int, routine_panel: bool = False) -> pd.DataFrame:
    from scipy.special import ndtri

    profile = json.loads(PROFILE.read_text())
    rng = np.random.default_rng(seed)
    stratum = rng.choice(4, rows, p=_shares(profile["stratum_sizes"]))
    cycle = rng.choice(len(profile["cycles"]), rows, p=_shares(profile["cycle_sizes"]))
    draws = {block: rng.random(rows) for block in ("fasting", "other")}
    # The panel's columns come last, so leaving them out changes none of the others.
    shown = [*default_predictors(routine_panel), AST]
    names = [name for name in profile["columns"] if name in shown]
    mixing = np.linalg.cholesky(np.array(profile["correlation"]))[: len(names), : len(names)]
    seeds = rng.spawn(len(names))
    scores = mixing @ np.array([own.standard_normal(rows) for own in seeds])
    grid = ndtri(profile["quantile_levels"])
    table = {"SEQN": np.arange(1.0, rows + 1), "RIAGENDR": 1.0 + stratum // 2}
    for name, score, own in zip(names, scores, seeds, strict=True):
        column = profile["columns"][name]
        values = np.empty(rows)
        for place, quantiles in enumerate(column["quantiles"]):
            values[stratum == place] = np.interp(score[stratum == place], grid, quantiles)
        draw = draws[column["block"]] if column["block"] else own.random(rows)
        measured = draw < np.array(column["measured"])[cycle]
        table[name] = np.where(measured, values.round(column["decimals"]), np.nan)
    table["LBXFER"] = table["LBDFERSI"]
    table["cycle"] = np.array(profile["cycles"], float)[cycle]
    table[RACE] = 1.0 + rng.choice(
        len(profile["race_sizes"]), rows, p=_shares(profile["race_sizes"])
    )
    return pd.DataFrame(table)[["SEQN", *shown, RACE, "cycle"]]


def _shares(sizes: list[int]) -> np.ndarray:
    return np.array(sizes) / sum(sizes)
