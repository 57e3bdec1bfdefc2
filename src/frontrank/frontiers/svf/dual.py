"""Minimise the SVF dual for one C and ε.

With b = (α − δ) / C and s = Σ b over a set's members, the set's weight is C·max(s, 0), and the dual
is ½ Σ multiplicity·max(s, 0)² plus the piecewise linear terms of `targets`. Its gradient is the
frontier, and its Hessian changes only when a set's sum changes sign.

At large C a set's sum is a tiny difference of terms near 1. So each b is held as two floats: a
coarse part on a binary grid, whose sums are exact, and a fine remainder.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.bits import ONE
from frontrank.frontiers.svf.compiling import allocating_step, step
from frontrank.frontiers.svf.merging import SetTree
from frontrank.frontiers.svf.newton_step import ActiveSet, WorkingSet, forget_hessian, newton_step
from frontrank.frontiers.svf.set_passes import (
    Derivatives,
    Point,
    find_gradient,
    no_derivatives,
    node_at,
    origin,
    sum_at,
    sum_of_members,
    sum_sets,
    update_hessian,
)
from frontrank.frontiers.svf.targets import bounds_at

# The optimality conditions must hold to this share of the largest output.
TOLERANCE = 1e-10
COARSE_GRID = 2.0**36
# A Newton step takes about as long as this many of its pivots.
PIVOTS_PER_STEP = 6
OPTIMAL, FAILED, NEEDS_ROOM = range(3)


class Dual(NamedTuple):
    """The dual on one tree of sets, and where its minimisation stands."""

    tree: SetTree
    point: Point
    derivatives: Derivatives
    rising: Floats  # (nodes, 3): scratch for the line search


@allocating_step
def dual_on(tree: SetTree, n_cells: int) -> Dual:
    point, derivatives = origin(tree, n_cells), no_derivatives(tree, n_cells)
    return Dual(tree, point, derivatives, np.empty((len(tree.parent), 3)))


@step
def minimise(
    dual: Dual,
    working: WorkingSet,
    active: ActiveSet,
    last: Floats,
    restart: bool,
    scale: float,
    most_steps: int,
) -> tuple[int, int]:
    """Newton's method with a line search. `scale` is the largest output in units of C.

    It starts from `dual.point`, or on `restart` from the duals `last` (cells, 2), and leaves its
    end in both. Returns the outcome, and the work in pivots.
    """
    tree, point, derivatives, _ = dual
    tolerance, least_ridge = TOLERANCE * scale, 1e-11 * min(1.0, scale)
    work, n_before = 1, len(active.free)
    for iteration in range(-1 if restart else 0, most_steps + 1):
        length = decrease = 0.0
        if iteration < 0:
            forget_hessian(active)  # its ridge may suit another C
        else:
            for cell in range(len(last)):
                last[cell, 0], last[cell, 1] = point.duals[cell, 0], point.duals[cell, 1]
            worst, n_slots = _check_cells(point, derivatives.fitted, tolerance, working, n_before)
            if n_slots > n_before or not tolerance < worst < np.inf or iteration == most_steps:
                break
            if update_hessian(tree, point.positive, derivatives):
                forget_hessian(active)
            accuracy = max(0.1 * tolerance, 1e-6 * worst)
            decrease, pivots = newton_step(
                active, derivatives, working, last, least_ridge, accuracy
            )
            length, work = 1.0, work + PIVOTS_PER_STEP + pivots
        is_shortened = True
        while is_shortened:
            _advance(last, working, length, point.duals)
            sum_sets(tree, point)
            if length < 1.0:
                break
            length = _step_length(dual, last, decrease)
            is_shortened = length < 1.0
        find_gradient(tree, point, derivatives)
    outcome = NEEDS_ROOM if n_slots > n_before else OPTIMAL if worst <= tolerance else FAILED
    return outcome, work


@step
def _check_cells(
    point: Point, fitted: Floats, tolerance: float, working: WorkingSet, n_slots: int
) -> tuple[float, int]:
    """Add violated cells to the working set. Returns the largest violation and the set's size."""
    duals, targets, worst, is_finite = point.duals, working.targets, 0.0, True
    for cell in range(len(duals)):
        place = _place_of(duals[cell, 0], duals[cell, 1], targets.top_kink[cell])
        lowest, highest = bounds_at(targets, cell, place)
        miss = abs(min(max(fitted[cell], lowest), highest) - fitted[cell])
        worst, is_finite = max(worst, miss), is_finite & (miss < np.inf)
        if working.slot_of_cell[cell] < 0 and miss > tolerance:
            working.slot_of_cell[cell], working.cell[n_slots] = n_slots, cell
            n_slots += 1
        if working.slot_of_cell[cell] >= 0:
            slot = working.slot_of_cell[cell]
            working.place[slot] = place
            working.lowest[slot], working.highest[slot] = lowest, highest
    return worst if is_finite else np.inf, n_slots


