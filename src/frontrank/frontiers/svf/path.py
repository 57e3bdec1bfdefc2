"""Solve the SVF along a path of (C, ε), each solution starting from a neighbour's."""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import ONE
from frontrank.frontiers.svf.compiling import allocating_step, kernel, step, whole
from frontrank.frontiers.svf.dual import NEEDS_ROOM, OPTIMAL, TOLERANCE, Dual, dual_on, minimise
from frontrank.frontiers.svf.merging import SetTree, covered_cells
from frontrank.frontiers.svf.newton_step import (
    ActiveSet,
    WorkingSet,
    empty_active_set,
    first_working_set,
    seems_settled,
)
from frontrank.frontiers.svf.pricing import (
    Prices,
    first_prices,
    misses_a_set,
    near_subtree,
    sum_all,
)
from frontrank.frontiers.svf.set_passes import node_at, sum_at
from frontrank.frontiers.svf.targets import CellOutputs, by_cell, set_targets

# Newton's method needs few steps from the solution at a C that is this much smaller.
LARGEST_RISE = 100.0
# With more cells than this, those steps take so many pivots that smaller rises are quicker.
MANY_CELLS, SMALLER_RISE = 500, 12.0
# The units' penalties add up, so past this many an easy C falls as their number grows.
FEW_UNITS = 100
# If a frontier holds for the largest C, one Newton step shows it, and a second mends its rounding.
MOST_STEPS, STEPS_AHEAD = 500, 2


class Path(NamedTuple):
    """The settings, and what is known of them so far."""

    penalties: Floats
    margins: Floats
    outputs: CellOutputs
    size: float  # the largest output
    last_duals: Floats  # (margins · cells, 2): for each ε, those at the last C
    work: Ints  # (margins,): what the last step from the ε before took; for the first, a step in C
    is_final: Ints  # (margins,): whether the solution holds for every larger C
    frontier: Floats  # (cells,): the one that a look ahead must find again


class Position(NamedTuple):
    """The setting to solve next."""

    row: int
    column: int
    C: float  # that of the row, or a stepping stone to it
    restarts: bool  # from this ε's last C, and not from the ε before
    looks_ahead: bool  # to the largest C, as the setting itself is solved
    spent: int  # the work on it so far


class Solutions(NamedTuple):
    """As `solve_path` returns them."""

    places: Ints
    values: Floats
    of_setting: Ints
    counts: Ints  # (2,): of the values, and of the solutions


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
    duals, lists = np.zeros((n_margins * n_cells, 2)), np.zeros((2, n_margins), np.int64)
    path = Path(penalties, margins, outputs, size, duals, lists[0], lists[1], np.zeros(n_cells))
    found = _no_solutions(len(penalties), n_margins, n_sets)
    # A cold start is easy not far above the weight that spreads the largest output over all cells.
    easy = 20 * size / covered_cells(tree.multiplicity) * min(1.0, FEW_UNITS / len(output))
    C, first = _next_penalty(easy, penalties[0], n_cells), whole(0)
    set_targets(working.targets, outputs, C, margins[0])
    _start_cold(duals, working.targets.top_kink, cell_of_unit[rising[-1]])
    at = Position(first, first, C, first == 0, first != 0, first)
    while at.row < len(penalties):
        dual, is_fresh, needs_room = dual_on(near_subtree(tree, prices), n_cells), first == 0, True
        while needs_room:
            active = empty_active_set(working)
            at, needs_room = _follow(path, at, tree, prices, dual, is_fresh, working, active, found)
            is_fresh = False
    negative = np.zeros(n_sets if found.of_setting.size == 1 else 0)
    _write_negative(tree, prices, duals, at.C, negative)
    n_values = found.counts[0]
    return found.places[:n_values], found.values[:n_values], found.of_setting, negative


