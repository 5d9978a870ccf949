"""Independent tasks, on this machine's cores or on a Dask cluster.

Each task computes on one thread, so no result depends on how many cores there are.
"""

import math
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from operator import call
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import ThreadpoolController, threadpool_limits

from rarestack.core.arrays import Array
from rarestack.core.errors import UserError
from rarestack.core.progress import tracked

T = TypeVar("T")

SCHEDULER_VARIABLE = "DASK_SCHEDULER_ADDRESS"
CONNECT_SECONDS = 10
ALL_CORES = -1
# No power of two, at which the columns of a block would compete for the same lines of the cache.
BLOCK_ROWS = 5000
# For work on one column at a time.
LONG_BLOCK_ROWS = 60_000

_inside_task = ContextVar("inside_task", default=False)
_scheduler: ContextVar[str | None] = ContextVar("scheduler", default=None)
_threads = ContextVar("threads", default=ALL_CORES)


@contextmanager
def compute_on(scheduler: str | None = None, threads: int | None = None) -> Iterator[None]:
    """Say where the enclosed work runs. An address in the environment overrides `scheduler`."""
    where = _scheduler.set(os.environ.get(SCHEDULER_VARIABLE) or scheduler)
    many = _threads.set(threads or ALL_CORES)
    try:
        yield
    finally:
        _scheduler.reset(where)
        _threads.reset(many)


def run_here(
    function: Callable[..., T], tasks: list[tuple[Any, ...]], title: str | None = None
) -> list[T]:
    """Call `function(*task)` for each task on local threads; the results keep their order."""
    return list(tracked(_stream_here(function, tasks), _outermost(title), len(tasks)))


def run_together(*functions: Callable[[], Any]) -> list[Any]:
    """Like `run_here`, for different functions."""
    return run_here(call, [(function,) for function in functions])


def run_anywhere(
    function: Callable[..., T], tasks: list[tuple[Any, ...]], title: str | None = None
) -> list[T]:
    """Like `run_here`, but on the Dask cluster when `compute_on` has named one."""
    return list(tracked(stream_anywhere(function, tasks), _outermost(title), len(tasks)))


def run_in_processes(
    function: Callable[..., T], tasks: list[tuple[Any, ...]], title: str
) -> list[T]:
    """Like `run_anywhere`, for long tasks with much Python in them, which threads take in turns."""
    workers = min(len(tasks), _cores())
    if workers < 2 or _scheduler.get() or _inside_task.get():
        return run_anywhere(function, tasks, title)
    with parallel_config("loky", n_jobs=workers, inner_max_num_threads=1, max_nbytes=None):
        return list(tracked(_stream(function, tasks), title, len(tasks)))


def stream_anywhere(function: Callable[..., T], tasks: list[tuple[Any, ...]]) -> Iterator[T]:
    """Like `run_anywhere`, yielding each result in its turn."""
    address = _scheduler.get()
    if address is None or _inside_task.get():
        yield from _stream_here(function, tasks)
    else:
        with _cluster(address):
            yield from _stream(_Parcel.open, [(_Parcel(function, task),) for task in tasks])


def in_blocks(function: Callable[[Array], Array], X: Array, rows: int = BLOCK_ROWS) -> Array:
    """Apply it to blocks of `rows` that fit the processor's cache, on all cores."""
    blocks = [(X[start : start + rows],) for start in range(0, len(X), rows)]
    return np.concatenate(run_here(function, blocks)) if blocks else np.empty(0)


def _outermost(title: str | None) -> str | None:
    return None if _inside_task.get() else title


def _stream_here(function: Callable[..., T], tasks: list[tuple[Any, ...]]) -> Iterator[T]:
    if _inside_task.get():
        yield from (function(*task) for task in tasks)
        return
    threads = _thread_count(len(tasks))
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        if threads == 1:
            yield from (_as_task(function, *task) for task in tasks)
            return
        # joblib's threads would do, but it looks for their results only every ten milliseconds.
        with ThreadPool(threads) as pool:
            yield from pool.imap(lambda task: _as_task(function, *task), tasks)


def _cores() -> int:
    """As in scikit-learn, -1 asks for all, and -2 for all but one."""
    asked = _threads.get()
    return asked if asked > 0 else max(cpu_count() + 1 + asked, 1)


def _thread_count(tasks: int) -> int:
    """Five folds on four cores share them, and finish sooner than if the fifth ran alone."""
    if tasks < 2:
        return 1
    cores = min(tasks, _cores())
    is_limited = _threads.get() != ALL_CORES
    return cores if is_limited or tasks > 4 * cores else math.ceil(tasks / (tasks // cores))


@lru_cache(1)
def _thread_pools(imported_modules: int) -> ThreadpoolController:
    """Finding them takes longer than scoring a row, and only an import can add one."""
    return ThreadpoolController()


def _stream(function: Callable[..., T], tasks: list[tuple[Any, ...]]) -> Iterator[T]:
    calls = (delayed(_as_task)(function, *task) for task in tasks)
    return Parallel(return_as="generator", batch_size=1)(calls)


def _as_task(function: Callable[..., T], *arguments: Any) -> T:
    token = _inside_task.set(True)
    try:
        return function(*arguments)
    finally:
        _inside_task.reset(token)


class _Parcel:
    """A task that the scheduler keeps, so that it can be sent again if its worker dies.

    joblib would move large arguments to one worker, to be lost with it. It leaves alone what it
    cannot weakly reference, hence the slots.
    """

    __slots__ = ("arguments", "function")

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments = function, arguments

    def open(self) -> Any:
        threadpool_limits(1, "blas")  # never restored: the worker's other threads rely on it too
        return self.function(*self.arguments)


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            f"The Dask scheduler {address} is set, but Dask is not installed. "
            "Install rarestack with its `dask` extra, or remove the address."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address}. Start it, or clear {SCHEDULER_VARIABLE} "
            "and compute.scheduler to run on this machine."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise UserError(f"The Dask scheduler at {address} has no workers. Start one.") from None
        with parallel_config("dask", n_jobs=-1), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
