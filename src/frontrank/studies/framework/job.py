"""Run one job's blocks of replications, and store them as Parquet parts while they come."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import groupby

import pyarrow as pa

from frontrank import __version__
from frontrank.core.errors import DataError, SetupError
from frontrank.core.pace import Pace
from frontrank.studies.framework.fingerprints import replication_seed
from frontrank.studies.framework.frames import COMMON
from frontrank.studies.framework.manifest import processor
from frontrank.studies.framework.packing import Span, cost
from frontrank.studies.framework.parts import FORMAT_VERSION, PART_REPLICATIONS, write_part
from frontrank.studies.framework.sources import Sources
from frontrank.studies.framework.study import Study
from frontrank.studies.framework.task import Task
from frontrank.studies.framework.worker import Outcome, Worker

PART_SECONDS = 120


def run_job(study: Study, number: int) -> list[str]:
    """Returns what kept methods from running, which more time or memory would not mend."""
    sources, problems = Sources(), []
    # An earlier attempt may have finished some of it.
    spans = [
        (study.tasks[task], span)
        for task, first, last, _ in study.jobs[number]
        for span in study.progress(study.tasks[task], sources, first, last).missing
    ]
    finished = _announcer(study, number, spans)
    for (method, _), own in groupby(spans, lambda each: (each[0].method, each[0].own_files)):
        try:
            _run(study, [*own], finished)
        except (DataError, SetupError) as error:
            problems.append(f"{method} could not run: {error}")
    return problems


def _announcer(
    study: Study, number: int, spans: Sequence[tuple[Task, Span]]
) -> Callable[[Task], None]:
    """To be called after each replication. The tasks' guessed costs weigh the measured pace.

    On one machine, it tells the time of the whole run. A cluster's queue hides that.
    """

    def weight(task: Task) -> int:
        return max(round(task.seconds * 1e6), 1)

    pace, done = Pace(), 0
    total = sum(weight(task) * (last - first + 1) for task, (first, last) in spans)
    label = f"Job {number + 1} of {len(study.jobs)}"
    if study.cores:
        label = f"The {study.name} study"
        total = round(total * max(study.seconds_left() / cost(study.jobs[number]), 1))
    pace.announce_long_work(label, done, total)

    def finished(task: Task) -> None:
        nonlocal done
        done += weight(task)
        pace.announce_long_work(label, done, total)

    return finished


def _run(
    study: Study, spans: Sequence[tuple[Task, Span]], finished: Callable[[Task], None]
) -> None:
    calls = (
        (task.settings, replication_seed(study.config["seed"], task.case, number))
        for task, (first, last) in spans
        for number in range(first, last + 1)
    )
    worker = Worker(study.function("replicate"), spans[0][0], study.shared("time_limit"))
    with closing(worker.outcomes(calls)) as outcomes:
        for task, (first, last) in spans:
            while first <= last:
                held, due = {}, time.monotonic() + PART_SECONDS
                try:
                    for number in range(first, last + 1):
                        held[number] = next(outcomes)
                        finished(task)
                        if number % PART_REPLICATIONS == 0 or time.monotonic() > due:
                            break
                finally:  # also when the job is stopped
                    if held:
                        _store(study, task, held, worker)
                first += len(held)


def _store(study: Study, task: Task, held: dict[int, Outcome], worker: Worker) -> None:
    """A replication that failed has one row, with the reason under `failure`."""
    rows = []
    for number, outcome in held.items():
        shared = outcome._asdict() | {
            "case": task.case,
            "method": task.method,
            "replication": number,
            "cpu": processor(),
            "libraries": worker.libraries,
            "package_version": __version__,
            "format_version": FORMAT_VERSION,
        }
        del shared["rows"]
        rows += [shared | row for row in ([{}] if outcome.failure is not None else outcome.rows)]
    columns = {}
    for name in dict.fromkeys([*COMMON, *(name for row in rows for name in row)]):
        try:
            columns[name] = pa.array([row.get(name) for row in rows], COMMON.get(name))
        except (pa.ArrowException, OverflowError) as error:
            raise DataError(f"The column {name!r} of its rows cannot be stored: {error}") from None
    facts = {
        "run": study.run,
        "sources": worker.sources,
        "failed": [number for number, outcome in held.items() if outcome.failure is not None],
        "timed_out": [number for number, outcome in held.items() if outcome.timed_out],
        "time_limit": study.shared("time_limit"),
        "wall_seconds": sum(outcome.wall_seconds for outcome in held.values()),
    }
    write_part(study.stem(task), min(held), max(held), pa.table(columns), facts)
