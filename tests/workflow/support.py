"""Plan, run and read small studies, in this process or through Snakemake."""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pandas as pd

from frontrank.studies.efficiency.plan import efficiency_tasks
from frontrank.studies.families.plan import families_tasks
from frontrank.studies.framework.config import load_config
from frontrank.studies.framework.job import run_job
from frontrank.studies.framework.study import Study
from frontrank.studies.framework.summary import Summary, summarise
from frontrank.studies.hypotheses.plan import hypotheses_tasks
from frontrank.studies.own.plan import own_study
from frontrank.studies.own_data.plan import file_tasks
from frontrank.studies.ranking.plan import scenario_tasks

ROOT = Path(__file__).parents[2]
STATES = ROOT / "src/frontrank/data/examples/us_states_1986.csv"
STUDIES = sorted(path.stem for path in ROOT.glob("workflow/rules/*.smk"))
TASKS = {
    "ranking": scenario_tasks,
    "hypotheses": hypotheses_tasks,
    "own_data": file_tasks,
    "efficiency": efficiency_tasks,
    "families": families_tasks,
}
# What differs between two runs of one replication.
INCIDENTAL = ["seconds", "child_seconds", "wall_seconds", "method_seconds", "libraries"]
DEFAULTS = load_config(STUDIES)


def study(results, name="ranking", /, **changes):
    config = load_config(STUDIES, {"results": str(results)} | changes)
    declared = {"tasks": TASKS[name](config), "tables": []} if name in TASKS else None
    declared = declared or own_study(name, config)
    return Study(name=name, config=config, **declared | {"tasks": [*declared["tasks"]]})


def plan(results, name="ranking", /, cores=1, **changes):
    return study(results, name, **changes).planned(cores)


def pending(plan):
    blocks = (block for job in plan.jobs for block in job)
    return [(plan.tasks[n].case, plan.tasks[n].method, first, last) for n, first, last, _ in blocks]


def run(plan):
    assert not [problem for job in range(len(plan.jobs)) for problem in run_job(plan, job)]
    return Summary.of(plan)


def summarised(plan):
    """Each table of the summary, by name."""
    summarise(summary := run(plan))
    return {path.stem: pd.read_parquet(path) for path in summary.folder.glob("summary/*.parquet")}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(dedent(text))


def snakemake_command(folder, *arguments, root=ROOT):
    place = ["--snakefile", root / "Snakefile", "--directory", folder]
    return [str(word) for word in (sys.executable, "-m", "snakemake", *place, *arguments)]


def snakemake(folder, *arguments, succeeds=True, root=ROOT, **options):
    """Everything that Snakemake printed."""
    done = subprocess.run(
        snakemake_command(folder, *arguments, root=root),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        **options,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def job_counts(printed):
    return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", printed, re.MULTILINE)}


def part_files(folder, study="ranking"):
    return sorted(Path(folder, "results", study, "parts").glob("*/*/[!.]*.parquet"))


def contents(paths):
    """A part that was computed again has other seconds in it."""
    return {path: path.read_bytes() for path in paths}


def stored_rows(paths):
    """What parts hold, in an order that does not depend on the blocks."""
    rows = pd.concat(map(pd.read_parquet, paths)).drop(columns=INCIDENTAL, errors="ignore")
    return rows.sort_values(["case", "method", "replication", "input"], ignore_index=True)
