"""The command line: argument parsing and printing. Heavy libraries load inside the commands."""

import gc
import sys

from frontrank.core.process import prepare_process, run_on_roomy_stack


def main() -> None:
    prepare_process()
    if sys.argv[1:2] == ["forecast-features"]:
        # XGBoost would spend half a second on importing it, for estimators that we do not use.
        sys.modules["sklearn"] = None  # type: ignore[assignment]
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    from frontrank.cli.listing import command_line

    try:
        run_on_roomy_stack(lambda: command_line(sys.argv[1:])(prog_name="frontrank"))
    finally:
        gc.freeze()
