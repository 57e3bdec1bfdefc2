"""What the rules in workflow/study.smk ask of a study, in Snakemake's terms."""

import math
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from snakemake.io import ancient, report
from snakemake.logging import logger

from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.pace import announce
from frontrank.studies.framework.manifest import remove_outdated
from frontrank.studies.framework.packing import cost
from frontrank.studies.framework.sources import CHECKOUT
from frontrank.studies.framework.study import Study

OF_RANKING = ("methods", "own_methods", "options", "scenarios", "only", "scale", "grid", "solver")
# Start-up with a cold numba cache, and room for a slow node.
STARTUP_MINUTES, SLOWNESS = 5, 3


@contextmanager
def stopping_on_mistakes() -> Iterator[None]:
    """Snakemake would wrap any exception in a trace through its rules."""
    try:
        yield
    except DataError as error:
        sys.exit(f"Error: {error}")


@dataclass
class StudyRules:
    """Methods that take `wildcards` are called by Snakemake, and only if a target needs them.

    `needs` are files that a rule must make before any job. `takes` names the keys of the top level
    that the study reads beside those of its own part of the config.
    """

    workflow: Any
    study: Study
    needs: Sequence[str]
    takes: Collection[str]

    @cached_property
    @stopping_on_mistakes()
    def plan(self) -> Study:
        """Made once, by the Snakemake that the user started. Those in a cluster's jobs read it."""
        workflow, asked = self.workflow, self.workflow.dag_settings
        if not workflow.is_main_process:
            return Study.load(self.study.folder)
        # Only now, since a study may give its tasks as a generator that takes its time.
        study = replace(self.study, tasks=[*self.study.tasks], config_files=workflow.configfiles)
        if any(word.partition("=")[0] in ("--report", "--reporter") for word in sys.argv):
            return study.last_run()
        for key in workflow.config_settings.overwrite_config:
            if key in OF_RANKING and key not in (*self.takes, *study.settings):
                logger.warning(f"The {study.name} study makes no use of the config key {key}.")
        cores = None if workflow.non_local_exec else workflow.resource_settings.cores
        return study.planned(cores, asked.forceall or f"{study.name}_block" in asked.forcerun)

    def start(self) -> None:
        """Before the first job, and only for a study that this run has planned."""
        if "plan" in vars(self):
            remove_outdated(self.plan)
            self.plan.save()
            if self.plan.cores:
                announce(f"The {self.plan.name} study, at a guess", self.plan.seconds_left())

    def receipts(self, wildcards: Any) -> list[str]:
        jobs = range(1, len(self.plan.jobs) + 1) or ["none"]
        return [f"{self.plan.logs}/{job}.done" for job in jobs]

    def new_receipts(self, wildcards: Any) -> list[str]:
        """For the target. Snakemake makes no missing input of a summary that it finds finished."""
        return [] if self.plan.run == self.plan.manifest.get("run") else self.receipts(wildcards)

    def own_files(self, wildcards: Any) -> list[str]:
        """As inputs, so that `--archive` takes them."""
        return [*map(ancient, self.plan.own_files)]

    def minutes(self, wildcards: Any, attempt: int) -> int:
        seconds = cost(self.plan.jobs[int(wildcards.job) - 1])
        return math.ceil(STARTUP_MINUTES + SLOWNESS * seconds / 60) * 2 ** (attempt - 1)

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        tasks = (self.plan.tasks[block.task] for block in self.plan.jobs[int(wildcards.job) - 1])
        return max((task.memory_mb for task in tasks), default=1000) * 2 ** (attempt - 1)

    def summary_minutes(self, wildcards: Any) -> int:
        return 15 + sum(task.replications + 200 for task in self.plan.tasks) // 100_000

    @property
    def environment(self) -> str:
        own = CHECKOUT / f"envs/{self.study.name}.yaml"
        return str(own if own.exists() else CHECKOUT / "envs/frontrank.yaml")

    def captioned(self, result: str) -> Any:
        name, file = self.study.name, Path(self.study.folder, "summary", result)
        if not (kind := {".csv": "table", ".png": "figure"}.get(file.suffix)):
            return file
        captions = (CHECKOUT / "workflow/report" / each / f"{file.stem}.rst" for each in (name, ""))
        caption = next((str(each) for each in captions if each.exists()), None)
        return report(file, caption, category=name, labels={"result": file.stem, "kind": kind})
