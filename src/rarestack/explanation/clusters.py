"""Exploratory clusters of attributions: k-means on their principal components, and on UMAP.

k-means cuts up anything. Its groups count only if none is tiny, and if a valley lies between each
pair that a single cloud would not show.
"""

import sys
import warnings
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.special import bdtr
from threadpoolctl import threadpool_limits

from rarestack.core.arrays import Array, Tables
from rarestack.core.progress import announce, tracked

LEAST_ROWS = 50
MOST_ROWS = 3000
LEAST_CLUSTER_ROWS, LEAST_CLUSTER_SHARE = 20, 0.05
# Of the thinner of two clusters' density, the most that may lie halfway between them.
HIGHEST_VALLEY = 0.5
NEIGHBOURS = 15
STABILITY_SAMPLES, STABILITY_SHARE = 3, 0.8
SEPARATING_COLUMNS = 15
VIEWS = ("stack", "measurement")
PROJECTIONS = ("pca", "umap")


def cluster_tables(explained: Tables, event: Array, most: int, seed: int) -> Tables:
    """Cluster each view that `explain_sample` gave. `event` is of the rows that it drew from."""
    event = event[explained["sample"]["row"]]
    if reason := why_not_cluster(explained["stack"], event):
        return {"skipped": pd.DataFrame({"reason": [reason]})}
    views = [view for view in VIEWS if view in explained and not _why_too_few(explained[view])]
    if "umap" not in sys.modules:
        announce("Loading UMAP. In a new environment it first compiles, for up to a minute.")
    tables: Tables = {}
    for view, projection in tracked(list(product(views, PROJECTIONS)), "Clustering"):
        found = cluster(explained[view], event, projection, most, seed)
        tables |= {f"{view}_{projection}_{part}": table for part, table in found.items()}
    return tables


def why_not_cluster(values: pd.DataFrame, event: Array) -> str | None:
    from scipy.stats import mannwhitneyu

    if reason := _why_too_few(values):
        return reason
    score = values.sum(axis=1).to_numpy()
    events, others = score[event == 1], score[event == 0]
    if np.ptp(event) and mannwhitneyu(events, others, alternative="greater").pvalue < 0.01:
        return None
    return "On the explained rows the model is not clearly better than chance."


def cluster(values: pd.DataFrame, event: Array, projection: str, most: int, seed: int) -> Tables:
    """The `points`; and if there are clear clusters, their `summary` and `separating` columns."""
    from sklearn.metrics import adjusted_rand_score, silhouette_score

    values, event = values.head(MOST_ROWS), event[:MOST_ROWS]
    X, rng = values.to_numpy(), np.random.default_rng(seed)
    # Else a few outliers would take a cluster, and an axis, to themselves.
    tamed = X.clip(*np.quantile(X, [LEAST_CLUSTER_SHARE / 2, 1 - LEAST_CLUSTER_SHARE / 2], axis=0))
    with threadpool_limits(1):
        points = _project(tamed, projection, seed)
        tables = {"points": pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "cluster": 1})}
        options = [_k_means(points, k, seed) for k in range(2, min(most, len(X) // 10) + 1)]
        clear = [labels for labels in options if _is_clear(X, tamed, labels, rng)]
        if not clear:
            return tables
        labels = max(clear, key=lambda own: silhouette_score(points, own))
        agreement = []
        for other in range(seed + 1, seed + 1 + STABILITY_SAMPLES):
            kept = rng.random(len(X)) < STABILITY_SHARE
            again = _k_means(_project(tamed[kept], projection, other), labels.max() + 1, other)
            agreement.append(adjusted_rand_score(labels[kept], again))
    # Numbered from the highest event rate down, so that the numbers mean something.
    rates = pd.Series(event).groupby(labels).mean()
    labels = rates.rank(ascending=False, method="first").astype(int).loc[labels].to_numpy()
    summary = pd.Series(event).groupby(labels).agg(rows="size", events="sum", event_rate="mean")
    summary["silhouette"] = silhouette_score(points, labels)
    summary["stability"] = np.mean(agreement)
    means = values.groupby(labels).mean().T
    separating = means.add_prefix("cluster_").assign(spread=means.std(axis=1, ddof=0))
    separating = separating.nlargest(SEPARATING_COLUMNS, "spread")
    return {
        "points": tables["points"].assign(cluster=labels),
        "summary": summary.rename_axis("cluster").reset_index(),
        "separating": separating.rename_axis("column").reset_index(),
    }


def _why_too_few(values: pd.DataFrame) -> str | None:
    distinct = len(values.drop_duplicates())
    if distinct < LEAST_ROWS:
        return f"Clustering needs {LEAST_ROWS} different explained rows, and there are {distinct}."
    return "Clustering needs at least two predictors." if values.shape[1] < 2 else None


def _is_clear(X: Array, tamed: Array, labels: Array, rng: np.random.Generator) -> bool:
    """Judged on the attributions themselves, since UMAP tears gaps of its own."""
    from sklearn.metrics import pairwise_distances_argmin

    if np.bincount(labels).min() < max(LEAST_CLUSTER_ROWS, LEAST_CLUSTER_SHARE * len(X)):
        return False
    if not _has_valleys(X, labels, _centres(tamed, labels)):
        return False
    # Choosing a cut makes a valley, most of all among many columns. So cut one half of the rows,
    # and look for the valleys in the other.
    cut, tested = np.array_split(rng.permutation(len(X)), 2)
    centres = _centres(tamed[cut], _k_means(tamed[cut], labels.max() + 1, int(rng.integers(2**31))))
    return _has_valleys(X[tested], pairwise_distances_argmin(tamed[tested], centres), centres)


def _centres(X: Array, labels: Array) -> Array:
    return pd.DataFrame(X).groupby(labels).mean().to_numpy()


def _has_valleys(X: Array, labels: Array, centres: Array) -> bool:
    """Whether few rows lie halfway between each two centres, beside those at the thinner one.

    The null is a single hump, of any skew, which has at least as many halfway.
    """
    for pair in combinations(range(len(centres)), 2):
        start, end = centres[list(pair)]
        along = (X[np.isin(labels, pair)] - start) @ (end - start) / ((end - start) ** 2).sum()
        first, middle, last = (int((np.abs(along - at) < 1 / 6).sum()) for at in (0, 0.5, 1))
        peak = min(first, last)
        if middle > HIGHEST_VALLEY * peak or bdtr(middle, middle + peak, 0.5) > 0.01:
            return False
    return len(centres) > 1


def _k_means(points: Array, k: int, seed: int) -> Array:
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=4, random_state=seed).fit_predict(points)


def _project(values: Array, projection: str, seed: int) -> Array:
    if projection == "pca":
        from sklearn.decomposition import PCA

        return PCA(2, random_state=seed).fit_transform(values)
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP

    # Exact neighbours are instant at this size, and spare UMAP compiling its own search.
    distances, neighbours = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(values).kneighbors(values)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # it warns that it cannot place new rows
        return UMAP(
            NEIGHBOURS,
            n_epochs=100,
            init="pca",
            random_state=seed,
            n_jobs=1,
            compatibility_layout=True,
            precomputed_knn=(neighbours, distances.astype(np.float32)),
        ).fit_transform(values)
