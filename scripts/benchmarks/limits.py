"""Run every feature at its stated limits, on long and on wide tables of skewed sizes.

    python scripts/benchmarks/limits.py [--share 0.1] [--patience 120] [--jobs 1] [FEATURE ...]

Times are CPU seconds, but for "Elapsed". "Silent" is the longest stretch without a report of
progress. A run is stopped once it says how long it will take. It must end, or say so, within two
minutes on an idle machine.
"""

import argparse
import json
import logging
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import print_table

import frontrank as fr
from frontrank.core.pace import Pace
from frontrank.core.parallel import watching

MILLION = 1_000_000
LONG, WIDE = (MILLION, 5, 2), (20_000, 70, 30)
YEARS = 10


def scores(*shapes: tuple[int, int, int], **options: Any) -> tuple[Any, ...]:
    return "efficiency", shapes or (LONG, WIDE), options


def ranker(method: str, *shapes: tuple[int, int, int]) -> tuple[Any, ...]:
    return "rank_inputs", shapes or (LONG, WIDE), {"method": method}


# A function, its tables as (rows, inputs, outputs), and its options.
FEATURES = {
    "dea": scores(),
    "fdh": scores(model="fdh"),
    **{name: scores(measure=name) for name in ("directional", "sbm", "ram")},
    "scale": scores(scale_efficiency=True),
    "groups": scores(group="group"),
    "intervals": scores((25_000, 5, 2), (2000, 70, 30), bootstrap=2000),
    "simar-wilson": scores((25_000, 5, 2), (2000, 70, 30), bootstrap=2000, interval="simar-wilson"),
    **{name: scores(LONG, (20_000, 30, 10), model=name) for name in ("svf", "csvf")},
    "sfa": scores(model="sfa"),
    "translog": scores(LONG, (150_000, 18, 5), model="sfa", form="translog"),
    "sfa-panel": scores(model="sfa", period="year", context="context"),
    "stoned": scores((5000, 3, 1), (5000, 20, 10), model="stoned"),
    "consensus-scores": scores(LONG, (200_000, 70, 30), model="consensus"),
    **{
        name: scores((100_000, 5, 2), (100_000, 70, 30), model=name)
        for name in ("order-m", "order-alpha")
    },
    **{name: ("rank_units", (LONG, WIDE), {"method": name}) for name in ("super", "pca", "cross")},
    "productivity": ("productivity", (LONG, WIDE), {"period": "year"}),
    "productivity-intervals": (
        "productivity",
        ((6250, 5, 2),),
        {"period": "year", "bootstrap": 2000},
    ),
    "explain": ("explain", ((25_000, 5, 2), (2000, 20, 5)), {"context": "context"}),
    "returns-test": ("returns_test", ((25_000, 5, 2), (2000, 20, 5)), {}),
    "consensus": ranker("consensus", (2 * MILLION, 8, 2), (100_000, 100, 100)),
    **{
        name: ranker(name)
        for name in ("svf-pseudosamples", "svf-pfi", "svf-dov", "svf-br", "fdh-pfi")
    },
    "ecm": ranker("ecm", (100_000, 5, 2), (1000, 50, 2)),
    "regression-test": ranker("regression-test", (100_000, 15, 2), (10_000, 50, 2)),
    "log-regression": ranker("log-regression"),
    "random-forest": ranker("random-forest"),
    "lasso": ("lasso_path", ((20_000, 10, 1), (2000, 100, 1)), {}),
    "l1": ("lasso_path", ((1000, 20, 1), (200, 100, 1)), {"penalty": "l1"}),
    "analyse": ("analyse", (LONG, WIDE), {}),
}


def arguments(name: str, rows: int, inputs: int, outputs: int) -> dict[str, Any]:
    """Inputs that follow a log-normal size, half of them idle, with inefficiency and some noise."""
    rng = np.random.default_rng(rows)
    X = np.exp(rng.normal(0, 1.2, (rows, 1)) + rng.normal(0, 0.5, (rows, inputs)))
    level = 0.9 * np.log(X[:, : -(-inputs // 2)]).mean(axis=1)
    level += rng.normal(0, 0.05, rows) - np.abs(rng.normal(0, 0.3, rows))
    mixes = np.exp(rng.normal(0, 0.4, (rows, outputs)))
    Y = np.exp(level)[:, None] * mixes / np.linalg.norm(mixes, axis=1, keepdims=True)
    options = FEATURES[name][2]
    units = np.arange(rows) // (YEARS if "period" in options else 1)
    columns = {
        "year": np.arange(rows) % YEARS,
        "group": rng.integers(0, max(2, min(1000, rows // 50)), rows),
        "context": rng.normal(size=rows),
    }
    given = {key: columns.get(value, value) for key, value in options.items()}
    tables = (pd.DataFrame(each, units).add_prefix(side) for each, side in [(X, "x"), (Y, "y")])
    return dict(zip("Xy", tables, strict=True)) | given


def run(name: str, rows: int, inputs: int, outputs: int, patience: float, jobs: int) -> None:
    """Prints one row of the table, and ends the process."""

    def work(given: dict[str, Any]) -> None:
        result = getattr(fr, FEATURES[name][0])(**given, n_jobs=jobs)
        if name == "analyse":
            for suffix in ("html", "xlsx"):
                result.save(f"out.{suffix}")

    def finish(outcome: str) -> None:
        times = [start, *reports, time.process_time()]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        row = [
            time.monotonic() - began_at,
            times[-1] - start,
            max(np.diff(times)),
            megabytes,
            outcome,
        ]
        print(json.dumps(row), flush=True)
        os._exit(0)

    class StopAtEstimate(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            finish(record.getMessage())

    def watch(label: str, done: int, total: int) -> None:
        reports.append(time.process_time())
        pace.announce_long_work(label, done, total)

    warnings.simplefilter("ignore")
    work(arguments(name, 100, 3, 1))  # loads the kernels
    given, reports, start = arguments(name, rows, inputs, outputs), [], time.process_time()
    began_at, pace = time.monotonic(), Pace()
    logging.getLogger("frontrank").addHandler(StopAtEstimate())
    threading.Timer(patience, finish, ["NO END, AND NO ESTIMATE"]).start()
    try:
        with watching(watch):
            work(given)
    except Exception as error:
        finish(f"{type(error).__name__}: {error}")
    finish("")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=list(FEATURES))
    parser.add_argument("--share", type=float, default=1.0, help="of each table's rows")
    parser.add_argument("--patience", type=float, default=120.0)
    parser.add_argument("--jobs", type=int, default=1)
    asked, table = parser.parse_args(), []
    for name in asked.features:
        for rows, inputs, outputs in FEATURES[name][1]:
            rows = round(rows * asked.share / YEARS) * YEARS
            case = json.dumps([name, rows, inputs, outputs, asked.patience, asked.jobs])
            with tempfile.TemporaryDirectory() as folder:
                command = [sys.executable, Path(__file__).resolve(), "--run", case]
                row = json.loads(subprocess.check_output(command, cwd=folder))
            table.append([name, f"{rows:,} × ({inputs} + {outputs})", *row])
            print(*table[-1], file=sys.stderr)
    print_table(["Feature", "Table", "Elapsed", "CPU", "Silent", "MB", "Outcome"], table)


if __name__ == "__main__":
    run(*json.loads(sys.argv[2])) if sys.argv[1:2] == ["--run"] else main()
