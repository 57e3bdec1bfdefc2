"""`python -m frontrank.studies`: the workflow's jobs, and `replay` for one replication."""
# ruff: noqa: E402

import argparse
import inspect
import os
import signal
import sys
from pathlib import Path

from frontrank.core.process import prepare_process, run_on_roomy_stack

prepare_process()

import pandas as pd

from frontrank.core.errors import DataError, SetupError, require_choice, require_count
from frontrank.core.registry import Entry
from frontrank.studies.framework.fingerprints import replication_seed
from frontrank.studies.framework.job import run_job
from frontrank.studies.framework.manifest import write_manifest
from frontrank.studies.framework.sources import Watch
from frontrank.studies.framework.study import Study
from frontrank.studies.framework.worker import Stopped, replicated


def replay(study: Study, case: str, method: str, replication: int) -> None:
    """Run one replication again, without a time limit and so that debuggers work."""
    require_choice("case", case, dict.fromkeys(task.case for task in study.tasks))
    tasks = {task.method: task for task in study.tasks if task.case == case}
    require_choice("method", method, tasks)
    require_count("The replication", replication)
    seed = replication_seed(study.config["seed"], case, replication)
    print(f"{case}, {method}, replication {replication}, seed {seed}", flush=True)
    rows = replicated(Entry(study.function("replicate")).load(), tasks[method].settings, seed)
    print(pd.DataFrame(rows).to_string(index=False))


def block(study: Study, receipt: Path) -> None:
    """A job of the workflow. What no retry can mend goes into its receipt, for the summary."""
    if receipt.parent.name != study.run:
        raise DataError("The workflow has been started anew since this job was planned.")
    # A scheduler's warning before it kills leaves the time to store what is finished.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The job was stopped."))
    problems = "".join(f"{problem}\n" for problem in run_job(study, int(receipt.stem) - 1))
    print(problems, end="")
    receipt.write_text(problems)


def summary(study: Study) -> None:
    """The workflow's last job."""
    from frontrank.studies.framework.summary import Summary, summarise

    receipts = study.logs.glob("*.done")
    if problems := dict.fromkeys(line for r in receipts for line in r.read_text().splitlines()):
        raise SetupError("\n".join(problems))
    whole = Summary.of(study)
    watch = Watch([], with_bystanders=True)
    summarise(whole)
    write_manifest(whole, watch.news())


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m frontrank.studies")
    commands = parser.add_subparsers(required=True)
    for command in (replay, block, summary):
        own = commands.add_parser(command.__name__, help=command.__doc__)
        own.set_defaults(command=command)
        own.add_argument("folder", help="the study's results, such as results/ranking")
        for parameter in [*inspect.signature(command).parameters.values()][1:]:
            own.add_argument(parameter.name, type=parameter.annotation)
    given = vars(parser.parse_args())
    sys.path.append(str(Path.cwd()))  # users' modules, which must not hide a library
    try:
        chosen, study = given.pop("command"), Study.load(given.pop("folder"))
        run_on_roomy_stack(lambda: chosen(study, **given))
    except (DataError, SetupError, Stopped) as error:
        sys.exit("\n".join([str(error), *getattr(error, "__notes__", [])]))
    # Every file is closed and in place. Tearing numba and pandas down would only lengthen the job.
    sys.stdout.flush()
    os._exit(0)
