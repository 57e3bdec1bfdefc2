"""Time the app in Chromium, from a click to what it shows, on the skewed tables of `limits.py`.

    python scripts/benchmarks/app.py [--sizes usual ten long wide] [COMMAND ...]

Times are elapsed seconds. The user takes long enough over the columns for the rehearsal to end.
"Python" is the script that the app shows, in a process that has loaded its kernels. "Command line"
is the command that it shows, with a report and a workbook. Memory is the sum of the peaks of the
server and its workers.
"""

import argparse
import contextlib
import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil
from measure import print_table, run_command
from playwright.sync_api import Page, sync_playwright
from tables import SIZES, Case, cases

FRONTRANK = [sys.executable, "-m", "frontrank"]
BROWSER_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
HEADERS = ["Command", "Table", "Open", "Its rows", "Findings", "Python", "Report", "Slowest table"]
HEADERS += ["Search", "A unit", "Workbook", "Command line", "MB"]


class Visit:
    """One tab on a server of its own."""

    def __init__(self, server: psutil.Process, page: Page) -> None:
        self.server, self.page = server, page

    @property
    def family(self) -> list[psutil.Process]:
        return [self.server, *self.server.children()]

    def until_idle(self) -> None:
        before = -1.0
        while before != (before := sum(sum(each.cpu_times()[:2]) for each in self.family)):
            time.sleep(0.3)

    def time(self, act: Callable[[], Any], until: Callable[[], Any]) -> float:
        self.until_idle()
        start = time.perf_counter()
        act()
        until()
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        return time.perf_counter() - start

    def shows(self, selector: str) -> Callable[[], Any]:
        return lambda: self.page.wait_for_function("s => document.querySelector(s)", arg=selector)

    def pane(self, screen: str, name: str, selector: str) -> float:
        button = self.page.query_selector(f"#{screen} .panes [value={name}]")
        return self.time(button.click, self.shows(selector))

    def choose(self, case: Case, file: Path) -> Iterator[float]:
        page = self.page
        yield self.time(
            lambda: page.set_input_files("#start [type=file]", file), self.shows("#columns")
        )
        yield self.pane("setup", "rows", "#setup td")
        self.pane("setup", "columns", "#columns")
        page.select_option("#command", case.command)
        self.until_idle()
        if more := page.query_selector("#all-roles"):
            self.time(more.click, self.until_idle)  # The roles move.
        if case.options and (search := page.query_selector("#column-search")):
            search.fill(*case.options.values())
        for name, value in case.options.items():
            if not page.is_checked(role := f"[data-name={name}][data-column={value}]"):
                page.locator(f"label:has({role})").click()

    def run(self) -> tuple[float, float]:
        """To the findings, and from there to the whole report."""
        page, framed = self.page, "s => frames[0]?.document.querySelector(s)"
        findings = self.time(
            lambda: page.click("#run"), lambda: page.wait_for_function(framed, arg="h1")
        )
        start = time.perf_counter()
        page.wait_for_function(framed, arg="img")
        return findings, time.perf_counter() - start

    def look_around(self) -> Iterator[float | None]:
        page, seconds = self.page, [self.pane("results", "rows", "#tables td")]
        for number in range(1, page.locator("#table option").count()):
            seconds.append(self.table(number))
        yield max(seconds)
        self.table(seconds.index(max(seconds)))
        yield self.time(
            lambda: page.fill("#results-search", "77"), self.has_rows("input[value='77']")
        )
        has_units = page.query_selector("#results .panes [value=units]")
        yield self.pane("results", "units", ".unit") if has_units else None
        page.click("#downloads summary")
        download = page.locator("[data-download='.xlsx']").click
        yield self.time(download, lambda: page.wait_for_event("download").path())

    def table(self, number: int) -> float:
        chosen = self.has_rows(f"option[value='{number}'][selected]")
        return self.time(lambda: self.page.select_option("#table", str(number)), chosen)

    def has_rows(self, control: str) -> Callable[[], Any]:
        """Once the server has drawn this control's new state."""
        return self.shows(f"#tables:not([aria-busy]) {control}")

    def in_python(self) -> float:
        self.pane("results", "code", "#python-text")
        script = self.page.inner_text("#python-text")
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            return self.time(lambda: exec(script, {}), lambda: None)

    def on_command_line(self) -> float:
        _, *words = shlex.split(self.page.inner_text("#command-text").replace("\\\n", ""))
        files = ["--report=out.html", "--out=out.xlsx", "--quiet"]
        return run_command([*FRONTRANK, *words, *files], stderr=subprocess.DEVNULL)[0]

    def megabytes(self) -> int:
        status = "".join(Path(f"/proc/{each.pid}/status").read_text() for each in self.family)
        return sum(map(int, re.findall(r"VmHWM:\s+(\d+)", status))) // 1024


def measure(page: Page, case: Case) -> list[Any]:
    file, command = case.write(), [*FRONTRANK, "app", "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().split()[-1])
            visit = Visit(server, page)
            opening, (findings, report) = [*visit.choose(case, file)], visit.run()
            looks, megabytes = [*visit.look_around()], visit.megabytes()
            if case.is_usual:
                visit.in_python()  # loads the kernels
            row = [*opening, findings, visit.in_python(), report, *looks, visit.on_command_line()]
        finally:
            server.terminate()
    print(case.command, case.label, *(each and round(each, 2) for each in row), megabytes)
    return [case.command, case.label, *row, megabytes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    asked = parser.parse_args()
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        page = browser.new_page()
        page.set_default_timeout(300_000)
        print_table(HEADERS, [measure(page, case) for case in cases(asked.commands, asked.sizes)])


if __name__ == "__main__":
    main()
