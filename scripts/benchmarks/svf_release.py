"""SVF jobs in CPU seconds on one core, beside another release.

python scripts/benchmarks/svf_release.py PYTHON, where that Python has the other release. pigdata is
read from the folder in FRONTRANK_REFERENCE_DATA.
"""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, ShuffleSplit

import frontrank as fr

HOLDOUT = ShuffleSplit(1, test_size=0.2, random_state=0)
STUDY_SIZES = [15, 20, 30, 80] + [50] * 7
RANKERS = ["svf-pseudosamples", "svf-dov", "svf-pfi", "svf-br", "fdh-pseudosamples", "fdh-pfi"]


def uniform(n, m, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(1, 10, (n, m))
    return X, X[:, 0] ** 0.6 * X[:, 1] ** 0.3 * np.exp(-np.abs(rng.normal(0, 0.4, n)))


def sized(n, m, seed=0):
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(n, 1)) + 0.4 * rng.normal(size=(n, m))
    y = np.exp(logs @ np.linspace(0.3, 0.05, m) - np.abs(rng.normal(0, 0.2, n)))
    return np.exp(logs), y / y.std()


def tuning(tables, cv, d=None):
    return lambda: [fr.SVFCV(d=d, cv=cv, n_jobs=1).fit(*table) for table in tables]


def jobs():
    rank = partial(fr.rank_inputs, n_jobs=1)
    yield "Tuning, ten tables of 50 × 3", tuning([uniform(50, 3, k) for k in range(10)], HOLDOUT)
    yield "SVFCV, five folds, 300 × 5 of skewed sizes", tuning([sized(300, 5)], KFold(5))
    yield "The same, three more tables", tuning([sized(300, 5, k) for k in (1, 2, 3)], KFold(5))
    for n, m, finest in [(300, 5, 8), (300, 5, 16), (1000, 8, 2), (1000, 8, 4)]:
        steps = sorted({max(1, round(tenth * finest / 10)) for tenth in range(1, 11)})
        yield f"Tuning, {n:,} × {m}, up to d = {finest}", tuning([uniform(n, m)], HOLDOUT, steps)
    published = {"procedure": "published"} if "procedure" in rank.func.__doc__ else {}
    yield "svf-br as published, 50 × 3", partial(rank, *uniform(50, 3), "svf-br", **published)
    study = [uniform(n, 3, seed) for seed, n in enumerate(STUDY_SIZES, start=1)]
    resampling = partial(rank, method="svf-br", scale=False, **published)
    yield "The same, at the study's eleven sizes", lambda: [resampling(*each) for each in study]
    yield "svf-br, 200 × 5, 20 resamples", partial(rank, *sized(200, 5), "svf-br", resamples=20)
    for method in RANKERS:
        for n, m in [(30, 3), (80, 3), (100, 8)][: 2 if method == "svf-br" else 3]:
            yield f"{method}, {n} × {m}", partial(rank, *uniform(n, m), method)
    if folder := os.environ.get("FRONTRANK_REFERENCE_DATA"):
        entry = json.loads(Path(folder, "efficiency", "index.json").read_text())["pigdata"]
        pigs = pd.read_csv(Path(folder, "efficiency", entry["file"]))
        sides = pigs[entry["inputs"]], pigs[entry["outputs"]]
        yield "svf-br, pigdata, 20 resamples", partial(rank, *sides, "svf-br", resamples=20)


def serve():
    """Time the next job whenever asked, so that both releases meet the same load."""
    for method in RANKERS:
        fr.rank_inputs(*uniform(10, 2), method)
    for name, job in jobs():
        input()
        times = []
        while sum(times) < 1:
            start = time.process_time()
            job()
            times.append(time.process_time() - start)
        print(json.dumps([name, min(times)]), flush=True)


def compare(other_python):
    from measure import print_table

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    commands = [sys.executable, __file__], [other_python, "-E", __file__]
    servers, rows = [subprocess.Popen(command, **pipes) for command in commands], []
    for _ in jobs():
        (name, ours), (_, theirs) = (
            json.loads(print(file=server.stdin) or server.stdout.readline()) for server in servers
        )
        rows.append([name, ours, theirs, theirs / ours])
    print_table(["Job", "This (s)", "The other (s)", "Speed-up"], rows)


if __name__ == "__main__":
    compare(sys.argv[1]) if sys.argv[1:] else serve()
