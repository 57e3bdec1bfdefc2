"""Partial frontiers, exactly: a weighted sum of the steps that single rivals allow along a ray.

A unit's rivals are the reference units that are no worse in the columns that its ray leaves alone.
"""

from collections.abc import Callable
from math import exp

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.hulls.free_disposal import steps_allowed
from frontrank.frontiers.hulls.program import Rays
from frontrank.solvers.simplex.basis import kernel

BATCH_CELLS = 200_000  # units times reference units: a batch stays in the cache
BLOCK = 512
FEW_POINTS = 10_000  # whose summaries are so quick that threads would only wait for each other

Summary = Callable[[Floats], float]  # of the rivals' steps, which it may reorder


def expected_best(draws: int, most_rivals: int) -> Summary:
    """Order-m: the mean of the longest step among so many rivals, drawn with replacement."""
    ratios = np.exp(-draws * np.log1p(1 / np.arange(1, most_rivals + 1)))
    # Below this share of the rivals, the chance is under exp(−45), which rounding would hide.
    negligible = exp(-45 / draws)

    def summary(steps: Floats) -> float:
        steps.sort()
        return _expected_longest(steps, ratios, int(negligible * (len(steps) - 1)))

    return summary


@kernel
def _expected_longest(rising: Floats, ratios: Floats, first: int) -> float:
    """Each gap between steps is lost with the chance that no draw is above it. From gap to gap,
    those chances are in the `ratios`."""
    lost = 0.0
    for gap in range(first, len(rising) - 1):
        lost = lost * ratios[gap] + (rising[gap + 1] - rising[gap]) * ratios[gap]
    return rising[-1] - lost


def quantile(level: float) -> Summary:
    """Order-α: the longest step that more than a share 1 − α of the rivals allow."""

    def summary(steps: Floats) -> float:
        place = max(len(steps) - 1 - int((1 - level) * len(steps) + 1e-9), 0)
        steps.partition(place)
        return steps[place]

    return summary


def partial_steps(
    rays: Rays, points: Floats, summary: Summary, n_jobs: int | None
) -> tuple[Floats, Ints]:
    """Each unit's step, which is NaN without rivals, and their number."""
    starts, directions = np.ascontiguousarray(rays.starts), np.ascontiguousarray(rays.directions)
    # In the order of a column that no ray moves, the search for rivals can stop early.
    key = int((directions > 0).sum(axis=0).argmin())
    points = points[np.argsort(points[:, key], kind="stable")]
    ends = np.searchsorted(points[:, key], starts[:, key], side="right")
    ends[directions[:, key] > 0] = len(points)
    padded = np.pad(points, [(0, -len(points) % BLOCK), (0, 0)])
    blocks = np.ascontiguousarray(padded.reshape(-1, BLOCK, points.shape[1]).transpose(0, 2, 1))
    steps, counts = np.empty(len(starts)), np.empty(len(starts), np.int64)
    batch = max(BATCH_CELLS // len(points), 16)

    def run(first: int) -> None:
        part = slice(first, first + batch)
        allowed = np.empty((len(ends[part]), len(padded)))
        _rivals_steps(blocks, starts[part], directions[part], ends[part], allowed, counts[part])
        lengths = (counts[part] * directions[part].any(axis=1)).tolist()
        steps[part] = [
            summary(row[:length]) if length else np.nan
            for row, length in zip(allowed, lengths, strict=True)
        ]

    is_long = len(points) > FEW_POINTS
    threads, label = (n_jobs, "Scoring units") if is_long else (1, None)
    run_tasks(run, range(0, len(starts), batch), threads, label)
    return steps, counts


@kernel
def _rivals_steps(
    blocks: Floats, starts: Floats, directions: Floats, ends: Ints, allowed: Floats, counts: Ints
) -> None:
    """Write each unit's rivals' steps to the start of its row of `allowed` (units, references).

    `blocks` is (blocks, variables, BLOCK). Only references before the unit's `ends` can be rivals.
    """
    counts[:] = 0
    # Each block serves all units while it is in the cache.
    for first in range(0, len(blocks) * BLOCK, BLOCK):
        for unit in range(len(starts)):
            if first >= ends[unit]:
                continue
            row, count = allowed[unit], counts[unit]
            steps = row[count : count + BLOCK]
            steps_allowed(blocks[first // BLOCK], starts[unit], directions[unit], steps)
            for place in range(min(BLOCK, ends[unit] - first)):
                step = steps[place]
                row[count] = step
                count += step > -np.inf
            counts[unit] = count
