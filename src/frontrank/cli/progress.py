"""What users see, and can stop, while an analysis runs."""

import math
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from frontrank.cli.messages import INTERRUPTED, say
from frontrank.commands.compiling import explaining_compilation
from frontrank.commands.outlook import Outlook
from frontrank.core.parallel import Watcher, watching

BAR_DELAY_SECONDS = 0.5
LOG_INTERVAL_SECONDS = 10.0


@contextmanager
def working(quiet: bool) -> Iterator[None]:
    """Show the progress of the block, which must write no file: Ctrl-C ends it on the spot."""
    earlier = signal.signal(signal.SIGINT, _stop)
    try:
        with showing_progress(quiet):
            yield
    finally:
        signal.signal(signal.SIGINT, earlier)


@contextmanager
def showing_progress(quiet: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if quiet:
            stack.enter_context(watching(None))
        else:
            stack.enter_context(watching(_bars(stack) if sys.stderr.isatty() else _log_lines()))
            stack.enter_context(explaining_compilation(say))
        yield


def _stop(*_: object) -> None:
    """An exception would wait for the worker threads, and the compiler can swallow one."""
    show_cursor = b"\x1b[?25h\n" if os.isatty(2) else b""
    os.write(2, show_cursor + b"Stopped.\n")
    os._exit(INTERRUPTED)


def _bars(stack: ExitStack) -> Watcher:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.percentage:>3.0f}%"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        speed_estimate_period=math.inf,  # or steps of over 30 s would leave it without an estimate
    )
    bars: dict[str, TaskID] = {}
    started = time.monotonic()

    def show(label: str, done: int, total: int) -> None:
        if label not in bars:
            bars[label] = progress.add_task(label)
        progress.update(bars[label], completed=done, total=total)
        if done >= total:
            progress.remove_task(bars.pop(label))
        elif not progress.live.is_started and time.monotonic() - started > BAR_DELAY_SECONDS:
            stack.enter_context(progress)

    return show


def _log_lines() -> Watcher:
    """A log file gets a plain line now and then, in place of a bar."""
    last, outlook = time.monotonic(), Outlook()

    def show(label: str, done: int, total: int) -> None:
        nonlocal last
        outlook.note(label, done, total)
        if done and time.monotonic() - last > LOG_INTERVAL_SECONDS and (news := outlook.now()):
            say(news[0])
            last = time.monotonic()

    return show
