"""Run independent tasks on threads, in a way that progress bars can follow."""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from operator import call
from threading import Event, Lock, Semaphore
from typing import Any, TypeVar

from frontrank.core.errors import require_count
from frontrank.core.pace import Pace

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Watcher = Callable[[str, int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=Pace().announce_long_work)
_reporting = Lock()
# Within a task, the cores that it shares with all others of the outermost `run_tasks`.
_cores: ContextVar[Semaphore | None] = ContextVar("cores", default=None)

# On fewer rows, whole steps spend longer waiting for Python's lock than a second thread gains.
LEAST_THREADED_ROWS = 2000
# On fewer cells, a slow first stage has only been compiling.
LEAST_STAGED_CELLS = 500_000


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Within the block, call `watcher(label, done, total)` as work advances; None is silent."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report_progress(label: str, done: int, total: int) -> None:
    if watcher := _watcher.get():
        with _reporting:
            watcher(label, done, total)


@contextmanager
def stages(label: str, cells: int) -> Iterator[Callable[[int], None]]:
    """For work on a table in unequal stages, which is long though none of them need be.

    After each, call what this yields with the percentage of the usual time that has then passed.
    """
    # Counted from 0, a first stage would set no pace.
    with _counting(label if cells >= LEAST_STAGED_CELLS else None, 1, 100) as reach:
        yield reach


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that this process may use."""
    if n_jobs is not None and n_jobs != -1:
        return require_count("The number of jobs", n_jobs)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_tasks(
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    n_jobs: int | None,
    label: str | None = None,
) -> list[Outcome]:
    """Apply `task` to each item and return the outcomes in the items' order.

    Threads gain only where the task releases the GIL. Tasks may run tasks in turn, on the same
    cores. Ctrl-C waits until each running task ends or reports progress, so let that be about a
    second. Draw seeds before the call: the outcome then does not depend on `n_jobs`.
    """
    outcomes: list[Outcome] = []
    source: AbstractContextManager[Iterator[Outcome]] = nullcontext(map(task, items))
    if min(thread_count(n_jobs), len(items)) > 1:
        source = _on_threads(task, items, n_jobs, outcomes)
    with _counting(label, 0, len(items)) as reach, source as arriving:
        for outcome in arriving:
            outcomes.append(outcome)
            if len(outcomes) < len(items):
                reach(len(outcomes))
    return outcomes


def run_steps(steps: Sequence[Callable[[], Any]], rows: int, n_jobs: int | None) -> list[Any]:
    """Run independent steps on a table, so that each fills the cores that the others leave idle."""
    return run_tasks(call, steps, jobs_for(rows, n_jobs))


def jobs_for(rows: float, n_jobs: int | None) -> int | None:
    """For tasks that each take a whole step on so many rows."""
    return n_jobs if rows >= LEAST_THREADED_ROWS else 1


@contextmanager
def _on_threads(
    task: Callable[[Item], Outcome], items: Sequence[Item], n_jobs: int | None, taken: Sized
) -> Iterator[Iterator[Outcome]]:
    """The outcomes as they arrive. `taken` holds those that the caller has so far."""
    watcher, held, is_over = _watcher.get(), _cores.get(), Event()
    cores = held or Semaphore(thread_count(n_jobs))

    def run(place: int) -> Outcome:
        def relay(*report: Any) -> None:
            if is_over.is_set():
                raise CancelledError
            # As on one thread, only the earliest unfinished task is heard.
            if watcher and place == len(taken):
                watcher(*report)

        with cores, watching(relay):
            return task(items[place])

    with ExitStack() as afterwards:
        if held:  # A task that waits lends its core.
            held.release()
            afterwards.callback(held.acquire)
        threads = min(thread_count(n_jobs), len(items))
        pool = ThreadPoolExecutor(threads, initializer=_cores.set, initargs=(cores,))
        afterwards.callback(pool.shutdown, cancel_futures=True)
        afterwards.callback(is_over.set)
        yield pool.map(run, range(len(items)))


@contextmanager
def _counting(label: str | None, start: int, total: int) -> Iterator[Callable[[int], None]]:
    """Work that fails also ends, or a caller that goes on would leave its bar standing."""

    def reach(done: int) -> None:
        if label:
            report_progress(label, done, total)

    reach(start)
    try:
        yield reach
    finally:
        reach(total)
