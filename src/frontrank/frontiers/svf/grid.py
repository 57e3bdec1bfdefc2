"""The grid of equidistant knots, and the cell in which a point lies.

These are compiled, as a tuning builds many grids of a few dozen units.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.compiling import allocating_step

# A value this close under a knot, relative to the input's size, is on it but for rounding error.
ROUNDING = 1e-14
# A spacing of 0 or ∞ would give a point no place, and its knot is used as an index.
LEAST_SPACING, MOST_SPACING = 5e-324, 1e308


class Grid(NamedTuple):
    """Input k has knots 0 to `last_knot[k]`, from `low[k]` on and `spacing[k]` apart."""

    low: Floats
    spacing: Floats
    last_knot: Ints
    slack: Floats


@allocating_step
def spanning(inputs: Floats, d: int, below: float) -> Grid:
    """d + 1 knots from each input's minimum to its maximum; one for a constant input.

    They go on under the minimum, for the share `below` of d steps.
    """
    n_inputs, extra = inputs.shape[1], int(below * d)
    grid = Grid(
        np.zeros(n_inputs), np.zeros(n_inputs), np.zeros(n_inputs, np.int64), np.zeros(n_inputs)
    )
    for axis in range(n_inputs):
        low, high = np.inf, -np.inf
        for row in range(len(inputs)):
            low, high = min(low, inputs[row, axis]), max(high, inputs[row, axis])
        grid.slack[axis] = ROUNDING * max(-low, high)
        varies = high - low > grid.slack[axis]
        grid.spacing[axis] = (
            min(max((high - low) / d, LEAST_SPACING), MOST_SPACING) if varies else 1.0
        )
        grid.low[axis] = low - extra * varies * grid.spacing[axis]
        grid.last_knot[axis] = (d + extra) * varies
    return grid


@allocating_step
def distinct_cells(grid: Grid, points: Floats) -> tuple[Ints, Ints]:
    """The cells (cells, inputs) that hold `points` (points, inputs), and which holds each.

    Per input, a cell has the last knot that is not above the point, or −1 below the first.
    """
    n_points, n_inputs = points.shape
    knots, order = np.zeros((n_inputs, n_points), np.int64), np.zeros(n_points, np.int64)
    for point in range(n_points):
        order[point] = point
    for axis in range(n_inputs):
        for point in range(n_points):
            position = (points[point, axis] - grid.low[axis] + grid.slack[axis]) / grid.spacing[
                axis
            ]
            knots[axis, point] = min(max(np.floor(position), -1.0), grid.last_knot[axis]) + 1
        order = sorted_by(knots[axis], grid.last_knot[axis] + 2, order)[0]
    cells, which, n_cells = (
        np.zeros((n_points, n_inputs), np.int64),
        np.zeros(n_points, np.int64),
        0,
    )
    for each in order:
        is_new = n_cells == 0
        for axis in range(n_inputs):
            cells[n_cells, axis] = knots[axis, each] - 1
            is_new |= cells[n_cells, axis] != cells[n_cells - 1, axis]
        n_cells += is_new
        which[each] = n_cells - 1
    return cells[:n_cells], which


@allocating_step
def sorted_by(keys: Ints, n_keys: int, order: Ints) -> tuple[Ints, Ints]:
    """A stable counting sort of `order`, and where each key starts in it: (keys + 1,)."""
    start, ordered = np.zeros(n_keys + 1, np.int64), np.zeros(len(order), np.int64)
    for each in order:
        start[keys[each]] += 1
    for key in range(n_keys):
        start[key + 1] += start[key]
    for later in range(len(order)):
        each = order[len(order) - 1 - later]
        start[keys[each]] -= 1
        ordered[start[keys[each]]] = each
    return ordered, start
