"""Cluster the attributions, on their principal components and on UMAP."""

import pandas as pd

from rarestack.core.progress import tracked
from rarestack.explanation import clusters
from rarestack.settings.sections import Cluster
from stages import store


def run(seed: int, cluster: Cluster) -> None:
    explained = store.load_tables("explanation")
    if reason := clusters.why_not_cluster(explained["stack"]):
        print(f"Skipped. {reason}")
        store.save_tables("clusters", {"skipped": pd.DataFrame({"reason": [reason]})})
        return
    event = store.load("split/validation_outcomes.parquet")["event"].to_numpy()[
        explained["sample"]["row"]
    ]
    views = [
        v
        for v in ("stack", "measurement")
        if v in explained and not clusters.why_not_cluster(explained[v])
    ]
    tables: dict[str, pd.DataFrame] = {}
    for view, projection in tracked(
        [(v, p) for v in views for p in clusters.PROJECTIONS], "Clustering"
    ):
        found = clusters.cluster(explained[view], event, projection, cluster.most, seed)
        tables |= {f"{view}_{projection}_{part}": table for part, table in vars(found).items()}
    store.save_tables("clusters", tables)
