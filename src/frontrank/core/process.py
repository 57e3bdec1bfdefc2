"""Settings for the processes that are ours: a command, a worker of the app, a workflow's job."""

import gc
import os
from collections.abc import Callable


def prepare_process() -> None:
    """Call it before the libraries load."""
    # Loading pandas and numba makes half a million objects that live to the end. Sweeping them for
    # cycles would take a fifth of a short run, and in a forked process it copies their pages too.
    gc.set_threshold(700_000)
    # Once glibc has freed a block this large, it reuses those of arrays in place of mapping each
    # anew. The pages of this one are never touched.
    bytes(32_000_000)
    # Analyses keep BLAS to one thread, but its others would still spin as the library loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def run_on_roomy_stack(work: Callable[[], object]) -> None:
    """CPython keeps frames in blocks of 16 kB, and maps and unmaps one whenever a call crosses the
    end of a block. A loop that happens to be at that depth, as one in numba's import can, then
    takes many times as long. An oversized frame gets a block with room for all that follow.
    """

    def call() -> None:
        work()

    call.__code__ = call.__code__.replace(co_stacksize=2**16)
    call()
