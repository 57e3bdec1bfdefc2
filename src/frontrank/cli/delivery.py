"""What every command does around its analysis: show progress, print and save."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from frontrank.cli.messages import say
from frontrank.cli.progress import showing_progress, working
from frontrank.commands.spelling import on_command_line
from frontrank.commands.table import Command
from frontrank.core.files import checked_folder, checked_target, user_path
from frontrank.core.kinds import Flag, Names, Option
from frontrank.core.options import Options, declare


class File(Option):
    placeholder = "FILE"


class Folder(Option):
    placeholder = "FOLDER"


class Delivery(Options):
    out: str | None = declare(
        File("Save a workbook .xlsx, a paper .docx, .tex, .md, or a table .csv, .parquet, .json."),
        default=None,
    )
    report: str | None = declare(File("Write a report with charts: .html."), default=None)
    pages: list[str] | None = declare(
        Names("The units that get a page in the report. By default, all.", expert=True),
        default=None,
    )
    figures: str | None = declare(Folder("Save each chart there, as PDF and SVG."), default=None)
    quiet: bool = declare(Flag("Print only notes on the file, and errors."), default=False)


def run(command: Command, file: str, given: dict[str, Any]) -> None:
    from frontrank.commands.job import Job
    from frontrank.data.reading.names import rejoined
    from frontrank.output.terminal import print_result
    from frontrank.output.write import ENDINGS, PAGES, write_report

    wanted = Delivery.of({name: given.pop(name) for name in Delivery.declared() if name in given})
    job = Job(command, file, given, lambda note: say("Note: ", note))
    # Standard input may be redirected from the very file that is to be written.
    sources = ["/dev/stdin" if path == "-" else path for path in (file, *job.other_files.values())]
    named = {".xlsx": (wanted.out, ENDINGS), ".html": (wanted.report, PAGES)}
    targets = [checked_target(path, endings, sources) for path, endings in named.values() if path]
    unnamed = [ending for ending, (path, _) in named.items() if command.always_writes and not path]
    stem = "frontrank" if file == "-" else Path(file).stem
    base = user_path(targets[-1]).with_suffix("") if targets else Path(f"{stem}-analysis")
    for ending in unnamed:
        checked_target(f"{base}-0{ending}", [ending])
    folders = [checked_folder(wanted.figures)] if wanted.figures else []

    analysis = job.read()
    with working(wanted.quiet):
        result = analysis()
    saved = job.with_source(result).in_words_of(on_command_line)
    try:
        with _claimed(base, unnamed) as own, showing_progress(wanted.quiet):
            targets += own
            for target in targets:
                if wanted.pages and target.suffix.lower() in PAGES:
                    names = rejoined(wanted.pages, [*(saved.profiles or ())])
                    write_report(saved, target, units=names)
                else:
                    saved.save(target, given.get("n_jobs"))
        for folder in folders:
            saved.save_figures(folder)
    finally:
        if not wanted.quiet:
            print_result(result.in_words_of(on_command_line))
    for target in [] if wanted.quiet else [*targets, *folders]:
        say(f"Wrote {target}")


@contextmanager
def _claimed(base: Path, endings: list[str]) -> Iterator[list[Path]]:
    """Names that no earlier analysis has, and that none running beside this one can take."""
    for number in count(1):
        paths = [Path(f"{base}{f'-{number}' * (number > 1)}{ending}") for ending in endings]
        with ExitStack() as claims:
            try:
                for path in paths:
                    path.touch(exist_ok=False)
                    claims.callback(_release, path)
            except FileExistsError:
                continue
            yield paths
            return


def _release(path: Path) -> None:
    if not path.stat().st_size:
        path.unlink()
