"""Pack unfinished replications into jobs of about equal cost."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from frontrank.core.arrays import Ints
from frontrank.studies.framework.parts import Part
from frontrank.studies.framework.task import Task

Span = tuple[int, int]  # the first and the last replication
JOB_MINUTES = 12
# On one machine: several jobs a core, since costs are rough, but none that start-up outlasts.
JOBS_A_CORE, SHORTEST_JOB_SECONDS = 4, 2.0


class Progress(NamedTuple):
    """`changed` names the files that outdated a part. `seconds` is a replication's, if measured."""

    task: Task
    parts: list[Part]
    missing: list[Span]
    changed: set[str]
    seconds: float


class Block(NamedTuple):
    """Replications `first` to `last` of the task with this number, and the seconds they take."""

    task: int
    first: int
    last: int
    seconds: float


def cost(job: Sequence[Block]) -> float:
    return sum(block.seconds for block in job)


def runs(labels: Ints, first: int) -> list[tuple[int, Span]]:
    """Each stretch of equal labels, of which there is one a replication from `first` on."""
    bounds = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
    return [(int(labels[low]), (first + low, first + high - 1)) for low, high in pairwise(bounds)]


def packed(
    found: Sequence[Progress], size: int | None, minutes: float | None, cores: int | None
) -> list[list[Block]]:
    """Blocks of a `size` are jobs by themselves. The others are laid end to end and cut evenly."""
    costs = _costs(found)
    todo = [
        (number, first, last + 1 - first, each.task.replications_per_job or size)
        for number, each in enumerate(found)
        for first, last in each.missing
    ]
    # Method by method, since each needs a process of its own.
    todo.sort(key=lambda span: (found[span[0]].task.method, found[span[0]].task.own_files))
    total = sum(costs[number] * length for number, _, length, fixed in todo if not fixed)
    count = max(round(total / 60 / (minutes or JOB_MINUTES)), 1)
    if cores and cores > 1 and not minutes:
        count = max(count, min(JOBS_A_CORE * cores, int(total / SHORTEST_JOB_SECONDS)))
    jobs, elapsed = defaultdict[Any, list[Block]](list), 0.0
    for number, first, length, fixed in todo:
        if fixed:
            labels = np.arange(length) // fixed
        else:
            middles = elapsed + costs[number] * (np.arange(length) + 0.5)
            labels, elapsed = (
                (middles * count / total).astype(int),
                elapsed + costs[number] * length,
            )
        for label, (low, high) in runs(labels, first):
            block = Block(number, low, high, costs[number] * (high - low + 1))
            jobs[block if fixed else label].append(block)
    return [*jobs.values()]


def _costs(found: Sequence[Progress]) -> list[float]:
    """A measured time beats the guess, and corrects the guesses for its method's other tasks."""
    ratios = defaultdict(list)
    for each in found:
        if each.seconds and each.task.seconds:
            ratios[each.task.method].append(each.seconds / each.task.seconds)
    factors = {method: sum(each) / len(each) for method, each in ratios.items()}
    return [max(f.seconds or f.task.seconds * factors.get(f.task.method, 1), 1e-4) for f in found]
