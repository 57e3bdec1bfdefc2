"""Choose C, ε and d by the error on held-out units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.splits import Split
from frontrank.frontiers.svf.frontier import SupportVectorFrontier, fit_svf
from frontrank.frontiers.svf.held_out import Fold
from frontrank.frontiers.svf.model import TUNING_BUDGET, finest_fitting, is_within
from frontrank.frontiers.svf.options import SOLVER, Grid, Values

PAPER_C = (0.001, 0.01, 0.1, 1.0, 100.0, 1000.0)
PAPER_EPSILON = (0.0, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0)
# Many settings share one frontier, and then their errors differ by the solver's tolerance alone.
SAME_ERROR = 1e-7
# Up to this many units, a grid is solved too quickly to be worth a task of its own on one thread.
FEW_UNITS = 100


@dataclass(frozen=True, eq=False)
class Search:
    """The values to try, each rising. Without `d`, the paper's are tried within a budget."""

    C: Floats
    epsilon: Floats
    d: Ints | None
    solver: str

    @classmethod
    def of(
        cls,
        C: Values = None,
        epsilon: Values = None,
        d: Values = None,
        solver: str = "native",
    ) -> Self:
        """Check the user's values; None stands for the paper's."""
        Grid(C=C, epsilon=epsilon, d=d)
        penalties = np.unique(PAPER_C if C is None else C).astype(float)
        margins = np.unique(PAPER_EPSILON if epsilon is None else epsilon).astype(float)
        steps = None if d is None else np.unique(d).astype(np.int64)
        return cls(penalties, margins, steps, SOLVER.checked("solver", solver))


@dataclass(frozen=True, eq=False)
class Tuning:
    """The best setting, and the mean squared error of every one, by d, C and ε."""

    C: float
    epsilon: float
    d: int
    d_tried: list[int]
    errors: Floats
    solver: str

    @property
    def hyperparameters(self) -> dict[str, Any]:
        return {"C": self.C, "epsilon": self.epsilon, "d": self.d, "d_tried": self.d_tried}

    def fit(self, inputs: Floats, outputs: Floats) -> SupportVectorFrontier:
        return fit_svf(inputs, outputs, self.C, self.epsilon, self.d, solver=self.solver)

    def predict(self, inputs: Floats, outputs: Floats, points: Floats) -> Floats:
        """(points, outputs): what `fit` would predict."""
        setting = [self.d], np.array([self.C]), np.array([self.epsilon]), self.solver
        return Fold.of(inputs, outputs, points).predictions(*setting)[0, :, 0, 0].T


def tune(
    inputs: Floats,
    outputs: Floats,
    splits: Sequence[Split],
    search: Search,
    n_jobs: int | None = 1,
    span: Floats | None = None,
) -> Tuning:
    """Errors are added over outputs. Of equal ones, the smallest d, then C, then ε wins.

    The knots span `span`, or else each split's training rows, as in the authors' code.
    """
    folds = [Fold.of(inputs[train], outputs[train], inputs[test], span) for train, test in splits]
    observed = [outputs[test].T[:, None, None] for _, test in splits]
    d_tried = _affordable_d(folds[0], len(inputs)) if search.d is None else search.d.tolist()
    if search.d is not None:
        folds[0].announce_wait(d_tried[-1], len(search.C) * len(search.epsilon))

    def mean_errors(task: tuple[list[int], int]) -> Floats:
        steps, split = task
        misses = folds[split].predictions(steps, search.C, search.epsilon, search.solver)
        misses -= observed[split]
        return np.einsum("doijp,doijp->dij", misses, misses) / misses.shape[-1]

    # The finest grid goes first: it takes longest, and it is the one that may be refused.
    falling = d_tried[::-1]
    batches = [falling] if n_jobs == 1 and len(inputs) <= FEW_UNITS else [[d] for d in falling]
    tasks = [(steps, split) for steps in batches for split in range(len(splits))]
    by_task = run_tasks(mean_errors, tasks, n_jobs, "Tuning SVF")
    by_split = [np.concatenate(by_task[split :: len(splits)]) for split in range(len(splits))]
    errors = sum(by_split[1:], by_split[0])[::-1] / len(splits)
    d, C, epsilon = first_best(np.sqrt(errors), np.abs(outputs).max())
    return Tuning(
        C=float(search.C[C]),
        epsilon=float(search.epsilon[epsilon]),
        d=d_tried[d],
        d_tried=d_tried,
        errors=errors,
        solver=search.solver,
    )


def first_best(errors: Floats, size: float) -> Ints:
    """The first index with the least error, for outputs of this size."""
    return np.argwhere(errors <= errors.min() + SAME_ERROR * size)[0]


def _affordable_d(fold: Fold, n_units: int) -> list[int]:
    """The paper's tenths of n; where n is past the budget, tenths of the finest d within it."""
    finest = n_units
    if not is_within(TUNING_BUDGET, fold.inputs, fold.span, finest):
        finest = finest_fitting(TUNING_BUDGET, fold.inputs, fold.span, finest - 1)
    return sorted({max(1, round(tenth * finest / 10)) for tenth in range(1, 11)})
