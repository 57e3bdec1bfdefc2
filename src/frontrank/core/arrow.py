"""Keep Arrow's own threads, which read and write Parquet, within `n_jobs`."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from frontrank.core.parallel import thread_count


@contextmanager
def arrow_threads(n_jobs: int | None) -> Iterator[None]:
    before = pa.cpu_count()
    pa.set_cpu_count(min(before, thread_count(n_jobs)))
    try:
        yield
    finally:
        pa.set_cpu_count(before)
