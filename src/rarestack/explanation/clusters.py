"""Exploratory clusters of attributions: k-means on their principal components, and on UMAP."""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rarestack.core.arrays import Array
from rarestack.core.progress import tracked

LEAST_ROWS = 50
MOST_ROWS = 3000
NEIGHBOURS = 15
STABILITY_SEEDS = 3
SEPARATING_COLUMNS = 15
VIEWS = ("stack", "measurement")
PROJECTIONS = ("pca", "umap")


@dataclass(frozen=True)
class Clustering:
    points: pd.DataFrame
    summary: pd.DataFrame
    separating: pd.DataFrame


def cluster_tables(
    explained: dict[str, pd.DataFrame], event: Array, most: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Cluster each view that `explain_sample` gave. `event` is of the rows that it drew from."""
    if reason := why_not_cluster(explained["stack"]):
        return {"skipped": pd.DataFrame({"reason": [reason]})}
    views = [view for view in VIEWS if view in explained and not why_not_cluster(explained[view])]
    event, tables = event[explained["sample"]["row"]], dict[str, pd.DataFrame]()
    for view, projection in tracked(list(product(views, PROJECTIONS)), "Clustering"):
        found = cluster(explained[view], event, projection, most, seed)
        tables |= {f"{view}_{projection}_{part}": table for part, table in vars(found).items()}
    return tables


def why_not_cluster(values: pd.DataFrame) -> str | None:
    distinct = len(values.drop_duplicates())
    if distinct < LEAST_ROWS:
        return f"Clustering needs {LEAST_ROWS} different explained rows, and there are {distinct}."
    return "Clustering needs at least two predictors." if values.shape[1] < 2 else None


def cluster(
    values: pd.DataFrame, event: Array, projection: str, most: int, seed: int
) -> Clustering:
    """Choose k by silhouette; then repeat projection and k-means with other seeds."""
    from sklearn.metrics import adjusted_rand_score, silhouette_score

    values, event = values.head(MOST_ROWS), event[:MOST_ROWS]
    with threadpool_limits(1):
        points = _project(values.to_numpy(), projection, seed)
        options = {k: _k_means(points, k, seed) for k in range(2, min(most, len(points) // 10) + 1)}
        silhouettes = {k: silhouette_score(points, labels) for k, labels in options.items()}
        k = max(silhouettes, key=silhouettes.__getitem__)
        others = range(seed + 1, seed + 1 + STABILITY_SEEDS)
        again = [_k_means(_project(values.to_numpy(), projection, s), k, s) for s in others]
    # Numbered from the highest event rate down, so that the numbers mean something.
    rates = pd.Series(event).groupby(options[k]).mean()
    labels = rates.rank(ascending=False, method="first").astype(int).loc[options[k]].to_numpy()
    summary = pd.Series(event).groupby(labels).agg(rows="size", events="sum", event_rate="mean")
    summary["silhouette"] = silhouettes[k]
    summary["stability"] = np.mean([adjusted_rand_score(labels, other) for other in again])
    means = values.groupby(labels).mean().T
    separating = means.add_prefix("cluster_").assign(spread=means.std(axis=1, ddof=0))
    return Clustering(
        pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "cluster": labels}),
        summary.rename_axis("cluster").reset_index(),
        separating.nlargest(SEPARATING_COLUMNS, "spread").rename_axis("column").reset_index(),
    )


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
