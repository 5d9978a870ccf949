"""The artifacts that stages pass on, under data/. Each appears whole or not at all."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from rarestack.core.files import whole, write_json

DATA = Path("data")


def save(name: str, artifact: Any) -> None:
    if name.endswith(".json"):
        write_json(DATA / name, artifact)
        return
    with whole(DATA / name) as partial:
        if name.endswith(".parquet"):
            artifact.to_parquet(partial, index=False)
        else:
            joblib.dump(artifact, partial)


def load(name: str) -> Any:
    if name.endswith(".json"):
        return json.loads((DATA / name).read_text("utf-8"))
    return (pd.read_parquet if name.endswith(".parquet") else joblib.load)(DATA / name)


def save_tables(folder: str, tables: dict[str, pd.DataFrame]) -> None:
    (DATA / folder).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if len(table):
            save(f"{folder}/{name}.parquet", table)


def load_tables(folder: str) -> dict[str, pd.DataFrame]:
    return {path.stem: pd.read_parquet(path) for path in sorted((DATA / folder).glob("*.parquet"))}


def save_scores(name: str, by_partition: dict[str, Any]) -> None:
    """One file for the scores of several partitions: arrays, or frames with a column per model."""
    frames = [
        (own if isinstance(own, pd.DataFrame) else pd.DataFrame({"score": own})).assign(
            partition=part
        )
        for part, own in by_partition.items()
    ]
    save(name, pd.concat(frames))


def load_scores(name: str, partition: str) -> pd.DataFrame:
    scores = pd.read_parquet(DATA / name, filters=[("partition", "==", partition)])
    return scores.drop(columns="partition")


def gather_scores(folder: str, names: Iterable[str], partition: str) -> pd.DataFrame:
    """A column for each listed model. Never a glob: a removed model's file stays on disk."""
    return pd.DataFrame(
        {n: load_scores(f"{folder}/{n}.parquet", partition)["score"] for n in names}
    )


def all_risks(baselines: list[str], partition: str) -> pd.DataFrame:
    """The stack, its members, and the baselines."""
    own = load_scores("stack/risks.parquet", partition)
    return own.join(gather_scores("baselines", baselines, partition))


def save_metrics(name: str, metrics: dict[str, Any], source: str) -> None:
    flag = {"simulated": True} if source == "simulated" and metrics else {}
    write_json(Path("metrics") / f"{name}.json", metrics | flag)
