"""Timing, memory and printing for the benchmark scripts beside this file."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tabulate import tabulate


def seconds(
    work: Callable[[], Any],
    repeats: int = 3,
    warm_up: bool = True,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The median time of `work`, after one call that loads or compiles its kernels."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return sorted(times)[repeats // 2]


def run_command(command: Sequence[Any], **options: Any) -> tuple[float, float]:
    """Wall seconds, start-up included, and the peak megabytes of the command's largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def run_release(python: str, arguments: Sequence[Any], **options: Any) -> tuple[float, float]:
    """CPU seconds and peak megabytes of `frontrank`, in the release that this Python has."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if python != sys.executable:
        environment.pop("PYTHONPATH", None)
    command = [python, "-m", "frontrank", *arguments]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _, megabytes = run_command(command, env=environment, stderr=subprocess.DEVNULL, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, round(megabytes)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".3g"), end="\n\n", flush=True)
