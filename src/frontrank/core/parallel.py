"""Run independent tasks on threads, in a way that progress bars can follow."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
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
    if label:
        report_progress(label, 0, len(items))
    outcomes: list[Outcome] = []
    threads = min(thread_count(n_jobs), len(items))
    if threads <= 1:
        return _collect(map(task, items), outcomes, len(items), label)
    watcher, held, is_over = _watcher.get(), _cores.get(), Event()
    cores = held or Semaphore(thread_count(n_jobs))

    def run(place: int) -> Outcome:
        def relay(*report: Any) -> None:
            if is_over.is_set():
                raise CancelledError
            # As on one thread, only the earliest unfinished task is heard.
            if watcher and place == len(outcomes):
                watcher(*report)

        with cores, watching(relay):
            return task(items[place])

    with ExitStack() as afterwards:
        if held:  # A task that waits lends its core.
            held.release()
            afterwards.callback(held.acquire)
        pool = ThreadPoolExecutor(threads, initializer=_cores.set, initargs=(cores,))
        afterwards.callback(pool.shutdown, cancel_futures=True)
        afterwards.callback(is_over.set)
        return _collect(pool.map(run, range(len(items))), outcomes, len(items), label)


def run_steps(steps: Sequence[Callable[[], Any]], rows: int, n_jobs: int | None) -> list[Any]:
    """Run independent steps on a table, so that each fills the cores that the others leave idle."""
    return run_tasks(call, steps, jobs_for(rows, n_jobs))


def jobs_for(rows: float, n_jobs: int | None) -> int | None:
    """For tasks that each take a whole step on so many rows."""
    return n_jobs if rows >= LEAST_THREADED_ROWS else 1


def _collect(
    arriving: Iterator[Outcome], outcomes: list[Outcome], total: int, label: str | None
) -> list[Outcome]:
    for outcome in arriving:
        outcomes.append(outcome)
        if label:
            report_progress(label, len(outcomes), total)
    return outcomes
