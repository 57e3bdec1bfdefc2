"""Solve the SVF along a path of (C, ε), each solution starting from a neighbour's."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import ONE
from frontrank.frontiers.svf.compiling import kernel, step, whole
from frontrank.frontiers.svf.dual import NEEDS_ROOM, OPTIMAL, TOLERANCE, minimise
from frontrank.frontiers.svf.merging import SetTree, covered_cells
from frontrank.frontiers.svf.newton_step import empty_active_set, first_working_set, seems_settled
from frontrank.frontiers.svf.pricing import (
    Prices,
    first_prices,
    misses_a_set,
    near_subtree,
    sum_all,
)
from frontrank.frontiers.svf.set_passes import Point, no_derivatives, node_at, origin, sum_at
from frontrank.frontiers.svf.targets import by_cell, set_targets

# Newton's method needs few steps from the solution at a C that is this much smaller.
LARGEST_RISE = 100.0
# With more cells than this, those steps take so many pivots that smaller rises are quicker.
MANY_CELLS, SMALLER_RISE = 500, 12.0
# The units' penalties add up, so past this many an easy C falls as their number grows.
FEW_UNITS = 100
# If a frontier holds for the largest C, one Newton step shows it, and a second mends its rounding.
MOST_STEPS, STEPS_AHEAD = 500, 2


@kernel
def solve_path(
    tree: SetTree,
    occupied: Ints,
    cell_of_unit: Ints,
    output: Floats,
    rising: Ints,
    penalties: Floats,
    margins: Floats,
) -> tuple[Ints, Floats, Ints, Floats]:
    """Solve for rising `penalties` (C) and `margins` (ε); `rising` orders the units by output.

    Returns the positive Σ(α − δ), as flat places in (solutions, sets) and their values; each
    setting's solution (penalties, margins), −1 if it failed; and for a single setting, each set's
    negative sum or 0.
    """
    outputs, size = by_cell(occupied, cell_of_unit, output, rising), max(output[rising[-1]], 0.0)
    n_cells, n_sets, n_margins = len(occupied), len(tree.node_of_set), len(margins)
    working, prices = first_working_set(outputs), first_prices(tree, n_cells, n_margins)
    solution_of = np.zeros((len(penalties), n_margins), np.int64)
    # The system commits these pages only as they are written.
    places = np.empty(solution_of.size * n_sets, np.int64)
    values, n_values, n_solved = np.empty(len(places)), whole(0), whole(0)
    # For each ε: the duals at the last C, the work that a step from the ε before last took, and
    # whether its solution holds for every larger C.
    last_duals, frontier = np.zeros((n_margins * n_cells, 2)), np.zeros(n_cells)
    work, is_final = np.zeros(n_margins, np.int64), np.zeros(n_margins, np.int64)
    # A cold start is easy near the weight that spreads the largest output over all cells.
    easy = size / covered_cells(tree.multiplicity) * min(1.0, FEW_UNITS / len(output))
    C = _next_penalty(easy, penalties[0], n_cells)
    set_targets(working.targets, outputs, C, margins[0])
    _start_cold(last_duals, working.targets.top_kink, cell_of_unit[rising[-1]])
    row = column = spent = whole(0)
    restart, looks_ahead = True, False
    while row < len(penalties):
        part = near_subtree(tree, prices)
        derivatives = no_derivatives(part, n_cells)
        # One of the points is the iterate, and the other is for trials.
        points, current = (origin(part, n_cells), origin(part, n_cells)), whole(0)
        scratch, fitted = np.empty((len(part.parent), 3)), derivatives.fitted
        is_fresh, outcome = True, whole(NEEDS_ROOM)
        while row < len(penalties) and outcome == NEEDS_ROOM:
            active = empty_active_set(working)
            while row < len(penalties):
                is_asked = penalties[row] == C
                if is_final[column]:
                    solution_of[row, column] = solution_of[row - 1, column]
                else:
                    tried, most_steps = (
                        (penalties[-1], STEPS_AHEAD) if looks_ahead else (C, MOST_STEPS)
                    )
                    set_targets(working.targets, outputs, tried, margins[column])
                    last = last_duals[column * n_cells : (column + 1) * n_cells]
                    resumes, is_fresh = is_fresh | (restart & (spent == 0)), False
                    outcome, taken, current = minimise(
                        part,
                        working,
                        derivatives,
                        active,
                        points,
                        scratch,
                        current,
                        last,
                        resumes,
                        size / tried,
                        most_steps,
                    )
                    spent += taken
                    if outcome == NEEDS_ROOM or (
                        outcome == OPTIMAL and misses_a_set(tree, prices, last, column)
                    ):
                        break
                    if looks_ahead:
                        # A frontier that is optimal for two values of C is so for all between.
                        has_stayed = _move_to(frontier, tried, fitted) <= TOLERANCE * size
                        is_final[column], looks_ahead = has_stayed & (outcome == OPTIMAL), False
                    else:
                        if column == 0 or not restart:
                            work[column] = spent
                        solution_of[row, column] = n_solved if outcome == OPTIMAL else -1
                        if is_asked and outcome == OPTIMAL:
                            n_values = _write_sums(
                                part,
                                points,
                                current,
                                C,
                                n_solved * n_sets,
                                places,
                                values,
                                n_values,
                            )
                            n_solved += 1
                            looks_ahead = seems_settled(active, working, last, fitted)
                            looks_ahead &= row + 1 < len(penalties)
                    if looks_ahead:
                        _move_to(frontier, C, fitted)
                        continue
                # Go on from this ε if it was solved just now, unless a step in C has been cheaper.
                restart, column, spent = spent == 0, column + 1, 0
                if is_asked and column < n_margins:
                    restart |= work[column] > work[0]
                else:
                    restart, row, column = True, row + is_asked, 0
                    C = _next_penalty(C, penalties[min(row, len(penalties) - 1)], n_cells)
    negative = np.zeros(n_sets if solution_of.size == 1 else 0)
    _write_negative(tree, prices, last_duals, C, negative)
    return places[:n_values], values[:n_values], solution_of, negative


@step
def _start_cold(duals: Floats, top_kink: Ints, best: int) -> None:
    """Fix each cell at its top kink, but let the `best` unit's outweigh them all in its sets.

    From 0, nearly all variables would be free at first, and a pivot costs their number squared.
    """
    weight = 1.0
    for cell in range(len(top_kink)):
        duals[cell, 0], weight = -top_kink[cell], weight + top_kink[cell]
    duals[best, 0] += weight


@step
def _next_penalty(reached: float, asked: float, n_cells: int) -> float:
    """That which is asked for, or a stepping stone on the way to it."""
    furthest = reached * (SMALLER_RISE if n_cells > MANY_CELLS else LARGEST_RISE)
    return furthest / 2 if 0.0 < furthest < asked else asked


@step
def _move_to(frontier: Floats, C: float, fitted: Floats) -> float:
    """Make `frontier` the `fitted` one, in the output's units. Returns its largest change."""
    moved = 0.0
    for cell in range(len(frontier)):
        moved = max(moved, abs(C * fitted[cell] - frontier[cell]))
        frontier[cell] = C * fitted[cell]
    return moved


@step
def _write_sums(
    part: SetTree,
    points: tuple[Point, Point],
    current: int,
    C: float,
    first: int,
    places: Ints,
    values: Floats,
    n_values: int,
) -> int:
    """Append the positive sums to the `n_values` so far, and return how many there are now."""
    point, entry = points[current], np.uint64(n_values)
    for word in range(len(point.positive)):
        bits = point.positive[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            places[entry], values[entry] = first + part.set_of_node[node], C * sum_at(point, node)
            entry += ONE
    return whole(entry)


@step
def _write_negative(tree: SetTree, prices: Prices, duals: Floats, C: float, sums: Floats) -> None:
    if len(sums):
        sum_all(tree, prices, duals)
    for each in range(len(sums)):
        sums[each] = C * min(prices.sums[tree.node_of_set[each]], 0.0)
