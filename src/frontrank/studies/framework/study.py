"""A study, what is finished of it, and the run that brings its results up to date.

Snakemake cannot judge that: it knows no file that a job read unannounced, and forgets what it knows
when results are copied. Jobs read plan.json, so a config that changes meanwhile never reaches them.
"""

import json
import re
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from frontrank.core.errors import DataError
from frontrank.core.files import atomic_path
from frontrank.studies.framework.fingerprints import fingerprint
from frontrank.studies.framework.packing import Block, Progress, cost, packed, runs
from frontrank.studies.framework.parts import Part, facts_of, stored_parts
from frontrank.studies.framework.sources import PACKAGE, Sources
from frontrank.studies.framework.task import Task

TABLE_ENDINGS, FIGURE_ENDINGS = ("csv", "md", "parquet", "tex"), ("png", "pdf")


@dataclass(frozen=True, kw_only=True)
class Study:
    """Its tasks, and the tables and figures that its summary writes; the first table is shown.

    `run` names a run, with its `jobs`. It is to `redo` "all" of earlier runs, or their "failures".
    The jobs share the `cores` of one machine, which are None on a cluster.
    """

    name: str
    config: dict[str, Any]
    tasks: Sequence[Task]
    tables: Sequence[str]
    figures: Sequence[str] = ()
    config_files: Sequence[str] = ()
    run: str = ""
    redo: str = ""
    jobs: Sequence[Sequence[Block]] = ()
    cores: int | None = None

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        try:
            stored = json.loads(Path(folder, "plan.json").read_text())
            stored["config"]["results"] = str(Path(folder).parent)
            stored["tasks"] = [Task(**task) for task in stored["tasks"]]
            stored["jobs"] = [[*map(Block._make, job)] for job in stored["jobs"]]
            return cls(**stored)
        except (OSError, TypeError, ValueError):
            raise DataError(f"{folder} has no plan.json that can be read. Run its study.") from None

    def save(self) -> None:
        stored = vars(self) | {"tasks": [*map(vars, self.tasks)]}
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_path(self.folder / "plan.json") as draft:
            draft.write_text(json.dumps(stored, default=str))

    @property
    def folder(self) -> Path:
        return Path(self.config["results"], self.name)

    @property
    def settings(self) -> dict[str, Any]:
        """Its own part of the config."""
        return self.config["own_studies"].get(self.name) or self.config.get(self.name) or {}

    @property
    def logs(self) -> Path:
        """Where the run's jobs leave their receipts, NUMBER.done."""
        return self.folder / "logs" / self.run

    def seconds_left(self) -> float:
        """Until the last job ends, by the guessed costs, if no job waits for a core in vain."""
        finished = {receipt.stem for receipt in self.logs.glob("*.done")}
        left = [cost(job) for number, job in enumerate(self.jobs, 1) if str(number) not in finished]
        return max([sum(left) / (self.cores or np.inf), *left])

    def shared(self, key: str) -> Any:
        """A key of the top level, unless the study has its own."""
        return self.settings.get(key, self.config[key])

    def function(self, role: str) -> str:
        """Where its `replicate` or its `summarise` is."""
        is_own = self.name in self.config["own_studies"]
        name = "own" if is_own else self.name
        in_folder = {"replicate": ".replication", "summarise": ".summary"}
        beside = {"replicate": "", "summarise": "_summary"}
        module = (in_folder if (PACKAGE / "studies" / name).is_dir() else beside)[role]
        return (is_own and self.settings.get(role)) or f"frontrank.studies.{name}{module}:{role}"

    @property
    def results(self) -> list[str]:
        """The files of its tables and figures. Every study lists its failures."""
        tables = dict.fromkeys([*self.tables, "failures"])
        files = [f"{name}.{ending}" for name in tables for ending in TABLE_ENDINGS]
        return files + [f"{name}.{ending}" for name in self.figures for ending in FIGURE_ENDINGS]

    @property
    def own_files(self) -> list[str]:
        return sorted({file for task in self.tasks for file in task.own_files})

    @property
    def key(self) -> str:
        """Stands for all in the config that shapes the tables."""
        seed = self.config["seed"]
        tasks = [(task.fingerprint(seed), task.replications, task.factors) for task in self.tasks]
        settings = {k: v for k, v in self.settings.items() if k != "replications_per_job"}
        return fingerprint(tasks, settings, self.shared("time_limit"), self.results)

    @property
    def manifest(self) -> dict[str, Any]:
        try:
            return json.loads((self.folder / "manifest.json").read_text())
        except (OSError, ValueError):
            return {}

    def stem(self, task: Task) -> Path:
        """How the paths of its parts begin. Dask's workers may stand in other folders."""
        name = task.fingerprint(self.config["seed"])
        return self.folder.absolute() / "parts" / task.case / task.method / name

    def progress(self, task: Task, sources: Sources, first: int = 1, last: int = 0) -> Progress:
        """Cover the replications with the parts that still hold, the newest edition first."""
        last, changed, seconds = last or task.replications, set(), []
        stored = [part for _, part in stored_parts(self.stem(task), first, last)]
        holders = np.full(last + 1, -1)  # by replication, the number of its part
        for number, part in enumerate(stored):
            unheld = part.first + np.flatnonzero(holders[part.first : part.last + 1] < 0)
            if unheld.size:
                facts = facts_of(part)
                seconds.append(facts["wall_seconds"] / (part.last - part.first + 1))
                changed |= (edited := sources.changed(facts["sources"]))
                redo = self.redo if facts.get("run") != self.run else ""
                has_more_time = (self.shared("time_limit") or np.inf) > (facts["time_limit"] or 0)
                holes = facts["failed"] if redo else facts["timed_out"] * has_more_time
                if not edited and redo != "all":
                    holders[unheld[~np.isin(unheld, holes)]] = number
        spans = runs(holders[first:], first)
        parts = [Part(stored[number].path, *span) for number, span in spans if number >= 0]
        missing = [span for number, span in spans if number < 0]
        return Progress(task, parts, missing, changed, sum(seconds) / max(len(seconds), 1))

    def planned(self, cores: int | None, redo_all: bool = False) -> Self:
        """A new run; or the last one, if nothing has changed since its summary."""
        self._check_tasks()
        run = f"{time.strftime('%Y%m%dT%H%M%S')}-{secrets.token_hex(2)}"
        redo = "all" if redo_all else "failures" * self.config["retry_failures"]
        new, sources = replace(self, run=run, redo=redo), Sources()
        found = [new.progress(task, sources) for task in self.tasks]
        jobs = packed(found, self.shared("replications_per_job"), self.config["job_minutes"], cores)
        if not jobs and self._is_summary_of([p for each in found for p in each.parts], sources):
            return self.last_run()
        return replace(new, jobs=jobs, cores=cores)

    def last_run(self) -> Self:
        """The one that made the tables, with nothing left to do in its jobs."""
        if (manifest := self.manifest).get("key") != self.key:
            raise DataError(
                f"The tables in {self.folder} were not made by this config. Give --report the "
                "same config as the run, which its manifest.json records, or run the study first."
            )
        return replace(self, run=manifest["run"], jobs=[[]] * manifest.get("jobs", 0))

    def _is_summary_of(self, parts: Sequence[Part], sources: Sources) -> bool:
        manifest, written = self.manifest, self.folder / "manifest.json"
        return (
            manifest.get("key") == self.key
            and manifest["parts"] == [[part.name, part.first, part.last] for part in parts]
            and not sources.changed(manifest["sources"] | manifest["summary_sources"])
            and all(Path(part.path).stat().st_mtime <= written.stat().st_mtime for part in parts)
        )

    def _check_tasks(self) -> None:
        if not self.tasks:
            raise DataError(f"The {self.name} study has nothing to run. See its config.")
        for (case, method), count in Counter((t.case, t.method) for t in self.tasks).items():
            if count > 1:
                raise DataError(f"The {self.name} study lists {case!r} with {method!r} twice.")
            for name in (case, method):
                if not re.fullmatch(r"\w[\w.+=-]*", name) or len(name.encode()) > 250:
                    raise DataError(
                        f"In the {self.name} study, {name!r} cannot name a folder. "
                        "Use at most 250 letters, digits and . _ + = -."
                    )
