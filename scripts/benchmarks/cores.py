"""What a second core gives, on jobs of a few seconds.

    python scripts/benchmarks/cores.py [FEATURE ...]

Times are elapsed seconds, so the machine must be idle.
"""

import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial

from limits import FEATURES, arguments
from measure import print_table, seconds
from tables import Case

import frontrank as fr

# The rows, inputs and outputs of each feature's table.
SHAPES = {
    **dict.fromkeys(["dea", "fdh", "directional", "sbm", "super"], (200_000, 5, 2)),
    **dict.fromkeys(["scale", "groups", "productivity"], (100_000, 5, 2)),
    **dict.fromkeys(["intervals", "explain", "returns-test"], (400, 5, 2)),
    **dict.fromkeys(["order-m", "order-alpha", "cross", "analyse"], (40_000, 5, 2)),
    **dict.fromkeys(["sfa", "sfa-panel", "consensus-scores", "pca"], (500_000, 5, 2)),
    **dict.fromkeys(["svf", "ecm", "random-forest"], (20_000, 5, 2)),
    "simar-wilson": (600, 5, 2),
    "productivity-intervals": (600, 5, 2),
    "stoned": (2000, 3, 1),
    "consensus": (100_000, 8, 2),
    "regression-test": (50_000, 8, 2),
    "lasso": (5000, 10, 1),
    "l1": (300, 10, 1),
    "reading": (1_000_000, 5, 2),
    "workbook": (200_000, 5, 2),
}


def job(name: str) -> Callable[..., object]:
    """It takes `n_jobs`. Files go to the working folder."""
    if name in FEATURES:
        return partial(getattr(fr, FEATURES[name][0]), **arguments(name, *SHAPES[name]))
    read = partial(fr.read_dataset, Case("efficiency", SHAPES[name], {}).write())
    return read if name == "reading" else partial(fr.efficiency(read()).save, "scores.xlsx")


def main() -> None:
    warnings.simplefilter("ignore")
    table = []
    for name in sys.argv[1:] or SHAPES:
        (rows, inputs, outputs), work = SHAPES[name], job(name)
        # The first call on two cores also loads the kernels.
        two, one = (seconds(partial(work, n_jobs=jobs), warm_up=jobs == 2) for jobs in (2, 1))
        table.append([name, f"{rows:,} × ({inputs} + {outputs})", one, two, one / two])
        print(*table[-1], file=sys.stderr)
    print_table(["Feature", "Table", "One core", "Two", "Gain"], table)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