@step
def _follow(
    path: Path,
    at: Position,
    tree: SetTree,
    prices: Prices,
    dual: Dual,
    is_fresh: bool,
    working: WorkingSet,
    active: ActiveSet,
    found: Solutions,
) -> tuple[Position, bool]:
    """Solve settings until the path ends, `dual` lacks a set of `tree`, or `active` lacks a cell.

    Returns where that was, and whether for the last reason. A fresh `dual` has no point yet.
    """
    n_cells, fitted = len(path.frontier), dual.derivatives.fitted
    while at.row < len(path.penalties):
        row, column, C, restarts, looks_ahead, spent = at
        if path.is_final[column]:
            found.of_setting[row, column] = found.of_setting[row - 1, column]
            at = _next_position(path, at, spent)
            continue
        tried, most_steps = (path.penalties[-1], STEPS_AHEAD) if looks_ahead else (C, MOST_STEPS)
        set_targets(working.targets, path.outputs, tried, path.margins[column])
        last = path.last_duals[column * n_cells : (column + 1) * n_cells]
        resumes, is_fresh = is_fresh | (restarts & (spent == 0)), False
        outcome, work = minimise(
            dual, working, active, last, resumes, path.size / tried, most_steps
        )
        spent, is_optimal = spent + work, outcome == OPTIMAL
        if outcome == NEEDS_ROOM or (is_optimal and misses_a_set(tree, prices, last, column)):
            return Position(row, column, C, restarts, looks_ahead, spent), outcome == NEEDS_ROOM
        if looks_ahead:
            # A frontier that is optimal for two values of C is so for all between.
            has_stayed = _move_to(path.frontier, tried, fitted) <= TOLERANCE * path.size
            path.is_final[column] = has_stayed & is_optimal
        else:
            if column == 0 or not restarts:
                path.work[column] = spent
            found.of_setting[row, column] = -1
            if is_optimal and path.penalties[row] == C:
                _add_solution(found, at, dual, len(tree.node_of_set))
                if row + 1 < len(path.penalties) and seems_settled(active, working, last, fitted):
                    _move_to(path.frontier, C, fitted)
                    at = Position(row, column, C, restarts, is_optimal, spent)
                    continue
        at = _next_position(path, at, spent)
    return at, False


@step
def _next_position(path: Path, at: Position, spent: int) -> Position:
    """Go on from this ε if it was solved just now, unless a step in C has been cheaper."""
    is_asked = path.penalties[at.row] == at.C
    row, column, C, restarts = at.row, at.column + 1, at.C, True
    if is_asked and column < len(path.margins):
        restarts = spent == 0 or path.work[column] > path.work[0]
    else:
        row, column = row + is_asked, 0
        C = _next_penalty(C, path.penalties[min(row, len(path.penalties) - 1)], len(path.frontier))
    return Position(row, column, C, restarts, False, whole(0))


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


@allocating_step
def _no_solutions(n_penalties: int, n_margins: int, n_sets: int) -> Solutions:
    # The system commits these pages only as they are written.
    places = np.empty(n_penalties * n_margins * n_sets, np.int64)
    of_setting = np.zeros((n_penalties, n_margins), np.int64)
    return Solutions(places, np.empty(len(places)), of_setting, np.zeros(2, np.int64))


@step
def _add_solution(found: Solutions, at: Position, dual: Dual, n_sets: int) -> None:
    places, values, of_setting, counts = found
    entry, first = np.uint64(counts[0]), counts[1] * n_sets
    for word in range(len(dual.point.positive)):
        bits = dual.point.positive[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            places[entry] = first + dual.tree.set_of_node[node]
            values[entry] = at.C * sum_at(dual.point, node)
            entry += ONE
    of_setting[at.row, at.column] = counts[1]
    counts[0], counts[1] = entry, counts[1] + 1


@step
def _write_negative(tree: SetTree, prices: Prices, duals: Floats, C: float, sums: Floats) -> None:
    if len(sums):
        sum_all(tree, prices, duals)
    for each in range(len(sums)):
        sums[each] = C * min(prices.sums[tree.node_of_set[each]], 0.0)
