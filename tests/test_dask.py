"""A real scheduler and two workers, on loopback."""

import os
import socket
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from distributed import Client
from numpy.testing import assert_array_equal
from support import (
    dataset_of,
    lay_study,
    metrics_of,
    patients,
    recipe_with,
    run_stages,
)

from rarestack import UserError
from rarestack.core import parallel
from rarestack.model.predict import Request, predict_file
from rarestack.recipe.cross_validation import cross_validate


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture(scope="module")
def cluster():
    address = free_address()
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        ["scheduler", "--host", address, *local],
        *[["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local]] * 2,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *own], stderr=subprocess.DEVNULL)
        for own in commands
    ]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_study_on_the_cluster_gives_the_local_metrics(cluster, finished, tmp_path):
    before = tasks_done(cluster)
    study = lay_study(tmp_path, patients(), {"compute": {"scheduler": cluster.scheduler.address}})
    assert metrics_of(run_stages(study, until="evaluate")) == metrics_of(finished)
    assert tasks_done(cluster) - before == 4 * (3 + 1)  # each learner's folds, and its refit


def test_the_headlines_folds_run_on_the_cluster(cluster, tmp_path):
    own = {
        "headline": {"evidence": "cross_validation", "repeats": 1},
        "stack": {"learners": ["splines"]},
    }
    there, before = {"compute": {"scheduler": cluster.scheduler.address}}, tasks_done(cluster)
    studies = [
        lay_study(tmp_path / name, patients(), own, more)
        for name, more in (("a", {}), ("b", there))
    ]
    local, remote = (
        pd.read_parquet(run_stages(s, "evaluate") / "data/predictions.parquet") for s in studies
    )
    assert remote.equals(local)
    assert tasks_done(cluster) - before == 3 + 1 + 5


def test_a_folder_is_scored_on_the_cluster_in_order(cluster, model, tmp_path, monkeypatch):
    rows, before = patients(300, seed=2), tasks_done(cluster)
    (tmp_path / "in").mkdir()
    for part in range(3):
        rows[100 * part : 100 * part + 100].to_parquet(tmp_path / f"in/{part}.parquet")
    monkeypatch.setenv(parallel.SCHEDULER_VARIABLE, cluster.scheduler.address)
    with parallel.compute_on():
        predict_file(model, tmp_path / "in", tmp_path / "out.parquet", Request())
    scores = pd.read_parquet(tmp_path / "out.parquet")
    assert scores["id"].equals(rows["id"])
    assert_array_equal(scores["probability"], model.predict_proba(rows)[:, 1])
    assert tasks_done(cluster) - before == 3


def test_cross_validation_survives_a_killed_worker(cluster):
    recipe, pids, killed = recipe_with(), cluster.run(os.getpid), []
    local = cross_validate(dataset_of(), recipe, 6)

    def kill_a_busy_worker():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            busy = [worker for worker, tasks in cluster.processing().items() if tasks]
            if busy:
                os.kill(pids[busy[0]], 9)
                killed.append(busy[0])
            time.sleep(0.02)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    with parallel.compute_on(cluster.scheduler.address):
        remote = cross_validate(dataset_of(), recipe, 6)
    killer.join()
    assert killed
    assert remote.equals(local)


def test_an_address_that_does_not_answer_is_refused(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    address = free_address()
    with (
        parallel.compute_on(address),
        pytest.raises(UserError, match=f"No Dask scheduler answers at {address}"),
    ):
        parallel.run_anywhere(abs, [(1,)])
