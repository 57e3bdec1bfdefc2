"""The command line: argument parsing and printing. Heavy libraries load inside the commands."""

import gc
import os
import sys


def main() -> None:
    # Loading pandas and numba makes half a million objects that live to the end. Sweeping them for
    # cycles, during the imports and again at exit, would take a fifth of a short run.
    gc.set_threshold(700_000)
    # Once glibc has freed a block this large, it reuses those of arrays in place of mapping each
    # anew. The pages of this one are never touched.
    bytes(32_000_000)
    # Analyses keep BLAS to one thread, but its others would still spin as the library loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] == ["forecast-features"]:
        # XGBoost would spend half a second on importing it, for estimators that we do not use.
        sys.modules["sklearn"] = None  # type: ignore[assignment]
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    from frontrank.cli.listing import command_line

    try:
        command_line(sys.argv[1:])(prog_name="frontrank")
    finally:
        gc.freeze()
