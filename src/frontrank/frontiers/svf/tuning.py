"""Choose C, ε and d by the error on held-out units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.splits import Split
from frontrank.frontiers.svf.evaluation import sum_below
from frontrank.frontiers.svf.frontier import SupportVectorFrontier, fit_svf
from frontrank.frontiers.svf.model import (
    TUNING_BUDGET,
    MergedModel,
    finest_fitting,
    merge,
    merge_within,
)
from frontrank.frontiers.svf.options import SOLVER, Grid, Values
from frontrank.frontiers.svf.solving import solve

PAPER_C = (0.001, 0.01, 0.1, 1.0, 100.0, 1000.0)
PAPER_EPSILON = (0.0, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0)
# Many settings share one frontier, and then their errors differ by the solver's tolerance alone.
SAME_ERROR = 1e-7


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
    first = inputs[splits[0].train]
    if search.d is None:
        d_tried, finest = _affordable_d(first, first if span is None else span, len(inputs))
    else:
        d_tried, finest = search.d.tolist(), None

    def test_errors(task: tuple[int, int]) -> Floats:
        d, (train, test) = task[0], splits[task[1]]
        training, points, errors = inputs.take(train, axis=0), inputs.take(test, axis=0), []
        model = (task == tasks[0] and finest) or merge(
            training, training if span is None else span, d
        )
        for output in outputs.T:
            misses = path_predictions(
                model, output[train], search.C, search.epsilon, points, search.solver
            )
            misses -= output[test]
            errors.append(np.square(misses, out=misses).sum(axis=2))
        return sum(errors[1:], errors[0]) / len(test)

    # The finest grid goes first: it takes longest, and it is the one that may be refused.
    tasks = [(d, split) for d in reversed(d_tried) for split in range(len(splits))]
    by_task = run_tasks(test_errors, tasks, n_jobs, "Tuning SVF")
    errors = np.reshape(by_task, (len(d_tried), len(splits), *by_task[0].shape))[::-1].mean(axis=1)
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


def path_predictions(
    model: MergedModel,
    output: Floats,
    penalties: Floats,
    margins: Floats,
    points: Floats,
    solver: str = "native",
) -> Floats:
    """The frontier for every setting: (penalties, margins, points)."""
    set_sums, solution_of = solve(model, output, penalties, margins, solver)
    return sum_below(model.grid, model.diagram, set_sums, points)[solution_of]


def _affordable_d(
    training: Floats, span: Floats, n_units: int
) -> tuple[list[int], MergedModel | None]:
    """The paper's tenths of n; where n is past the budget, tenths of the finest d within it.

    Also returns the model of d = n, if that is within it.
    """
    finest, model = n_units, merge_within(TUNING_BUDGET, training, span, n_units)
    if not model:
        finest = finest_fitting(TUNING_BUDGET, training, span, finest - 1)
    return sorted({max(1, round(tenth * finest / 10)) for tenth in range(1, 11)}), model
