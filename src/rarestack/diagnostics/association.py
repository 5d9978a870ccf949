"""How strongly each predictor goes with the outcome, by four measures."""

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from rarestack.core.arrays import Array, sample_rows
from rarestack.diagnostics.describe import common_levels
from rarestack.encoding.rows import Rows
from rarestack.encoding.standard import StandardInputs
from rarestack.settings.sections import Preprocess

MOST_ROWS = 50_000
DISTANCE_ROWS = 2000
MOST_DISTANCE_COLUMNS = 60
BINS = 16
MATRIX_INPUTS = 21
_COLUMNS = [
    "column", "level", "pearson", "spearman", "mutual_information", "relative_information",
    "distance_correlation",
]  # fmt: skip


def associations(
    predictors: pd.DataFrame, outcome: pd.Series, person: Array | None, seed: int
) -> pd.DataFrame:
    """Each on the rows where the predictor is known.

    A category has mutual information; one of two levels also correlates, as 1 at its `level`.
    """
    rows = sample_rows(len(predictors), MOST_ROWS, seed)
    predictors, outcome = predictors.iloc[rows], outcome.iloc[rows].astype(float)
    table, person = [], None if person is None else person[rows]
    for name, column in predictors.items():
        x, y = column.dropna(), outcome[column.notna()]
        both_vary = x.nunique() > 1 and y.nunique() > 1
        information = normalized_mutual_info_score(_bins(x), _bins(y)) if both_vary else 0.0
        entry = {"column": name, "mutual_information": information}
        if both_vary and column.dtype.kind != "f" and _has_two_common_levels(column, person):
            entry["level"], x = x.max(), (x == x.max()) * 1.0
        if both_vary and x.dtype.kind == "f":
            entry |= {"pearson": x.corr(y), "spearman": x.rank().corr(y.rank())}
        table.append(entry)
    ranked = pd.DataFrame(table).reindex(columns=_COLUMNS)
    ranked["relative_information"] = ranked["mutual_information"] / (
        ranked["mutual_information"].max() or 1
    )
    ranked = ranked.sort_values(
        "mutual_information", ascending=False, kind="stable", ignore_index=True
    )
    numbers = ranked.loc[ranked["pearson"].notna() & ranked["level"].isna(), "column"]
    for place, name in numbers.head(MOST_DISTANCE_COLUMNS).items():
        known = np.flatnonzero(predictors[name].notna())
        chosen = known[sample_rows(len(known), DISTANCE_ROWS, seed)]
        pair = predictors[name].to_numpy()[chosen], outcome.to_numpy()[chosen]
        ranked.loc[place, "distance_correlation"] = distance_correlation(*pair)
    return ranked


def correlation_matrix(rows: Rows, ranked: list[str], settings: Preprocess) -> pd.DataFrame:
    """Among the one-hot inputs of the first `ranked` columns."""
    rows = rows.take(np.arange(min(len(rows), MOST_ROWS)))
    inputs = StandardInputs.fit(rows, settings.impute, settings.unknown_level)
    rank = pd.Index(ranked).get_indexer(rows.columns.names)[inputs.sources]
    # Rare levels are left out: they say little, and their names could identify someone.
    is_rare = rows.columns.is_categorical[inputs.sources] & (inputs.scale.mean * len(rows) < 10)
    order = np.argsort(rank, kind="stable")
    inputs = inputs.keeping(np.sort(order[~is_rare[order]][:MATRIX_INPUTS]))
    matrix = pd.DataFrame(inputs.encoder.encode(rows.X)).corr()
    names = pd.DataFrame({"input": inputs.names(rows.columns)})
    return names.join(matrix.rename(columns=lambda place: f"r_{place + 1}"))


def distance_correlation(x: Array, y: Array) -> float:
    """Székely's statistic. Quadratic in the rows, hence the sample."""
    a, b = (np.abs(v[:, None] - v) for v in (_standardised(x), _standardised(y)))
    row_a, row_b = a.mean(axis=1, dtype=float), b.mean(axis=1, dtype=float)

    def covariance(p: Array, row_p: Array, q: Array, row_q: Array) -> float:
        products = np.einsum("ij,ij->i", p, q).sum(dtype=float) / p.size
        return float(products - 2 * np.mean(row_p * row_q) + row_p.mean() * row_q.mean())

    scale = np.sqrt(covariance(a, row_a, a, row_a) * covariance(b, row_b, b, row_b))
    return float(np.sqrt(max(covariance(a, row_a, b, row_b), 0) / scale)) if scale else 0.0


def _has_two_common_levels(column: pd.Series, person: Array | None) -> bool:
    return column.nunique() == 2 and len(common_levels(column, person)) == 2


def _standardised(values: Array) -> Array:
    return ((values - values.mean()) / (values.std() or 1)).astype(np.float32)


def _bins(values: pd.Series) -> Array:
    if values.dtype.kind == "f" and values.nunique() > BINS:
        return np.searchsorted(np.quantile(values, np.arange(1, BINS) / BINS), values.to_numpy())
    codes, levels = pd.factorize(values, sort=True)
    # Rare levels share a bin; alone, each would seem to determine its rows' outcomes.
    common = np.argsort(-np.bincount(codes, minlength=len(levels)), kind="stable")[:BINS]
    return np.where(np.isin(codes, common), codes, len(levels))