@step
def _place_of(coarse: float, fine: float, top_kink: int) -> int:
    kink = np.rint(coarse)
    rest = (coarse - kink) + fine
    return int(max(-2.0 * kink + (rest < 0.0) - (rest > 0.0), 2.0 * top_kink - 1.0))


@step
def _advance(duals: Floats, working: WorkingSet, length: float, moved: Floats) -> None:
    """Fill `moved` with `duals`, both (cells, 2), after a share of the step and within bounds."""
    least, most = working.targets.least, working.targets.most
    for cell in range(len(duals)):
        coarse, fine, slot = duals[cell, 0], duals[cell, 1], working.slot_of_cell[cell]
        if slot >= 0:
            place = working.place[np.uint64(slot)]
            fine += length * working.change[np.uint64(slot)]
            carry = np.rint(fine * COARSE_GRID) / COARSE_GRID
            is_fixed = (length == 1.0) & (place & 1 == 0)
            coarse = float(-(place >> 1)) if is_fixed else coarse + carry
            fine = 0.0 if is_fixed else fine - carry
        if (coarse - most[cell]) + fine > 0.0:
            coarse, fine = most[cell], 0.0
        elif (coarse - least[cell]) + fine < 0.0:
            coarse, fine = least[cell], 0.0
        moved[cell, 0], moved[cell, 1] = coarse, fine


@step
def _step_length(dual: Dual, start: Floats, decrease: float) -> float:
    """The share to take of the Newton step from the duals `start`, which promised this `decrease`.

    It is under 1 if the step has turned sets positive at too high a cost.
    """
    tree, point, derivatives, rising = dual
    excess = 0.0
    for word in range(len(point.positive)):
        bits = point.positive[word] ^ derivatives.included[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            excess += tree.multiplicity[node] * sum_at(point, node) * abs(sum_at(point, node))
    if not excess > decrease:
        return 1.0
    moves, n_rising = derivatives.by_cell, np.uint64(0)
    for cell in range(len(start)):
        moves[cell] = point.duals[cell, 0] - start[cell, 0]
        moves[cell] += point.duals[cell, 1] - start[cell, 1]
    for word in range(len(point.positive)):
        bits = point.positive[word] & ~derivatives.included[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            change = sum_of_members(tree.members[tree.set_of_node[node]], moves, len(start))
            rising[n_rising, 0], rising[n_rising, 1] = sum_at(point, node) - change, change
            rising[n_rising, 2] = tree.multiplicity[node] * change
            n_rising += ONE
    # The objective's slope is convex and piecewise linear, so Newton's method ends from the right.
    length = 1.0
    while True:
        intercept, curvature = -2.0 * decrease, 2.0 * decrease
        for each in range(n_rising):
            old, change = rising[each, 0], rising[each, 1]
            slope = rising[each, 2] * (old + length * change > 0.0)
            intercept, curvature = intercept + slope * old, curvature + slope * change
        if not -intercept / curvature < length:
            return length
        length = -intercept / curvature
