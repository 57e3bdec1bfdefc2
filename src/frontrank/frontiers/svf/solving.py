"""Checked solutions of a merged model, for every pair of C and ε."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.pace import announce
from frontrank.frontiers.svf.model import MergedModel
from frontrank.frontiers.svf.path import solve_path

# For each unit and pair of occupied cells, roughly. A solve cannot report its own progress.
SECONDS_EACH = 1e-10


def solve(
    model: MergedModel, output: Floats, penalties: Floats, margins: Floats, solver: str
) -> tuple[Floats, Ints]:
    """Σ(α − δ) by solution and set, and which solution is that of each penalty and margin.

    A cell's weight is the positive part of its set's sum; with several settings, a negative sum may
    be 0. `penalties` (C) and `margins` (ε) must rise.
    """
    output = np.array(output, float)
    announce("Solving SVF on a fine grid", SECONDS_EACH * len(output) * len(model.occupied) ** 2)
    if solver == "native":
        units = model.occupied, model.cell_of_unit, output, output.argsort()
        set_sums, solution_of = solve_path(model.tree, *units, penalties, margins)
    else:
        set_sums = np.zeros((0, len(model.diagram.multiplicity)))
        solution_of = np.full((len(penalties), len(margins)), -1)
    if solution_of.min() < 0:
        from frontrank.frontiers.svf.primal import solve_primal

        rows, columns = np.nonzero(solution_of < 0)
        solution_of[rows, columns] = len(set_sums) + np.arange(len(rows))
        settings = zip(penalties[rows], margins[columns], strict=True)
        set_sums = np.vstack(
            [set_sums, *(solve_primal(model, output, *each, solver) for each in settings)]
        )
    return set_sums, solution_of
