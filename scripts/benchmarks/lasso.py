"""The LASSO path against the full model in a general solver, and at large sizes.

pyStoNED is timed if it is installed. It is only ever run locally, with Ipopt. Give the Python of
an environment that holds release 0.1.0 to compare with that.
"""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec

import numpy as np
from measure import print_table, run_command, seconds

import frontrank as fr
from frontrank.data.shapes import standardised
from frontrank.frontiers.cnls.model import solve_full_program
from frontrank.studies.lasso import published as lasso_published
from frontrank.studies.lasso.replication import replicate
from frontrank.variables.lasso.path import SOLVERS

# The general solver needs seconds for each λ under the group penalty, so it gets a sample of them.
EVERY = {"l1": 1, "group": 15}
TABLE2_REPLICATIONS = 5
# Units, inputs, skewed sizes and penalty; and a time, or how many times as fast as 0.1.0.
TARGETS = {
    (100, 9, False, "group"): "",
    (3000, 10, False, "group"): "8×",
    (400, 50, False, "group"): "",
    (20_000, 10, False, "group"): "30 s",
    (100, 9, False, "l1"): "",
    (1000, 20, False, "l1"): "8×",
    (2000, 10, True, "group"): "",
    (300, 10, True, "l1"): "",
}
# It prints CPU seconds, and runs in either release.
ON_ONE_CORE = """
import time, numpy as np, frontrank as fr
for n, m, is_skewed in (70, 3, False), ({}, {}, {}):
    rng = np.random.default_rng(99 * is_skewed)
    if is_skewed:
        X = np.exp(rng.normal(0, 0.8, (n, 1)) + rng.normal(0, 0.3, (n, m)))
        powers, logs = [0.3, 0.25, 0.2, 0.1], rng.normal(0, 0.15, n) - abs(rng.normal(0, 0.2, n))
    else:
        X = rng.uniform(1, 10, (n, m))
        powers, logs = [0.4, 0.3, 0.2], -abs(rng.normal(0, 0.3, n))
    y = (X[:, : len(powers)] ** powers).prod(axis=1) * np.exp(logs)
    start = time.process_time()
    fr.lasso_path(X, y, penalty="{}", n_jobs=1)
print(time.process_time() - start)
"""


def table(units, width):
    rng = np.random.default_rng(units)
    X = rng.uniform(10, 20, (units, width))
    return X, X.prod(axis=1) ** (1 / (width + 1)) * np.exp(-np.abs(rng.normal(0, 0.7, units)))


def follow(penalty, x, y, strengths):
    solver = SOLVERS[penalty](x, y, np.ones(x.shape[1]))
    return [solver.solve(strength) for strength in strengths]


