"""The checked solution of a merged model, for one C and ε."""

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.model import MergedModel
from frontrank.frontiers.svf.path import solve_path


def solve(model: MergedModel, output: Floats, C: float, epsilon: float, solver: str) -> Floats:
    """Σ(α − δ) for each set. A cell's weight is the positive part of its set's sum."""
    output = np.array(output, float)
    if solver == "native":
        units = model.occupied, model.cell_of_unit, output, output.argsort()
        setting = np.array([C], float), np.array([epsilon], float)
        places, values, solution_of, set_sums = solve_path(model.tree, *units, *setting)
        if solution_of[0, 0] == 0:
            set_sums[places] = values
            return set_sums
    from frontrank.frontiers.svf.primal import solve_primal

    return solve_primal(model, output, C, epsilon, solver)
