"""Solve the SVF along a path of (C, ε), each solution starting from a neighbour's."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import ONE
from frontrank.frontiers.svf.compiling import kernel, step, whole
from frontrank.frontiers.svf.dual import NEEDS_ROOM, OPTIMAL, TOLERANCE, minimise
from frontrank.frontiers.svf.factor import aligned_rows
from frontrank.frontiers.svf.merging import SetTree, covered_cells
from frontrank.frontiers.svf.newton_step import empty_active_set, first_working_set
from frontrank.frontiers.svf.set_passes import Point, node_at, origin, sum_at, widened
from frontrank.frontiers.svf.targets import by_cell, pays_least, set_targets

# Newton's method needs few steps from the solution at a C that is this much smaller.
LARGEST_RISE = 100.0


@kernel
def solve_path(
    tree: SetTree,
    occupied: Ints,
    cell_of_unit: Ints,
    output: Floats,
    rising: Ints,
    penalties: Floats,
    margins: Floats,
) -> tuple[Floats, Ints]:
    """Solve for rising `penalties` (C) and `margins` (ε); `rising` orders the units by output.

    Returns the positive Σ(α − δ) of each distinct solution (solutions, sets), and each setting's
    row in that (penalties, margins), −1 if it failed. A single setting gets its negative sums too.
    """
    outputs, size = by_cell(occupied, cell_of_unit, output, rising), max(output[rising[-1]], 0.0)
    n_cells, n_sets, n_margins = len(occupied), len(tree.node_of_set), len(margins)
    working, fitted = first_working_set(outputs), aligned_rows(whole(1), n_cells)[0]
    # One of the points is the iterate, and the other is for trials.
    points, current = (origin(tree, n_cells), origin(tree, n_cells)), whole(0)
    set_sums, n_solved = np.empty((len(penalties) * n_margins, n_sets)), 0
    solution_of, scratch = np.zeros((len(penalties), n_margins), np.int64), np.empty((n_sets, 3))
    # For each ε: the duals at the last C, the work that a step from the ε before last took, and
    # whether its solution holds for every larger C.
    last_duals = np.zeros((n_margins * n_cells, 2))
    work, is_final = np.zeros(n_margins, np.int64), np.zeros(n_margins, np.int64)
    # A cold start is easy near the weight that spreads the largest output over all cells.
    C = _next_penalty(size / covered_cells(tree.multiplicity), penalties[0])
    row = column = spent = 0
    restart = True
    while row < len(penalties):
        derivatives = widened(tree, fitted, working.slot_of_cell)
        active = empty_active_set(len(derivatives.half_hessian))
        while row < len(penalties):
            is_asked = penalties[row] == C
            if is_final[column]:
                solution_of[row, column] = solution_of[row - 1, column]
            else:
                set_targets(working.targets, outputs, C, margins[column])
                last = last_duals[column * n_cells : (column + 1) * n_cells]
                outcome, taken, current = minimise(
                    tree,
                    working,
                    derivatives,
                    active,
                    points,
                    scratch,
                    current,
                    last,
                    restart and not spent,
                    size / C,
                )
                spent += taken
                if outcome == NEEDS_ROOM:
                    break
                if column == 0 or not restart:
                    work[column] = spent
                solution_of[row, column] = n_solved if outcome == OPTIMAL else -1
                if is_asked and outcome == OPTIMAL:
                    _write_sums(tree, points, current, C, len(set_sums) == 1, set_sums, n_solved)
                    n_solved += 1
                    is_final[column] = pays_least(
                        outputs, fitted, C, margins[column], TOLERANCE * size
                    )
            # Go on from this ε if it was solved just now, unless a step in C has been cheaper.
            restart, column, spent = spent == 0, column + 1, 0
            if is_asked and column < n_margins:
                restart |= work[column] > work[0]
            else:
                restart, row, column = True, row + is_asked, 0
                C = _next_penalty(C, penalties[min(row, len(penalties) - 1)])
    return set_sums[:n_solved], solution_of


@step
def _next_penalty(reached: float, asked: float) -> float:
    """That which is asked for, or a stepping stone on the way to it."""
    return reached * LARGEST_RISE / 2 if 0.0 < reached * LARGEST_RISE < asked else asked


@step
def _write_sums(
    tree: SetTree,
    points: tuple[Point, Point],
    current: int,
    C: float,
    negative_too: bool,
    set_sums: Floats,
    row: int,
) -> None:
    point, sums = points[current], set_sums[row]
    for each in range(len(sums)):
        sums[each] = 0.0
    for each in range(len(sums) if negative_too else 0):
        sums[each] = C * sum_at(point, tree.node_of_set[each])
    for word in range(len(point.positive)):
        bits = point.positive[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            sums[tree.set_of_node[node]] = C * sum_at(point, node)
