"""Work on a long table's rows in parts: a sample, or blocks that fit in the cache."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import run_tasks

# With fewer, threads wait for Python's lock. Blocks never depend on `n_jobs`, and so no sum does.
BLOCK_ROWS = 40_000
PILOT_ROWS, LEAST_THINNING = 8000, 4


def pilot_sample(rows: int, units: Ints | None = None) -> Flags | None:
    """The rows of one unit in so many, if a fit to them costs little beside one to all."""
    if (step := rows // PILOT_ROWS) < LEAST_THINNING:
        return None
    return (np.arange(rows) if units is None else units) % step == 0


def blocks_of(rows: int, units: Ints | None = None) -> list[slice]:
    """Of about equal length. No unit is cut in two, if the rows have rising `units`."""
    starts = np.linspace(0, rows, -(-rows // BLOCK_ROWS), endpoint=False, dtype=int)
    if units is not None:
        starts = np.unique(np.searchsorted(units, units[starts]))
    return [slice(*ends) for ends in pairwise([*starts.tolist(), rows])]


def by_blocks(
    task: Callable[[slice], Any],
    shape: tuple[int, ...],
    n_jobs: int | None,
    blocks: Sequence[slice] | None = None,
) -> Floats:
    """An array with the rows on its last axis, of which the `task` gives a block at a time."""
    found = np.empty(shape)

    def fill(block: slice) -> None:
        found[..., block] = task(block)

    run_tasks(fill, blocks or blocks_of(shape[-1]), n_jobs)
    return found


def gram(columns: Floats, n_jobs: int | None, origins: Floats | None = None) -> Floats:
    """The sums of products of the (columns, rows), each less its origin."""

    def of(block: slice) -> Floats:
        part = columns[:, block] if origins is None else columns[:, block] - origins[:, None]
        return part.dot(part.T)  # `@` would hold Python's lock, as the result is small.

    return np.sum(run_tasks(of, blocks_of(columns.shape[1]), n_jobs), axis=0)
