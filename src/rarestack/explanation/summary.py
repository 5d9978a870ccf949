"""What may leave data/ of a study's explanations: aggregates, and no line for a row."""

import pandas as pd

from rarestack.core.arrays import Tables
from rarestack.explanation.clusters import VIEWS


def explanation_tables(explained: Tables, clustered: Tables) -> Tables:
    tables = {name: table for name, table in clustered.items() if not name.endswith("_points")}
    tables |= {
        f"{view}_importance": importance(explained[view]) for view in VIEWS if view in explained
    }
    return tables | {name: table for name, table in explained.items() if name == "attention"}


def importance(values: pd.DataFrame) -> pd.DataFrame:
    size = values.abs().mean().sort_values(ascending=False, kind="stable")
    return pd.DataFrame({"column": size.index, "mean_abs_shap": size.array})
