"""What the optimality conditions ask of the frontier in each occupied cell.

A cell has one dual variable, b = Σ(α − δ) / C over its units. With the units in rising order of
output, b = −p is a kink at which the lowest p of them pay the penalty C. Between kinks p and p + 1
the frontier must equal the next unit's y + ε, and above the top kink it must equal the cell's
largest y. At a kink it may lie anywhere between the targets on both sides.

A `place` numbers these states from the top: kink p is 2p, and the segment below it is 2p + 1.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.compiling import allocating_step, step
from frontrank.frontiers.svf.grid import sorted_by


class CellOutputs(NamedTuple):
    """One output: cell k's values rise from `values[start[k]]` to `values[start[k + 1] - 1]`.

    `floor` is the least that a feasible frontier reaches there: the largest output at or below it.
    """

    values: Floats  # (units,)
    start: Ints  # (cells + 1,)
    floor: Floats  # (cells,)


class Targets(NamedTuple):
    """In units of C: the target just below kink p of cell k is `levels[origin[k] + p]`."""

    levels: Floats  # (units + 2·cells,)
    origin: Ints  # (cells,)
    top_kink: Ints  # (cells,): the first kink that the variable can reach
    least: Floats  # (cells and more,): the bounds on the variable
    most: Floats


@allocating_step
def by_cell(occupied: Ints, cell_of_unit: Ints, output: Floats, rising: Ints) -> CellOutputs:
    """`rising` orders the units by their `output`."""
    order, start = sorted_by(cell_of_unit, len(occupied), rising)
    values, floor = np.zeros(len(order)), np.zeros(len(occupied))
    for later in range(len(order)):
        values[later], unit = output[order[later]], rising[len(order) - 1 - later]
        own = cell_of_unit[unit]
        # The largest outputs go first, so few units still raise a floor.
        for cell in range(len(occupied) if output[unit] > floor[own] else 0):
            is_above = True
            for axis in range(occupied.shape[1]):
                is_above &= occupied[cell, axis] >= occupied[own, axis]
            floor[cell] = max(floor[cell], output[unit] * is_above)
    return CellOutputs(values, start, floor)


@step
def set_targets(targets: Targets, outputs: CellOutputs, C: float, epsilon: float) -> None:
    levels, origin, top_kink, least, most = targets
    values, start, floor = outputs
    for cell in range(len(floor)):
        origin[cell] = start[cell] + 2 * cell + 1
        n_units = start[cell + 1] - start[cell]
        # A unit whose margin ends below the floor pays whatever the frontier is.
        top_kink[cell] = 0
        for unit in range(n_units):
            margin_end = values[start[cell] + unit] + epsilon
            levels[origin[cell] + unit] = margin_end / C
            top_kink[cell] += margin_end <= floor[cell]
        levels[origin[cell] + n_units] = np.inf
        # Where a lower cell sets the floor, this cell's own lower bound can never bind.
        sets_floor = values[start[cell + 1] - 1] >= floor[cell]
        levels[origin[cell] + top_kink[cell] - 1] = floor[cell] / C if sets_floor else -np.inf
        least[cell], most[cell] = -n_units, np.inf if sets_floor else -top_kink[cell]


@step
def bounds_at(targets: Targets, cell: int, place: int) -> tuple[float, float]:
    """The lowest and the highest frontier that meet the conditions of a place."""
    levels, origin = targets.levels, targets.origin[cell]
    return levels[origin + ((place - 1) >> 1)], levels[origin + (place >> 1)]
