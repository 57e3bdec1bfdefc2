"""Time the app in Chromium, from a click to what it shows.

    python scripts/benchmarks/app.py [ROWS]

CPU is that of the server and its workers, without the browser's. The user takes long enough over
the columns for the rehearsal to end. The peer is the command that the app shows, with a report.
"""

import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from measure import print_table
from playwright.sync_api import Page, sync_playwright

from frontrank.data.bundled import EXAMPLES

FRONTRANK = [sys.executable, "-m", "frontrank"]
BROWSER_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


class Clock:
    def __init__(self, server: psutil.Process) -> None:
        self.server, self.rows = server, list[tuple[str, float, float]]()

    def cpu(self) -> float:
        family = [self.server, *self.server.children()]
        return sum(sum(each.cpu_times()[:4]) for each in family)

    def until_idle(self) -> None:
        before = -1.0
        while before != (before := self.cpu()):
            time.sleep(1)

    def start(self) -> tuple[float, float]:
        self.until_idle()
        return time.perf_counter(), self.cpu()

    def note(self, label: str, start: float, cpu: float) -> None:
        self.rows.append((label, time.perf_counter() - start, self.cpu() - cpu))

    def time(self, label: str, *steps: Callable[[], Any]) -> None:
        started = self.start()
        for step in steps:
            step()
        self.note(label, *started)


def time_a_run(clock: Clock, page: Page, label: str, file: Path) -> None:
    report = page.frame_locator("iframe")
    start, cpu = clock.start()
    page.click("#run")
    page.wait_for_selector("#results")
    for shown, what in [("h1", "the findings"), ("img", "the whole report")]:
        report.locator(shown).first.wait_for(state="attached")
        clock.note(f"{label}: Run to {what}", start, cpu)
    for pane, shown in [("rows", "#tables td"), ("units", ".unit"), ("code", "#command-text")]:
        button, first = page.locator(f"#results [value={pane}]"), page.locator(shown).first
        clock.time(f"{label}: {pane}", button.click, first.wait_for)
    words = shlex.split(page.inner_text("#command-text").splitlines()[-1])[1:]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(file, folder)
        start, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*FRONTRANK, *words, "--quiet", "--report=r.html"], cwd=folder, check=True)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
        clock.rows.append((f"{label}: the command line", time.perf_counter() - start, cpu))
    page.click("#steps [value=start]")


def measure(clock: Clock, page: Page, folder: Path, rows: int) -> None:
    page.click("[value=us_states_1986]")
    time_a_run(clock, page, "analyse, 48 units", EXAMPLES["us_states_1986"])
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.lognormal(size=(rows, 3)), columns=["(I)a", "(I)b", "(I)c"])
    table["(O)y"] = table.prod(axis=1) ** 0.3 * rng.uniform(0.6, 1, rows)
    table.to_csv(file := folder / "large.csv", index_label="unit")
    clock.time(
        f"{rows:,} units: file to columns",
        lambda: page.set_input_files("#start [type=file]", file),
        page.locator("[data-column=y]").first.wait_for,
    )
    page.select_option("#command", "efficiency")
    time_a_run(clock, page, f"efficiency, {rows:,} units", file)
    family = [clock.server, *clock.server.children()]
    print(f"{sum(each.memory_full_info().pss for each in family) / 2**20:.0f} MB in all\n")
    page.click("#steps [value=setup]")
    page.fill("#bootstrap-control", str(50_000_000 // max(rows, 10_000)))
    page.click("#run")
    page.wait_for_selector("#progress[value]")
    start = time.perf_counter()
    page.click("#cancel")
    page.wait_for_selector("#progress", state="detached")
    clock.rows.append(("Cancel", time.perf_counter() - start, float("nan")))


def main(rows: int = 5000) -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        page, start = browser.new_page(), time.perf_counter()
        page.set_default_timeout(300_000)
        command = [*FRONTRANK, "app", "--no-browser"]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                page.goto(server.stdout.readline().split()[-1])
                page.wait_for_selector(".examples")
                clock = Clock(server)
                own = sum(server.cpu_times()[:2])
                clock.rows.append(("Start to the first screen", time.perf_counter() - start, own))
                measure(clock, page, Path(folder), rows)
            finally:
                server.terminate()
    print_table(["Step", "Seconds", "CPU seconds"], clock.rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
