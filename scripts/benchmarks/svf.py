"""SVF against the published model in PIQP, and the rankers on simulated and real tables.

Times are CPU seconds on one core. Pass --full to give PIQP all 420 settings, not three for each d.
The real tables are read from the folder in FRONTRANK_REFERENCE_DATA.
"""

import itertools
import json
import os
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import print_table, seconds

import frontrank as fr
from frontrank.frontiers.splits import holdout
from frontrank.frontiers.svf.tuning import PAPER_C, PAPER_EPSILON
from frontrank.studies.simulation.simulate import Scenario, simulate

sys.path.append(str(Path(__file__).parents[2]))
from tests.svf.published_model import features, published_solver, published_weights

METHODS = ["svf-pseudosamples", "svf-pfi", "svf-dov", "svf-br", "fdh-pseudosamples", "fdh-pfi"]
SETTINGS = list(itertools.product(PAPER_C, PAPER_EPSILON))
cpu_seconds = partial(seconds, clock=time.process_time)


def table(n, m=3, seed=2027):
    scenario = Scenario.from_config(
        {"n": n, "weights": [0.6, 0.3][:m], "irrelevant": max(m - 2, 0)}
    )
    sample = simulate(scenario, seed).data
    return sample.inputs, sample.outputs[:, 0]


def solve_published(phi, y, C, epsilon):
    published_solver(phi, y, C, epsilon).solve()


def tuning(n, settings_per_d):
    """We pay for all of `fit`: the exact test errors of all 420 settings, and the final frontier.

    PIQP solves each setting afresh at its default tolerances, and pays for nothing else.
    """
    X, y = table(n)
    ours = cpu_seconds(lambda: fr.SVFCV(n_jobs=1).fit(X, y), repeats=9)
    rng = np.random.default_rng(0)
    train = holdout(n, rng).train
    peer = 0.0
    for d in range(n // 10, n + 1, n // 10):
        phi = features(X, d, X[train])
        for C, epsilon in rng.permutation(SETTINGS)[:settings_per_d]:
            once = cpu_seconds(
                partial(solve_published, phi, y[train], C, epsilon), 1, warm_up=False
            )
            peer += once * len(SETTINGS) / settings_per_d
    return n, ours, peer, f"{peer / ours:,.0f}×"


def largest_error(n, m, d):
    X, y = table(n, m)
    points = np.vstack([X, table(100, m, seed=1)[0]])
    phi, at_points = features(X, d, X), features(X, d, points)
    errors = [
        fr.SVF(C, epsilon, d).fit(X, y).predict(points)
        - at_points @ published_weights(phi, y, C, epsilon)
        for C, epsilon in SETTINGS
    ]
    return n, m, d, np.abs(errors).max() / y.max()


def one_fit(d):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 10, (100_000, 3))
    y = X.prod(axis=1) ** 0.3 * np.exp(-np.abs(rng.normal(0, 0.3, len(X))))
    return d, cpu_seconds(lambda: fr.SVF(C=1, epsilon=0.01, d=d).fit(X, y), 1, warm_up=False)


def ranking_times(name, X, y, procedure):
    ranking = partial(fr.rank_inputs, X, y, n_jobs=1, procedure=procedure)
    return name, *(cpu_seconds(partial(ranking, method), 3, False) for method in METHODS)


def real_tables():
    folder = Path(os.environ["FRONTRANK_REFERENCE_DATA"], "efficiency")
    index = json.loads((folder / "index.json").read_text())
    for name in ("charnes1981", "milkProd", "pigdata"):
        frame = pd.read_csv(folder / index[name]["file"])
        yield name, frame[index[name]["inputs"]], frame[index[name]["outputs"]]


def main():
    full = "--full" in sys.argv
    print_table(
        ["Tuning: n", "frontrank (s)", "PIQP (s)", "Ratio"],
        [tuning(n, len(SETTINGS) if full else 3) for n in (30, 50)],
    )
    print_table(
        ["Exactness: n", "m", "d", "Largest error over 42 settings / largest output"],
        [largest_error(*size) for size in [(63, 1, 60), (129, 2, 20), (65, 3, 8), (40, 4, 4)]],
    )
    print_table(["One SVF of 100,000 × 3: d", "Time (s)"], [one_fit(d) for d in (10, 12, 21)])
    print_table(
        ["As published (s)", *METHODS],
        [ranking_times(f"n = {n}", *table(n), "published") for n in (30, 50, 80)],
    )
    tables = [(f"n = {n:,}, m = {m}", *table(n, m)) for n, m in [(80, 3), (100, 8), (100_000, 3)]]
    if "FRONTRANK_REFERENCE_DATA" in os.environ:
        tables += real_tables()
    print_table(["Averaged (s)", *METHODS], [ranking_times(*each, "averaged") for each in tables])


if __name__ == "__main__":
    main()
