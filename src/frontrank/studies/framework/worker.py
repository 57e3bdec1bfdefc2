"""Replications run in a process of their own, so that one that hangs or crashes ends no other."""

import json
import multiprocessing
import os
import random
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np

from frontrank.core.errors import DataError, SetupError
from frontrank.core.registry import Entry
from frontrank.studies.framework.sources import Record, Watch, merge
from frontrank.studies.framework.task import Task

Call = tuple[dict[str, Any], int]  # settings and a seed
# These come from outside: from a scheduler, a user, or the system when memory runs out.
STOPS = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)
LEAST_WARM_UP_SECONDS = 10
LONGEST_MESSAGE = 1000
TIMED_OUT = "It passed its time limit"


class Stopped(BaseException):
    """A process was ended from outside. That is no failure of a method, and the job is retried."""


class Outcome(NamedTuple):
    seed: int
    rows: list[dict[str, Any]]
    failure: str | None
    wall_seconds: float
    seconds: float | None = None
    child_seconds: float | None = None

    @property
    def timed_out(self) -> bool:
        return (self.failure or "").startswith(TIMED_OUT)


class Worker:
    """For one method. `sources` and `libraries` say what it has read and loaded so far."""

    def __init__(self, replicate: str, task: Task, time_limit: float | None) -> None:
        self.sources: Record = {}
        self.libraries = "{}"
        self._replicate, self._task, self._limit = replicate, task, time_limit or 0
        self._process: Any = None
        self._warms_up = True

    def outcomes(self, calls: Iterator[Call]) -> Generator[Outcome]:
        """A forked process has its own copy of the calls to come, and runs through them."""
        try:
            for call in calls:
                while not self._process:
                    self._start(chain([call], calls))
                yield self._receive(call[1])
        finally:
            self._stop()

    def _start(self, calls: Iterator[Call]) -> None:
        self._pipe, theirs = multiprocessing.Pipe(duplex=False)
        fork = multiprocessing.get_context("fork")
        self._process = fork.Process(target=self._serve, args=(theirs, calls))
        self._process.start()
        theirs.close()
        self._receive(seed=0)
        if not self._process and not self._warms_up:
            raise SetupError(f"The process of {self._task.method} ends as its code is loaded.")
        self._warms_up &= bool(self._process)

    def _stop(self) -> int:
        """End the process with every program that it has started. Returns its exit code."""
        if not (process := self._process):
            return 0
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.join()
        self._process = None
        return process.exitcode

    def _receive(self, seed: int) -> Outcome:
        start = time.perf_counter()
        try:
            message = self._pipe.recv()
        except (EOFError, OSError):
            code, seconds = self._stop(), time.perf_counter() - start
            if -code == signal.SIGALRM:
                return Outcome(seed, [], f"{TIMED_OUT} of {self._limit:g} s.", self._limit)
            cause = signal.Signals(-code).name if code < 0 else f"code {code}"
            if -code in STOPS:
                raise Stopped(f"A replication was ended by {cause}.") from None
            return Outcome(seed, [], f"Its process ended with {cause}.", seconds)
        if isinstance(message, BaseException):
            raise message
        outcome, sources, self.libraries = message
        merge(self.sources, sources)
        return outcome

    def _serve(self, pipe: Connection, calls: Iterator[Call]) -> None:
        """In the forked process. The system ends it at its time limit, even in compiled code."""
        os.setpgid(0, 0)  # so that its programs can be found after its end
        threading.Thread(target=_end_with_the_job, daemon=True).start()
        os.register_at_fork(after_in_child=pipe.close)  # or a method's own forks would hide our end
        for each in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.SIG_DFL)
        watch = Watch(self._task.own_files)

        def run(function: Callable[..., Any], call: Call, limit: float) -> None:
            outcome = _outcome(function, *call, limit)
            sys.stdout.flush()
            pipe.send((outcome, watch.news(), _libraries(len(sys.modules))))

        try:
            for function in self._task.functions:
                Entry(function).load()
            replicate = Entry(self._replicate).load()
            if self._limit:
                _stop_clock_while_compiling()
            # A first call loads modules and kernels, which no replication should be charged for.
            own = getattr(sys.modules[replicate.__module__], "warm_up", lambda s: replicate(s, 0))
            limit = self._limit and max(self._limit, LEAST_WARM_UP_SECONDS)
            run(lambda s, _: (self._warms_up and own(s), [])[1], (self._task.settings, 0), limit)
            for call in calls:
                run(replicate, call, self._limit)
        except Stopped as stop:
            pipe.send(stop)
        except Exception as error:
            if not isinstance(error, DataError | SetupError):
                traceback.print_exc()
            pipe.send(SetupError(_message(error)))


def cpu_seconds() -> tuple[float, float]:
    """Of this process, and of the programs that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time(), children.ru_utime + children.ru_stime


def replicated(replicate: Callable[..., Any], settings: dict[str, Any], seed: int) -> Any:
    """Rows. Code that ignores its generator must not depend on what ran before it, either."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    rows = replicate(json.loads(json.dumps(settings)), seed)
    return [rows] if isinstance(rows, dict) else [*map(dict, rows)]


def _outcome(
    function: Callable[..., Any], settings: dict[str, Any], seed: int, limit: float
) -> Outcome:
    start, before, rows, failure = time.perf_counter(), cpu_seconds(), [], None
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        rows = replicated(function, settings, seed)
    except ImportError:  # which says nothing of the method, and passes once it is installed
        raise
    except (Exception, SystemExit) as error:
        failure = _message(error)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    own, children = (now - then for now, then in zip(cpu_seconds(), before, strict=True))
    return Outcome(seed, rows, failure, time.perf_counter() - start, own, children)


def _end_with_the_job() -> None:
    """In a group of its own, a worker gets no signal that ends the job's, as from a terminal."""
    if job := multiprocessing.parent_process():
        job.join()
        os.killpg(os.getpid(), signal.SIGKILL)


def _message(error: BaseException) -> str:
    kind = "" if isinstance(error, DataError | SetupError) else f"{type(error).__name__}: "
    return f"{kind}{error}"[:LONGEST_MESSAGE]


@lru_cache(maxsize=1)
def _libraries(module_count: int) -> str:
    """The versions of Python and of the loaded libraries, as JSON."""
    names = [name for name in sys.modules if name.isidentifier() and not name.startswith("_")]
    versions = {"python": sys.version.split()[0]} | {
        name: getattr(sys.modules[name], "__dict__", {}).get("__version__")
        for name in sorted({*names} - sys.stdlib_module_names)
    }
    return json.dumps({name: each for name, each in versions.items() if isinstance(each, str)})


def _stop_clock_while_compiling() -> None:
    from numba.core import event

    seconds_left = []

    class Pause(event.Listener):
        def on_start(self, _: Any) -> None:
            seconds_left.append(signal.setitimer(signal.ITIMER_REAL, 0)[0])

        def on_end(self, _: Any) -> None:
            signal.setitimer(signal.ITIMER_REAL, seconds_left.pop())

    event.register("numba:compiler_lock", Pause())
