"""The workflow's own costs: planning, starting, and aggregating; and the size of a cluster's jobs.

`python workflow.py CHECKOUT` compares a run's fixed cost with another checkout that has its .venv.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from measure import print_table, run_command

from frontrank.studies.framework.config import load_config
from frontrank.studies.framework.parts import write_part
from frontrank.studies.framework.study import Study
from frontrank.studies.ranking.plan import scenario_tasks
from frontrank.studies.ranking.replication import replicate, warm_up

ROOT = Path(__file__).parents[2]
METHODS = ["svf-pseudosamples", "svf-pfi", "svf-dov", "svf-br", "fdh-pseudosamples", "fdh-pfi"]
LOAD = """
import sys
from frontrank.studies.framework.study import Study
from frontrank.studies.framework.summary import Summary
summary = Summary.of(Study.load(sys.argv[1]))
"""
TABLES = f"""{LOAD}
import dask
from frontrank.studies.ranking.summary import tables
with dask.config.set(num_workers=1):
    tables(summary)
"""
PLAIN_DASK = f"""{LOAD}
import dask.dataframe as dd
keys = ["case", "method", "input", "position"]
dd.read_parquet([part.path for part in summary.parts], columns=keys).groupby(keys).size().compute()
"""


def planned(folder, **settings):
    """The ranking study's plan for a cluster."""
    config = load_config([], {"results": str(folder), **settings})
    study = Study(
        name="ranking", config=config, tasks=[*scenario_tasks(config)], tables=["accuracy"]
    )
    return study.planned(cores=None)


def invented(folder, **settings):
    """A study's folder, with random rankings in the format of real parts."""
    plan, rng = planned(folder, methods=METHODS, **settings), np.random.default_rng(0)
    plan.save()
    facts = {"sources": {}, "failed": [], "timed_out": [], "time_limit": None, "wall_seconds": 1}
    for ((number, first, last, _),) in plan.jobs:
        task, count = plan.tasks[number], last - first + 1
        true = np.tile([1, 2, 3], count)
        positions = rng.permuted(true.reshape(count, 3), axis=1).ravel()
        constants = {"case": task.case, "method": task.method, "n": 50}
        constants["hyperparameters"] = json.dumps([{"C": 1.0, "epsilon": 0.1, "d": 25}] * 2)
        columns = {name: pa.repeat(value, 3 * count) for name, value in constants.items()} | {
            "replication": np.arange(first, last + 1).repeat(3),
            "seed": rng.integers(2**48, size=count).repeat(3),
            "method_seconds": rng.random(count).repeat(3),
            "input": pa.array(["x1", "x2", "x3"]).take(true - 1),
            "score": rng.random(3 * count),
            **dict.fromkeys(["rank", "position"], positions),
            **dict.fromkeys(["true_rank", "true_position"], true),
            **dict.fromkeys(["correct", "correct_with_ties"], positions == true),
        }
        write_part(plan.stem(task), first, last, pa.table(columns), facts)
    return plan.folder


def measured(command, **options):
    """Elapsed seconds, CPU seconds and megabytes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall, memory = run_command(command, stderr=subprocess.DEVNULL, **options)
    return wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, memory


def python(*arguments):
    return measured([sys.executable, *arguments])[1:]


def aggregation(label, target, folder):
    peer_seconds, peer_memory = python("-c", PLAIN_DASK, folder)
    seconds, memory = python("-c", TABLES, folder)
    yield f"{label}: all tables", target, seconds, peer_seconds / seconds, memory
    seconds, memory = python("-m", "frontrank.studies", "summary", folder)
    yield f"{label}: with figures and manifest", target, seconds, None, memory
    yield f"{label}: dask's read_parquet, one table", None, peer_seconds, 1, peer_memory


def dry_run(label, target, folder, *settings):
    place = ["--snakefile", ROOT / "Snakefile", "--directory", folder]
    seconds, memory = python("-m", "snakemake", "-n", *place, "--config", *settings)
    return f"Planning {label} (snakemake -n)", target, seconds, None, memory


def fixed_costs(folder, other):
    """One replication from start to summary, as the median of runs that take turns."""
    (folder / "Snakefile").write_text('rule nothing:\n    shell: "true"\n')
    runs = {"This checkout": (sys.executable, ROOT), "An empty Snakefile": (sys.executable, folder)}
    runs |= {"The other checkout": (other / ".venv/bin/python", other)} if other else {}
    # The first turn compiles bytecode and kernels, outside both checkouts.
    environment = os.environ | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    environment |= dict.fromkeys(["NUMBA_CACHE_DIR", "PYTHONPYCACHEPREFIX"], str(folder / "cache"))
    times = {name: [] for name in runs}
    for turn in range(6):
        for number, (name, (program, root)) in enumerate(runs.items()):
            command = [program, "-m", "snakemake", "--snakefile", root / "Snakefile"]
            command += ["--directory", folder / f"{turn}-{number}", "--profile"]
            command += [ROOT / "profiles/local", "--config", "only=2", "methods=consensus"]
            times[name].append(measured([*command, "replications=1"], env=environment)[:2])
    medians = {name: np.median(each[1:], axis=0) for name, each in times.items()}
    return [(name, *each, *(each / medians["This checkout"])) for name, each in medians.items()]


def job_sizes(label, folder, **settings):
    """Before any pilot run. Each task's true cost is scaled up from one replication."""
    plan, costs = planned(folder, **settings), []
    for task in plan.tasks:
        warm_up(task.settings)
        start = time.process_time()
        replicate(task.settings, 1)
        costs.append(time.process_time() - start)
    minutes = [sum(costs[b.task] * (b.last - b.first + 1) for b in job) / 60 for job in plan.jobs]
    return label, len(minutes), min(minutes), np.median(minutes), max(minutes)


def main(folder, other=None):
    print_table(
        ["A run's fixed cost", "Seconds", "CPU seconds", "× seconds", "× CPU"],
        fixed_costs(folder, other),
    )
    small = invented(folder / "small", replications_per_job=1)
    large = invented(folder / "large", replications=50_506, replications_per_job=10_000)
    rows = [
        *aggregation("3,300 small files", "10 s", small),
        *aggregation("10 million rows", "2,000 MB", large),
        dry_run("3,300 jobs", None, folder / "plan", "replications_per_job=1"),
        dry_run("a million replications", "20 s, 1,000 MB", folder / "plan", "replications=15152"),
        dry_run("66 million", None, folder / "plan", "replications=1000000"),
    ]
    print_table(
        ["Workflow, start-up included", "Target", "CPU seconds", "× plain Dask", "MB"], rows
    )
    # Last, since a child's peak memory starts at this process's.
    large = {"1": {"n": 500, "weights": [0.6, 0.3], "irrelevant": 1}}
    rows = [
        job_sizes("The default study", folder),
        job_sizes("Adding svf-br", folder, methods=["svf-br"]),
        job_sizes("A million replications", folder, replications=15_152),
        job_sizes("svf-br, 500 units", folder, methods=["svf-br"], scenarios=large),
    ]
    print_table(["Aim: 5 to 30 minutes", "Jobs", "Least*", "Median*", "Most*"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *(Path(name).absolute() for name in sys.argv[1:]))
