"""Time every feature through Python, the command line and the workflow, at two sizes.

    python scripts/benchmarks/interfaces.py [FEATURE ...]

Python is one call in a process that has loaded its kernels. The command line and the workflow are
whole runs, start-up included. Memory is the peak of the largest process.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import print_table, run_command

from frontrank.variables.methods import METHODS

ROOT = Path(__file__).resolve().parents[2]
FRONTRANK = [sys.executable, "-m", "frontrank"]
INPUTS = ["x1", "x2", "x3"]
FUNCTIONS = {"lasso": "lasso_path", "forecast-features": "select_forecast_features"}


@dataclass(frozen=True)
class Feature:
    command: str
    size: int = 50
    options: dict[str, Any] = field(default_factory=dict)
    study: str | None = None
    table: str = "csv"
    saves: tuple[str, ...] = ()


def ranker(method: str, size: int = 50, **options: Any) -> Feature:
    return Feature("rank-inputs", size, {"method": method, **options}, study="own_data")


FEATURES = {
    **{f"rank-{method}": ranker(method) for method in METHODS},
    # Its time is proportional to the number of resamples, 100 by default.
    "rank-svf-br": ranker("svf-br", 30, resamples=10),
    "dea": Feature("efficiency", 500),
    "fdh": Feature("efficiency", 500, {"model": "fdh"}),
    "svf": Feature("efficiency", 50, {"model": "svf"}),
    "csvf": Feature("efficiency", 50, {"model": "csvf"}),
    "bootstrap": Feature("efficiency", 100, {"bootstrap": 2000}),
    **{
        model: Feature("efficiency", 100, {"model": model})
        for model in ("consensus", "sfa", "stoned", "order-m")
    },
    "sbm": Feature("efficiency", 500, {"measure": "sbm"}),
    "cross": Feature("rank-units", 500, {"method": "cross"}),
    "returns-test": Feature("returns-test", 100),
    "super": Feature("rank-units", 500),
    "pca": Feature("rank-units", 500, {"method": "pca"}, study="pca"),
    "lasso-path": Feature("lasso"),
    "forecast": Feature("forecast-features", 213, study="forecast"),
    "large-csv": Feature("efficiency", 10_000, saves=("out.parquet",)),
    "workbooks": Feature("efficiency", 500, table="xlsx", saves=("out.xlsx",)),
    "report": Feature("efficiency", 500, saves=("out.html",)),
    "word": Feature("efficiency", 500, saves=("out.docx",)),
    "analyse": Feature("analyse", saves=("out.xlsx", "out.html")),
}


def write_table(name: str, size: int) -> None:
    import numpy as np

    from frontrank.studies.forecast.series import planted_series
    from frontrank.studies.simulation.simulate import Scenario, simulate

    feature = FEATURES[name]
    if feature.command == "forecast-features":
        table = planted_series(size, 8, np.random.default_rng(1))
    else:
        data = simulate(
            Scenario.from_config({"n": size, "weights": [0.6, 0.3], "irrelevant": 1}), 1
        )
        table = data.inputs.join(data.outputs).add_prefix("unit ", axis=0)
    (table.to_excel if feature.table == "xlsx" else table.to_csv)(f"{size}.{feature.table}")


def call(feature: Feature, size: int) -> None:
    """The feature as a Python user runs it: read, compute, save."""
    import frontrank as fr

    function = getattr(fr, FUNCTIONS.get(feature.command, feature.command.replace("-", "_")))
    table = fr.read_table(f"{size}.{feature.table}")
    if feature.command == "forecast-features":
        result = function(table, "target", **feature.options)
    else:
        result = function(table[INPUTS], table["y1"], **feature.options)
    for path in feature.saves:
        result.save(path)


def time_in_this_process(name: str, size: int) -> None:
    feature = FEATURES[name]
    write_table(name, size)
    call(feature, feature.size)
    start = time.perf_counter()
    call(feature, size)
    Path("seconds").write_text(str(time.perf_counter() - start))


def through_python(name: str, size: int, folder: Path) -> tuple[float, float]:
    """Also leaves the table in the folder. A child's peak memory starts at its parent's, so this
    process loads no data itself."""
    command = [sys.executable, Path(__file__).resolve(), "--call", name, str(size)]
    _, megabytes = run_command(command, cwd=folder)
    return float((folder / "seconds").read_text()), megabytes


def through_command(feature: Feature, size: int, folder: Path) -> tuple[float, float]:
    is_series = feature.command == "forecast-features"
    columns = ["--target=target"] if is_series else [f"--inputs={','.join(INPUTS)}", "--outputs=y1"]
    options = [f"--{name}={value}" for name, value in feature.options.items()]
    saves = [f"--{'report' if 'html' in path else 'out'}={path}" for path in feature.saves]
    command = [*FRONTRANK, feature.command, f"{size}.{feature.table}", *columns, *options, *saves]
    return run_command(command, cwd=folder, stderr=subprocess.DEVNULL)


def through_workflow(feature: Feature, size: int, folder: Path) -> tuple[float, float] | None:
    """One replication, with the study's summary."""
    options = dict(feature.options)
    method = options.pop("method", None)
    file = {"path": str(folder / f"{size}.csv"), "inputs": INPUTS, "outputs": ["y1"]}
    settings = {
        "own_data": {"files": {"table": file}},
        "pca": {"designs": [{"units": size, "shapes": [[3, 1]]}]},
        "forecast": {
            "options": {"compare": []},
            "compared": dict.fromkeys(configured("compared")) | {"timed": series(size)},
            "recovery": {"series": dict.fromkeys(configured("recovery", "series"))},
        },
    }
    if feature.study is None:
        return None
    config = {"results": f"results-{size}", feature.study: settings[feature.study]}
    if feature.study == "own_data":
        config |= {"methods": [method], "options": {method: options}}
    (folder / "config.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "snakemake", feature.study, "--profile=profiles/local"]
    command += [f"--directory={folder}", "--configfile", folder / "config.json"]
    return run_command(
        [*command, "--config", "replications=1"], cwd=ROOT, stderr=subprocess.DEVNULL
    )


def series(periods: int) -> dict[str, int]:
    return {"periods": periods, "features": 8}


def configured(*keys: str) -> dict[str, Any]:
    """A part of the forecast study's config. Setting its series to null switches them off."""
    import yaml

    part = yaml.safe_load((ROOT / "config" / "forecast.yaml").read_text())["forecast"]
    for key in keys:
        part = part[key]
    return part


def feature_rows(names: list[str]) -> Iterator[list[Any]]:
    for name in names:
        feature = FEATURES[name]
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for size in (feature.size, 10 * feature.size):
                print(f"{name}, {size:,} rows", file=sys.stderr)
                runs = [
                    through_python(name, size, folder),
                    through_command(feature, size, folder),
                    through_workflow(feature, size, folder),
                ]
                cells = [f"{run[0]:.3g} s, {run[1]:,.0f} MB" if run else "–" for run in runs]
                yield [name, f"{size:,}", *cells]


def start_up_rows() -> Iterator[list[Any]]:
    columns = "--inputs=highways,water,utilities,private_capital,employment --outputs=gross_product"
    example = [*FRONTRANK, "rank-inputs", "us_states_1986.csv", *columns.split()]
    with tempfile.TemporaryDirectory() as folder:
        # An empty cache folder makes the first run compile everything.
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        run_command([*FRONTRANK, "example"], cwd=folder)
        for label, guide, command, repeats in [
            ("--help", 0.3, [*FRONTRANK, "--help"], 3),
            ("README example, very first run", 30, example, 1),
            ("README example", 2, example, 3),
            ("README example with --report", 3, [*example, "--report=report.html"], 3),
        ]:
            options = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
            runs = sorted(run_command(command, **options) for _ in range(repeats))
            seconds, megabytes = runs[repeats // 2]
            yield [label, guide, seconds, round(megabytes)]


def main(names: list[str]) -> None:
    if unknown := set(names) - {"start-up", *FEATURES}:
        sys.exit(f"Unknown: {', '.join(unknown)}. Choose from: start-up, {', '.join(FEATURES)}.")
    if "start-up" in names:
        print_table(["Start-up", "Guide (s)", "Measured (s)", "Peak MB"], start_up_rows())
    if features := [name for name in names if name in FEATURES]:
        headers = ["Feature", "Rows", "Python", "Command line", "Workflow"]
        print_table(headers, feature_rows(features))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--call"]:
        time_in_this_process(sys.argv[2], int(sys.argv[3]))
    else:
        main(sys.argv[1:] or ["start-up", *FEATURES])
