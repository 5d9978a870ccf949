"""Cluster the attributions, on their principal components and on UMAP."""

from rarestack.explanation.clusters import cluster_tables
from rarestack.settings.sections import Cluster
from stages import store


def run(seed: int, cluster: Cluster) -> None:
    explained = store.load("explanation.joblib")
    event = store.load("split/validation_outcomes.parquet")["event"].to_numpy()
    store.save("clusters.joblib", cluster_tables(explained, event, cluster.most, seed))
