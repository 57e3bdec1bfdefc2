"""In a worker: run a job, keep its result, and show and save that."""

import logging
import shutil
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from frontrank.app.choices import Order
from frontrank.app.rehearsal import rehearse
from frontrank.app.shown import Shown
from frontrank.app.views import Outcome, Rehearsal
from frontrank.commands.compiling import explaining_compilation
from frontrank.commands.job import Job
from frontrank.commands.outlook import Outlook
from frontrank.commands.recipe import as_command, as_python
from frontrank.commands.table import COMMANDS
from frontrank.core.messages import Speller
from frontrank.core.parallel import watching
from frontrank.output.write import ENDINGS, PAGES
from frontrank.result import Result

NEWS_SECONDS = 0.1


class _Announcements(logging.Handler):
    """Work that cannot report its progress logs beforehand how long it will take."""

    def __init__(self, tell: Callable[..., None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        self._tell(record.getMessage())


class Analyst:
    _shown: Shown

    def __init__(self, tell: Callable[..., None]) -> None:
        self._tell, self._told = tell, 0.0
        self._rehearsed: set[Rehearsal] = set()
        self._n_jobs: int | None = None
        logging.getLogger("frontrank").addHandler(_Announcements(tell))

    @property
    def result(self) -> Result:
        return self._shown.result

    def rehearse(self, plan: Rehearsal) -> None:
        """Tells when it starts to compile, and tells None at its end."""
        if plan not in self._rehearsed:
            self._rehearsed.add(plan)
            try:
                with explaining_compilation(self._tell):
                    if result := rehearse(plan):
                        Shown(result).report()
            finally:
                self._tell(None)

    def run(self, order: Order, speller: Speller) -> Outcome:
        job = _job(order)
        self._tell("Reading the table")
        analysis = job.read()
        self._tell("Working")
        with self._telling_progress(), explaining_compilation(self._tell):
            result = analysis()
        job.source["file"], self._n_jobs = order.source.title, job.given.get("n_jobs")
        self._shown = shown = Shown(job.with_source(result).in_words_of(speller))
        endings = [each for each in ENDINGS if each not in PAGES[1:]]
        has_units = bool(shown.profiles)
        return Outcome(self.result.title, shown.listed, endings, has_units, *_recipes(order))

    def show(self, part: str, *arguments: Any) -> Any:
        """`part` is a method of `Shown`."""
        return getattr(self._shown, part)(*arguments)

    def save(self, folder: Path, stem: str, ending: str) -> Path:
        """Into an empty folder. A format with figures beside its file comes as an archive."""
        inner = folder / "result"
        inner.mkdir()
        with self._telling_progress():
            self.result.save(target := inner / f"{stem}{ending}", self._n_jobs)
        if [*inner.iterdir()] == [target]:
            return target
        return Path(shutil.make_archive(str(inner), "zip", inner))

    def _telling_progress(self) -> AbstractContextManager[None]:
        return watching(partial(self._progress, Outlook()))

    def _progress(self, outlook: Outlook, label: str, done: int, total: int) -> None:
        outlook.note(label, done, total)
        if not (news := outlook.now()):
            self._tell("Working")
        elif time.monotonic() - self._told > NEWS_SECONDS:
            self._told = time.monotonic()
            self._tell(*news)


def _job(order: Order, on_disk: bool = True) -> Job:
    file = str(order.source.path) if on_disk else order.source.name
    return Job(COMMANDS[order.command], file, order.given(on_disk), lambda note: None)


def _recipes(order: Order) -> tuple[str, str]:
    typed = order.typed | {name: each.name for name, each in order.others.items()}
    command = as_command(order.command, order.source.name, typed)
    python = as_python(_job(order, on_disk=False))
    if example := order.source.example:
        command = f"frontrank example {example}\n{command}"
        python = f"# First, in a terminal: frontrank example {example}\n{python}"
    return command, python
