"""The artifacts that stages pass on, under data/. Each appears whole or not at all."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib

from rarestack.core.files import whole, write_json, write_metrics

if TYPE_CHECKING:
    import pandas as pd

    from rarestack.cohort.dataset import Dataset

DATA = Path("data")


def save(name: str, artifact: Any) -> None:
    if name.endswith(".json"):
        write_json(DATA / name, artifact)
        return
    with whole(DATA / name) as partial:
        if name.endswith(".parquet"):
            artifact.to_parquet(partial)
        else:
            joblib.dump(artifact, partial)


def load(name: str) -> Any:
    if name.endswith(".json"):
        return json.loads((DATA / name).read_text("utf-8"))
    if name.endswith(".parquet"):
        import pyarrow.parquet as pq

        # pandas would hand Arrow's threads a Python file, which can abort the process at exit.
        with pq.ParquetFile(DATA / name) as file:
            return file.read().to_pandas()
    return joblib.load(DATA / name)


def save_dataset(name: str, dataset: Dataset) -> None:
    """As two files, so that a stage can depend on the predictors without the outcomes."""
    save(f"{name}.parquet", dataset.predictors)
    save(f"{name}_outcomes.parquet", dataset.outcomes)


def load_dataset(name: str) -> Dataset:
    from rarestack.cohort.dataset import Dataset

    return Dataset(load(f"{name}.parquet"), load(f"{name}_outcomes.parquet"))


def load_exported_rows(rows: str) -> Dataset:
    """Those that `export.rows` names."""
    return load_dataset("cohort/all" if rows == "all" else "split/train")


def save_scores(path: str, name: str, by_partition: dict[str, Any]) -> None:
    import pandas as pd

    scores = pd.concat({part: pd.DataFrame({name: own}) for part, own in by_partition.items()})
    save(f"{path}/{name}.parquet", scores)


def load_scores(path: str, names: Iterable[str]) -> pd.DataFrame:
    """A column for each listed model, indexed by partition. A removed model's file may linger."""
    import pandas as pd

    return pd.concat([load(f"{path}/{name}.parquet") for name in names], axis=1)


def load_risks(baselines: list[str]) -> pd.DataFrame:
    """Of the stack, its members, the baselines and any existing scores."""
    import pandas as pd

    parts = [
        load("stack/risks.parquet"),
        load_scores("baselines", baselines),
        load("existing/risks.parquet"),
    ]
    return pd.concat([part for part in parts if part.shape[1]], axis=1)


def save_metrics(name: str, metrics: dict[str, Any], source: str) -> None:
    flag = {"simulated": True} if source == "simulated" and metrics else {}
    write_metrics(Path("metrics") / f"{name}.json", metrics | flag)
