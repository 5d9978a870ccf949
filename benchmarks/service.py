"""The rate and latency of `rarestack serve`, on loopback, with the default model of NHANES.

Usage: python -m benchmarks.service
"""

import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import requests

from benchmarks.common import RARESTACK, bench_split, show
from rarestack import RareStackClassifier

# Clients, rows in a request, requests, and whether they ask for reasons.
LOADS = [(1, 1, 200, False), (16, 1, 800, False), (16, 1000, 32, False), (1, 1, 50, True)]


def measure(url: str, rows: pd.DataFrame, clients: int, size: int, count: int, why: bool) -> dict:
    body = rows.head(size).to_json(orient="records")

    def seconds(_: int) -> float:
        start = time.perf_counter()
        requests.post(url + "predict", body, params={"explain": why}).raise_for_status()
        return time.perf_counter() - start

    seconds(0)
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        median, slow = 1000 * np.quantile(list(pool.map(seconds, range(count))), [0.5, 0.95])
    rate = count * size / (time.perf_counter() - start)
    load = {"clients": clients, "rows a request": size, "reasons": why}
    return load | {"rows a second": rate, "median ms": median, "95th percentile ms": slow}


def main() -> None:
    rows, part, graded = bench_split("nhanes", 0)
    y, train = rows.pop("target"), part == "train"
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.zip")
        RareStackClassifier().fit(rows[train], y[train], **graded).save(model)
        command = [*RARESTACK, "serve", model, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                results = [measure(url, rows[~train], *load) for load in LOADS]
            finally:
                server.terminate()
    show("The clients share the service's cores", pd.DataFrame(results), 0)


if __name__ == "__main__":
    main()
