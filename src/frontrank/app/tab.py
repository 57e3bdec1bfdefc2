"""One tab of the browser: its state, its two workers, and what each of the user's acts does."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from frontrank.app.choices import Choices, Order
from frontrank.app.doubts import Doubt, apply, doubt_of
from frontrank.app.files import Source
from frontrank.app.form import speller
from frontrank.app.views import Check, Outcome, Overview, Page, Progress, Rehearsal, Units, View
from frontrank.app.worker import Failure, Stopped, Worker
from frontrank.commands.compiling import COMPILING
from frontrank.commands.examples import FIRST_STEPS
from frontrank.commands.table import COMMANDS
from frontrank.data.bundled import EXAMPLES

WORKERS = {"reader": "frontrank.app.reader:Reader", "analyst": "frontrank.app.analyst:Analyst"}
PATIENCE_SECONDS = 2
SETTLING_SECONDS = 0.15  # Quick clicks and typing cause one check, not one each.


class Tab:
    """The browser's message {"do": "run"} calls `on_run`. Setting `changed` redraws the page."""

    def __init__(self, choices: Choices, folder: Path) -> None:
        self.choices, self._folder = choices, folder
        self.changed = asyncio.Event()
        self.screen = "start"
        self.panes = {"setup": "columns", "results": "report"}
        self.overview: Overview | None = None
        self.sheets: list[str] = []
        self.column_search = ""
        self.shows_all_roles = False
        self.check = Check([])
        self.failure: str | None = None
        self.progress: Progress | None = None
        self.saving: Progress | None = None
        self.outcome: Outcome | None = None
        self.ordered: Order | None = None  # what the outcome answers
        self.runs = 0
        self.table = 0
        self.views = {"setup": View(), "results": View()}
        self.pages: dict[str, Page] = {}
        self.unit_search = ""
        self.units: Units | None = None
        self._workers: dict[str, Worker] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._compiling: Rehearsal | None = None
        self._read_with: object = None

    def wake(self) -> None:
        """Start the workers, which load and compile while the user chooses."""
        self.worker("reader")
        if self.choices.source and self.screen == "start" and not self.overview:
            self.screen = "setup"
        self._after_change()

    def sleep(self) -> None:
        """End the workers. The choices stay."""
        for task in self._tasks.values():
            task.cancel()
        for name in [*self._workers]:
            self._dismiss(name)
        self.progress = None

    def worker(self, name: str) -> Worker:
        if name in self._workers and not self._workers[name].is_alive:
            self._dismiss(name)
        if name not in self._workers:
            self._workers[name] = Worker(WORKERS[name], self._folder)
        return self._workers[name]

    def act(self, message: dict[str, Any]) -> None:
        getattr(self, f"on_{message.pop('do')}")(**message)
        self.changed.set()

    @property
    def column_names(self) -> list[str]:
        return [each.name for each in self.overview.columns if each.name] if self.overview else []

    @property
    def obstacle(self) -> Doubt | None:
        message = self.failure or (self.overview and self.overview.doubt) or self.check.doubt
        return self._doubt(message) if message else None

    @property
    def notes(self) -> list[Doubt]:
        notes = self.check.notes or (self.overview.notes if self.overview else [])
        return [*map(self._doubt, dict.fromkeys(notes))]

    @property
    def can_run(self) -> bool:
        return bool(self.column_names) and not self.choices.lacking() and not self.progress

    @property
    def awaits_rows(self) -> bool:
        return (task := self._tasks.get("rows of results")) is not None and not task.done()

    # The file

    def take(self, source: Source, option: str = "") -> None:
        """The table, or the other file that an option takes."""
        if option:
            self.choices.others = self.choices.others | {option: source}
        else:
            self.on_cancel()
            if self.worker("reader").busy_seconds > PATIENCE_SECONDS:
                self._dismiss("reader")  # It is deep in a large file that is no longer wanted.
            reading = {*self.choices.reading()}
            answers = {k: text for k, text in self.choices.answers.items() if k not in reading}
            self.choices = replace(self.choices, source=source, answers=answers, others={})
            self.overview, self.sheets, self.check = None, [], Check([])
            self.screen, self.panes["setup"], self.column_search = "setup", "columns", ""
        self._after_change()

    def on_example(self, value: str) -> None:
        step = FIRST_STEPS[value]
        self.choices = Choices(step.command, roles=step.columns)
        self.take(Source(EXAMPLES[value], EXAMPLES[value].name, value))

    def on_forget(self, name: str) -> None:
        self.choices.others = {
            key: each for key, each in self.choices.others.items() if key != name
        }
        self._after_change()

    # The form

    def on_command(self, value: str) -> None:
        self.choices.ask(value)
        self._after_change()

    def on_role(self, name: str, column: str, checked: bool) -> None:
        self.choices.give_role(name, [column], checked)
        self._after_change()

    def on_rest(self, name: str) -> None:
        self.choices.give_role(name, self.unused_numbers)
        self._after_change()

    def on_answer(self, name: str, value: str) -> None:
        self.choices.answer(name, value)
        self._after_change()

    def on_switch(self, name: str, checked: bool) -> None:
        self.on_answer(name, "yes" if checked else "no")

    def on_tick(self, name: str, column: str, checked: bool) -> None:
        self.choices.tick(name, column, checked)
        self._after_change()

    def on_amount(self, name: str, column: str, value: str) -> None:
        self.choices.set_amount(name, column, value)
        self._after_change()

    def on_remedy(self, name: str, value: str) -> None:
        doubts = filter(None, [self.obstacle, *self.notes])
        for remedy in (each for doubt in doubts for each in doubt.remedies):
            if (remedy.name, remedy.label) == (name, value):
                apply(remedy, self.choices)
                self.check = Check([])
                self._after_change()
                return

    def on_find_column(self, value: str) -> None:
        self.column_search = value

    def on_all_roles(self) -> None:
        self.shows_all_roles = not self.shows_all_roles

    @property
    def unused_numbers(self) -> list[str]:
        roles = self.choices.roles
        used = {each for name in self.choices.declared for each in roles.get(name, [])}
        columns = self.overview.columns if self.overview else []
        return [c.name for c in columns if c.name and c.is_numeric and c.name not in used]

    # The work

    def on_run(self) -> None:
        if self.can_run:
            if self._compiling not in (None, self.choices.rehearsal()):
                self._dismiss("analyst")  # What it has compiled so far is on disk.
            self.failure = None
            self.progress = Progress(COMPILING if self._compiling else "Starting")
            self._start("run", self._run)

    def on_cancel(self) -> None:
        if self.progress:
            self._tasks["run"].cancel()
            self._dismiss("analyst")
            self.progress = None
            self._start("rehearsal", self._rehearse)

    async def save(self, folder: Path, stem: str, ending: str) -> Path:
        def hear(*news: Any) -> None:
            self.saving = Progress(*news) if news else None
            self.changed.set()

        try:
            return await self.worker("analyst").call("save", folder, stem, ending, hear=hear)
        finally:
            hear()

    # Looking around

    def on_screen(self, value: str) -> None:
        if {"start": True, "setup": self.choices.source, "results": self.outcome}[value]:
            self.screen = value

    def on_pane(self, value: str) -> None:
        self.panes[self.screen] = value
        self._look()
        if value == "units" and not self.units:
            self._show_unit(None)

    def on_unit(self, value: str) -> None:
        self.panes["results"] = "units"
        self._show_unit(value)

    def on_find_unit(self, value: str) -> None:
        self.unit_search = value
        self._show_unit(None)

    def _show_unit(self, name: str | None) -> None:
        async def fetch() -> None:
            self.units = await self.worker("analyst").call("show", "units", self.unit_search, name)

        self._start("units", fetch)

    def on_table(self, value: str) -> None:
        self.table = int(value)
        self._look(column=None, is_descending=False, start=0)

    def on_search(self, value: str) -> None:
        self._look(search=value, start=0)

    def on_sort(self, value: str) -> None:
        view = self.views[self.screen]
        is_descending = view.column == int(value) and not view.is_descending
        self._look(column=int(value), is_descending=is_descending, start=0)

    def on_page(self, value: str) -> None:
        self._look(start=int(value))

    def _look(self, **changes: Any) -> None:
        screen = self.screen
        view = self.views[screen] = self.views[screen]._replace(**changes)

        async def fetch() -> None:
            if screen == "setup":
                self.pages[screen] = await self.worker("reader").call("rows", view)
            elif self.outcome:
                self.pages[screen] = await self.worker("analyst").call(
                    "show", "rows", self.table, view
                )

        if self.panes[screen] == "rows":
            self._start(f"rows of {screen}", fetch)

    def _after_change(self) -> None:
        self.failure = None
        self._start("check", self._check)
        self._start("rehearsal", self._rehearse)
        self.changed.set()

    async def _check(self) -> None:
        if not self.choices.source:
            return
        if self.overview:
            await asyncio.sleep(SETTLING_SECONDS)
        if not self.overview or self._read_with != self.choices.reading():
            await self._read()
        if self.column_names and not self.choices.lacking():
            self.check = await self.worker("reader").call("check", self.choices.order())
        else:
            self.check = Check([])

    async def _read(self) -> None:
        reading, known = self.choices.reading(), self.column_names
        order = self.choices.order()._replace(typed=reading, others={})
        self.overview = overview = await self.worker("reader").call("overview", order)
        self._read_with, self.sheets = reading, max(self.sheets, overview.sheets, key=len)
        if self.column_names and self.column_names != known:
            self.choices.meet(self.column_names, overview.roles)
        self.views["setup"] = View()
        self.pages.pop("setup", None)
        if self.screen == "setup":
            self._look()
        self.changed.set()

    async def _rehearse(self) -> None:
        plan, analyst = self.choices.rehearsal(), self.worker("analyst")

        def hear(news: str | None) -> None:
            self._compiling = plan if news else None
            self._hear(news or "Starting")

        if COMMANDS[plan.command].reads_units:
            with suppress(Failure):
                await analyst.call("rehearse", plan, hear=hear)

    async def _run(self) -> None:
        order = self.choices.order()
        self._tasks["rehearsal"].cancel()
        try:
            outcome = await self.worker("analyst").call(
                "run", order, speller(self.choices), hear=self._hear
            )
        finally:
            if self._tasks["run"] is asyncio.current_task():
                self.progress = None
        self.outcome, self.ordered = outcome, order
        self.runs, self.table, self.views["results"] = self.runs + 1, 0, View()
        self.pages.pop("results", None)
        self.units, self.unit_search = None, ""
        self.screen, self.panes["results"] = "results", "report"

    def _hear(self, *news: Any) -> None:
        if self.progress:
            self.progress = Progress(*news)
            self.changed.set()

    def _start(self, kind: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """In place of earlier work of this kind, whose answer is no longer wanted."""

        async def guarded() -> None:
            try:
                await work()
            except Stopped:
                pass
            except Failure as failure:
                self.failure, self.screen = failure.args[0], "setup"
            except Exception:
                logging.exception("A fault in the app")
                self.failure = "A fault in frontrank. The terminal shows where."
            self.changed.set()

        if kind in self._tasks:
            self._tasks[kind].cancel()
        self._tasks[kind] = asyncio.create_task(guarded())

    def _dismiss(self, name: str) -> None:
        """With a worker goes what it holds."""
        if worker := self._workers.pop(name, None):
            worker.stop()
        if name == "reader":
            self._read_with = None
        else:
            self.outcome = self._compiling = None
            self.screen = "setup" if self.screen == "results" else self.screen

    def _doubt(self, message: str) -> Doubt:
        return doubt_of(message, self.choices, self.column_names, self.sheets)