def against_peers(penalty):
    X, output = table(100, 9)
    x, y = standardised(X)[0], standardised(output[:, None])[0].ravel()
    strengths = fr.lasso_path(X, output, penalty, adaptive=False, k=9).details["path"]["lambda"]
    ours = seconds(lambda: follow(penalty, x, y, strengths))
    sampled = slice(EVERY[penalty] // 2, None, EVERY[penalty])
    start = time.perf_counter()
    exact = [
        solve_full_program(x, y, np.full(9, each), penalty == "group")
        for each in strengths[sampled]
    ]
    theirs = (time.perf_counter() - start) * len(strengths) / len(exact)
    fits = follow(penalty, x, y, strengths)[sampled]
    error = max(
        abs(fit.objective / best.objective - 1) for fit, best in zip(fits, exact, strict=True)
    )
    peer = f"PIQP {theirs:.3g} s, from {len(exact)} λ"
    yield f"30 λ, n = 100, m = 9, {penalty}", "10×", f"{ours:.3g} s", peer, f"{theirs / ours:,.0f}×"
    yield "  objective, relative difference", "1e-6", f"{error:.1e}", "PIQP", ""
    if penalty == "l1":
        yield against_pystoned(x, y, strengths, ours)


def against_pystoned(x, y, strengths, ours):
    if not (find_spec("pystoned") and shutil.which("ipopt")):
        return "  the same in pyStoNED", "", "", "skipped: needs pystoned and ipopt", ""
    from pystoned.constant import OPT_LOCAL
    from pystoned.pCNLS import pCNLS

    start, sampled = time.perf_counter(), strengths[10::10]
    for strength in sampled:
        model = pCNLS(y, x, strength, penalty=1)
        model.__model__.epsilon.setub(0.0)
        with contextlib.redirect_stdout(io.StringIO()):
            model.optimize(OPT_LOCAL, "ipopt")
    theirs = (time.perf_counter() - start) * len(strengths) / len(sampled)
    peer = f"Ipopt {theirs:.3g} s, from {len(sampled)} λ"
    return "  the same in pyStoNED", "", f"{ours:.3g} s", peer, f"{theirs / ours:,.0f}×"


def in_own_process(units, width, penalty, k, target=""):
    elapsed, megabytes = run_command(
        [sys.executable, __file__, *map(str, (units, width, penalty, k))]
    )
    choice = f"k = {k}" if k else "cross-validated"
    job = f"lasso_path, n = {units:,}, m = {width}, {penalty}, {choice}, with start-up"
    return job, target, f"{elapsed:.3g} s, {megabytes:,.0f} MB", "", ""


def whole_calls():
    X, y = table(100, 9)
    elapsed = seconds(lambda: fr.lasso_path(X, y))
    yield "lasso_path, n = 100, m = 9, defaults", "", f"{elapsed:.3g} s", "", ""
    for units in (100, 1000):
        X, y = table(units, 9)
        for method in ("lasso", "ecm", "regression-test"):
            elapsed = seconds(lambda X=X, y=y, method=method: fr.rank_inputs(X, y, method), 1)
            yield f"rank_inputs, {method}, n = {units:,}, m = 9", "", f"{elapsed:.3g} s", "", ""


def against_release(python):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    for case, target in TARGETS.items():
        code, peer, ratio = ON_ONE_CORE.format(*case), "", ""
        ours = float(subprocess.check_output([sys.executable, "-c", code], env=environment))
        if python and not target.endswith("s"):
            theirs = float(subprocess.check_output([python, "-I", "-c", code], env=environment))
            peer, ratio = f"0.1.0 {theirs:.3g} s", f"{theirs / ours:.1f}×"
        job = "lasso_path, n = {:,}, m = {}, skewed = {}, {}, on one core".format(*case)
        yield job, target, f"{ours:.3g} s", peer, ratio


def table2():
    def run():
        for dimension in lasso_published.TABLE2:
            settings = {"dimension": dimension, "sizes": lasso_published.SIZES, "sigma": 0.7}
            for seed in range(TABLE2_REPLICATIONS):
                replicate({"experiment": "curse", **settings}, seed)

    elapsed = seconds(run, 1, warm_up=False) * 100 / TABLE2_REPLICATIONS
    job = f"Table 2 on one core, from {TABLE2_REPLICATIONS} of its 100 replications"
    return job, "300 s on two", f"{elapsed:.3g} s", "", ""


def main(python=None):
    for penalty in SOLVERS:
        in_own_process(20, 3, penalty, 0)  # compiles the kernels
    rows = [
        # First, since a child's peak memory starts from its parent's.
        in_own_process(500, 10, "group", 0, "60 s, 1 GB"),
        in_own_process(500, 10, "l1", 3, "60 s, 1 GB"),
        in_own_process(5000, 10, "group", 3),
        *against_peers("group"),
        *against_peers("l1"),
        *against_release(python),
        *whole_calls(),
        table2(),
    ]
    print_table(["Job", "Target", "Measured", "Peer", "Ratio"], rows)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        units, width, penalty, k = sys.argv[1:]
        fr.lasso_path(*table(int(units), int(width)), penalty, k=int(k) or None)
    else:
        main(*sys.argv[1:])
