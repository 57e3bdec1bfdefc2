"""One Newton step: minimise the dual exactly, as if no set changed its sign.

This is an active-set method. A variable is *free* between two kinks, and *fixed* at one. The method
never looks at the sets, so its many small steps are cheap. Variables are numbered by their slot in
the working set, and a *position* counts only the free ones.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import ONE, Indices, lane_of, larger, positive_bits
from frontrank.frontiers.svf.compiling import allocating_step, inlined_step, step, whole
from frontrank.frontiers.svf.factor import (
    Factor,
    add_scaled,
    aligned_rows,
    clear,
    extend,
    remove,
    solve,
)
from frontrank.frontiers.svf.set_passes import Derivatives, hessian_row
from frontrank.frontiers.svf.targets import CellOutputs, Targets, bounds_at
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, lowest_bit, store, unless

# The Hessian is often singular. This much ridge outweighs the factor's rounding errors.
RELATIVE_RIDGE = 1e-14
# Pricing costs more than a pivot, so it frees several variables that are violated nearly as much.
MOST_FREED, NEARLY = 8, 0.3
# Up to this many cells, the working set takes all at once.
FEW_CELLS = 256
# The weights that penalties cause are whole numbers or simple fractions, so less than this is 0.
SETTLED = 1e-3


class WorkingSet(NamedTuple):
    """The cells that have ever violated their conditions, often a small share. Each has a slot."""

    targets: Targets
    slot_of_cell: Ints  # (cells,), −1 outside the working set
    cell: Indices  # (cells,), by slot
    place: Ints  # (cells,), by slot: the variable's kink or segment, odd if it is free
    change: Floats  # (cells,), by slot: the Newton step
    lowest: Floats  # (cells and more,), by slot: the bounds on the frontier, if it is fixed
    highest: Floats


class ActiveSet(NamedTuple):
    """It outlasts a step, since the next can use its factor if no set has changed its sign."""

    hessian: Floats  # (slots, slots), with the ridge; a row is filled when it is first needed
    ridge: Floats  # (slots,), 0 until then
    free: Indices  # (slots,), the slot at each position
    is_free: Indices  # (slots,)
    factor: Factor  # of the free variables' Hessian
    fitted: Floats  # (slots,), the frontier at the last pricing
    unpriced: Floats  # (slots,), the change since then
    gap: Floats  # (slots,), by position: from the frontier to its target
    reached: Floats  # (slots,), the frontier now, for the free variables
    direction: Floats  # (slots,), by position
    to_kink: Floats  # (slots,), by position: the step length at which the next kink is met


@allocating_step
def first_working_set(outputs: CellOutputs) -> WorkingSet:
    n_cells = len(outputs.floor)
    lists, cells = np.zeros((4, n_cells), np.int64), np.zeros(n_cells, np.uint32)
    for cell in range(n_cells):
        cells[cell], lists[0, cell] = cell, cell if n_cells <= FEW_CELLS else -1
    levels, rows = np.zeros(len(outputs.values) + 2 * n_cells), aligned_rows(whole(5), n_cells)
    targets = Targets(levels, lists[1], lists[2], rows[3], rows[4])
    return WorkingSet(targets, lists[0], cells, lists[3], rows[0], rows[1], rows[2])


@allocating_step
def empty_active_set(working: WorkingSet) -> ActiveSet:
    n_slots = 0
    for slot in working.slot_of_cell:
        n_slots += slot >= 0
    rows, lists = aligned_rows(whole(8), n_slots), np.zeros((2, n_slots + LINE), np.uint32)
    border = aligned_rows(whole(1), LINE * n_slots)[0]
    hessian, factor = (
        aligned_rows(n_slots, n_slots),
        Factor(aligned_rows(n_slots, n_slots), rows[7], border),
    )
    return ActiveSet(
        hessian,
        rows[0][:n_slots],
        lists[0][:n_slots],
        lists[1],
        factor,
        rows[1],
        rows[2],
        rows[3],
        rows[4],
        rows[5],
        rows[6],
    )


@step
def forget_hessian(active: ActiveSet) -> None:
    for slot in range(len(active.ridge)):
        active.ridge[slot] = 0.0


@step
def newton_step(
    active: ActiveSet,
    derivatives: Derivatives,
    working: WorkingSet,
    duals: Floats,
    least_ridge: float,
    tolerance: float,
) -> tuple[float, int]:
    """Fill `working.change` and move `working.place`. Returns the decrease, and the pivots made."""
    n_slots, n_free, decrease = len(active.ridge), 0, 0.0
    for slot in range(n_slots):
        active.fitted[slot] = active.reached[slot] = derivatives.fitted[working.cell[slot]]
        working.change[slot], active.unpriced[slot] = 0.0, 0.0
        n_free += active.is_free[slot]
    n_free, n_listed = _resume(active, n_free, working)
    pivots = 0
    while pivots < 1000 + 20 * n_slots:
        pivots += 1
        _release(active, n_free, n_listed, working, derivatives, least_ridge)
        n_free = n_listed
        curvature = _newton_direction(active, n_free, working)
        _ratio_test(active, n_free, working, duals)
        length, fall, last_met = _line_search(active, n_free, working, curvature)
        decrease += fall
        _move(active, n_free, working.change, length)
        if last_met < 0:
            n_listed = _price(active, n_free, working, tolerance)
            if n_listed == n_free:
                break
        elif not working.place[active.free[last_met]] & 1:
            n_listed = n_free = _fix(active, n_free, working, last_met)
    return decrease, pivots


@step
def seems_settled(active: ActiveSet, working: WorkingSet, duals: Floats, fitted: Floats) -> bool:
    """Whether a slightly larger C would leave the frontier as it is, by the last step's factor.

    It does if the free variables alone can make the same weights, and so all of their square.
    """
    square, n_free = 0.0, 0
    for cell in range(len(duals)):
        square += (duals[cell, 0] + duals[cell, 1]) * fitted[cell]
    for slot in range(len(active.free)):
        n_free += active.is_free[slot]
    store(active.direction, n_free & -LINE, lanes(0.0))
    for position in range(n_free):
        active.direction[position] = fitted[working.cell[active.free[position]]]
    return abs(square - solve(active.factor, n_free, active.direction)) + 1e-9 * square < SETTLED


@inlined_step
def _newton_direction(active: ActiveSet, n_free: int, working: WorkingSet) -> float:
    """Solve H·direction = −gradient in the free variables, and return directionᵀ·H·direction."""
    levels, origin, direction = working.targets.levels, working.targets.origin, active.direction
    store(direction, n_free & -LINE, lanes(0.0))
    for position in range(n_free):
        slot = active.free[position]
        target = levels[origin[working.cell[slot]] + (working.place[slot] >> 1)]
        direction[position] = active.gap[position] = target - active.reached[slot]
    return solve(active.factor, n_free, direction)


@step
def _ratio_test(active: ActiveSet, n_free: int, working: WorkingSet, duals: Floats) -> None:
    """Fill `active.to_kink`, from `duals` (cells, 2) and the change so far."""
    for position in range(n_free):
        slot, rate = active.free[position], active.direction[position]
        cell, kink = working.cell[slot], (working.place[slot] >> 1) + (rate < 0.0)
        distance = (-kink - duals[cell, 0]) - duals[cell, 1] - working.change[slot]
        is_ahead = (rate != 0.0) & (kink >= working.targets.top_kink[cell])
        active.to_kink[position] = distance / rate if is_ahead else np.inf


@step
def _line_search(
    active: ActiveSet, n_free: int, working: WorkingSet, curvature: float
) -> tuple[float, float, int]:
    """Go through kinks for as long as the objective falls, and move `working.place` along.

    Returns the step length, the objective's decrease, and the position that met a kink last, or −1.
    """
    levels, origin, top_kink, _, _ = working.targets
    length, slope, decrease, last_met = 0.0, -curvature, 0.0, -1
    while curvature > 0.0:
        end, nearest = length - slope / curvature, -1
        for position in range(n_free):
            if active.to_kink[position] < end:
                end, nearest = active.to_kink[position], position
        end = max(end, length)
        decrease -= (slope + 0.5 * curvature * (end - length)) * (end - length)
        slope += curvature * (end - length)
        length = end
        if nearest < 0:
            break
        slot, rate, last_met = active.free[nearest], active.direction[nearest], nearest
        cell, onward = working.cell[slot], 1 if rate < 0.0 else -1
        level = origin[cell] + (working.place[slot] >> 1)
        slope += (levels[level] - levels[level + onward]) * rate
        if slope >= 0.0:
            working.place[slot] += onward
            break
        working.place[slot] += 2 * onward
        is_past_top = working.place[slot] < 2 * top_kink[cell]
        active.to_kink[nearest] += np.inf if is_past_top else 1.0 / abs(rate)
    return length, decrease, last_met


@step
def _move(active: ActiveSet, n_free: int, change: Floats, length: float) -> None:
    """Add the step to `change` (cells,). The free variables close that share of their gaps."""
    for position in range(n_free):
        slot, amount = active.free[position], length * active.direction[position]
        change[slot] += amount
        active.unpriced[slot] += amount
        active.reached[slot] += length * active.gap[position]


@inlined_step
def _price(active: ActiveSet, n_free: int, working: WorkingSet, tolerance: float) -> int:
    """Move the most violated fixed variables off their kinks, and list them after the free ones.

    Returns how many are listed now.
    """
    misses, by_lane, worst, n_listed = active.gap, lanes(0.0), 0.0, n_free
    for position in range(n_free):
        _update_frontier(active, active.free[position])
    for start in range(0, len(active.free), LINE):
        fitted = load(active.fitted, start)
        under, over = load(working.lowest, start) - fitted, fitted - load(working.highest, start)
        miss = unless(active.is_free, start, larger(under, over))
        store(active.reached, start, fitted)
        store(misses, start, miss)
        by_lane = larger(miss, by_lane)
    for lane in range(LINE):
        worst = max(worst, lane_of(by_lane, lane))
    for start in range(0, len(active.free) if worst > tolerance else 0, LINE):
        bits = positive_bits(load(misses, start) - NEARLY * worst)
        while bits:
            slot, bits = start + lowest_bit(bits), bits & (bits - ONE)
            if n_listed < n_free + MOST_FREED or misses[slot] == worst:
                working.place[slot] += 1 if active.fitted[slot] > working.highest[slot] else -1
                active.free[n_listed], active.is_free[slot] = slot, 1
                n_listed += 1
    return n_listed


@step
def _update_frontier(active: ActiveSet, slot: int) -> None:
    add_scaled(active.fitted, active.unpriced[slot], active.hessian[slot], 0, len(active.free))
    active.unpriced[slot] = 0.0


@inlined_step
def _resume(active: ActiveSet, n_free: int, working: WorkingSet) -> tuple[int, int]:
    """List the variables that are free now. Returns how many the factor holds, and how many in all.

    They keep their order: those that came last are the likeliest to go, and the cheapest.
    """
    if n_free and active.ridge[active.free[0]] > 0.0:
        for position in range(n_free - 1, -1, -1):
            if not working.place[active.free[position]] & 1:
                n_free = _fix(active, n_free, working, position)
        n_listed = n_free
    else:
        clear(active.factor, n_free)
        n_listed = 0
        for position in range(n_free):
            slot = active.free[n_listed] = active.free[position]
            active.is_free[slot] = working.place[slot] & 1
            n_listed += working.place[slot] & 1
        n_free = 0
    for other in range(len(active.free)):
        if working.place[other] & 1 > active.is_free[other]:
            active.free[n_listed], active.is_free[other] = other, 1
            n_listed += 1
    return n_free, n_listed


@step
def _release(
    active: ActiveSet,
    n_free: int,
    n_listed: int,
    working: WorkingSet,
    derivatives: Derivatives,
    least_ridge: float,
) -> None:
    """Extend the factor from the first `n_free` variables to all that are listed."""
    border = active.factor.border
    while n_free < n_listed:
        count = min(n_listed - n_free, LINE)
        for position in range(n_free + count):
            store(border, LINE * position, lanes(0.0))
        for lane in range(count):
            slot = active.free[n_free + lane]
            row = active.hessian[slot]
            if active.ridge[slot] == 0.0:
                hessian_row(derivatives, working.cell, slot, row, len(active.free))
                active.ridge[slot] = RELATIVE_RIDGE * row[slot] + least_ridge
                row[slot] += active.ridge[slot]
            active.factor.pivots[n_free + lane] = active.ridge[slot]
            for position in range(n_free + lane + 1):
                border[LINE * position + lane] = row[active.free[position]]
        extend(active.factor, n_free, count)
        n_free += count


@step
def _fix(active: ActiveSet, n_free: int, working: WorkingSet, leaving: int) -> int:
    """Take a position from the free variables and from the factor. Returns their new number."""
    slot = active.free[leaving]
    _update_frontier(active, slot)
    active.is_free[slot] = 0
    bounds = bounds_at(working.targets, working.cell[slot], working.place[slot])
    working.lowest[slot], working.highest[slot] = bounds
    remove(active.factor, n_free, leaving, active.direction)
    for position in range(leaving, n_free - 1):
        active.free[position] = active.free[position + 1]
    return n_free - 1
