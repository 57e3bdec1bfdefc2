"""CPU seconds of `frontrank analyse` with its report and workbook, beside another release.

    python scripts/benchmarks/handover.py PYTHON [UNITS ...]

That Python has release 0.1.0. Both run as whole commands on one core, after a small run that
compiles.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import print_table, run_release

TARGETS = {50_000: 3}  # times as fast, by units
COMMAND = ["analyse", "units.csv", "--inputs=x1,x2,x3,x4,x5", "--outputs=y"]


def write_table(units, folder):
    """Skewed sizes, correlated inputs, and two inputs that do not matter."""
    rng = np.random.default_rng(1)
    inputs = rng.lognormal(3, 0.8, (units, 1)) * rng.lognormal(0, 0.4, (units, 5))
    table = pd.DataFrame(inputs, columns=[f"x{number}" for number in range(1, 6)])
    gaps = rng.normal(0, 0.05, units) - np.abs(rng.normal(0, 0.25, units))
    table["y"] = np.exp(np.log(inputs) @ [0.45, 0.3, 0.15, 0, 0] + gaps)
    table.round(3).add_prefix("unit ", axis=0).to_csv(folder / "units.csv", index_label="name")


def measured(python, units, folder):
    arguments = [*COMMAND, "--jobs=1", "--out=out.xlsx", "--report=out.html"]
    for size in (100, units):
        write_table(size, folder)
        costs = run_release(python, arguments, cwd=folder)
    return *costs, *((folder / name).stat().st_size / 1e6 for name in ("out.html", "out.xlsx"))


def rows(other, sizes):
    with tempfile.TemporaryDirectory() as folder:
        for units in sizes:
            before, now = (measured(each, units, Path(folder)) for each in (other, sys.executable))
            yield [units, "0.1.0", *before]
            yield [units, "this", *now, before[0] / now[0], TARGETS.get(units)]


if __name__ == "__main__":
    headers = ["Units", "Release", "CPU s", "Peak MB", "Report MB", "Workbook MB"]
    sizes = [*map(int, sys.argv[2:])] or [5_000, 50_000]
    print_table([*headers, "times as fast", "target"], rows(sys.argv[1], sizes))
