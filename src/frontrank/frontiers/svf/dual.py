"""Minimise the SVF dual for one C and ε.

With b = (α − δ) / C and s = Σ b over a set's members, the set's weight is C·max(s, 0), and the dual
is ½ Σ multiplicity·max(s, 0)² plus the piecewise linear terms of `targets`. Its gradient is the
frontier, and its Hessian changes only when a set's sum changes sign.

At large C a set's sum is a tiny difference of terms near 1. So each b is held as two floats: a
coarse part on a binary grid, whose sums are exact, and a fine remainder.
"""

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.bits import ONE
from frontrank.frontiers.svf.compiling import step
from frontrank.frontiers.svf.merging import SetTree
from frontrank.frontiers.svf.newton_step import (
    ActiveSet,
    WorkingSet,
    forget_hessian,
    newton_step,
)
from frontrank.frontiers.svf.set_passes import (
    Derivatives,
    Point,
    find_gradient,
    node_at,
    sum_at,
    sum_sets,
    update_hessian,
)
from frontrank.frontiers.svf.targets import (
    violation,
)

# The optimality conditions must hold to this share of the largest output.
TOLERANCE = 1e-10
COARSE_GRID = 2.0**36
# A Newton step takes about as long as this many of its pivots.
PIVOTS_PER_STEP = 6
OPTIMAL, FAILED, NEEDS_ROOM = range(3)


@step
def minimise(
    tree: SetTree,
    working: WorkingSet,
    derivatives: Derivatives,
    active: ActiveSet,
    points: tuple[Point, Point],
    scratch: Floats,
    current: int,
    last: Floats,
    restart: bool,
    scale: float,
    most_steps: int,
) -> tuple[int, int, int]:
    """Newton's method with a line search. `scale` is the largest output in units of C.

    It starts from `points[current]`, or on `restart` from the duals `last` (cells, 2), and leaves
    its end there. Returns the outcome, the work in pivots, and which of `points` it ends at.
    """
    tolerance, least_ridge = TOLERANCE * scale, 1e-11 * min(1.0, scale)
    work, n_before = 1, len(active.free)
    for iteration in range(-1 if restart else 0, most_steps + 1):
        point, trial = points[current], points[1 - current]
        if iteration < 0:
            forget_hessian(active)  # its ridge may suit another C
            _advance(last, working, 0.0, trial.duals)
            sum_sets(tree, trial)
        else:
            worst, n_slots = _check_cells(point, derivatives.fitted, tolerance, working, n_before)
            if n_slots > n_before or not tolerance < worst < np.inf or iteration == most_steps:
                break
            if update_hessian(tree, point.positive, derivatives):
                forget_hessian(active)
            accuracy = max(0.1 * tolerance, 1e-6 * worst)
            decrease, pivots = newton_step(
                active, derivatives, working, point.duals, least_ridge, accuracy
            )
            work += PIVOTS_PER_STEP + pivots
            _advance(point.duals, working, 1.0, trial.duals)
            sum_sets(tree, trial)
            length = _step_length(tree, point, trial, decrease, scratch)
            if length < 1.0:
                _advance(point.duals, working, length, trial.duals)
                sum_sets(tree, trial)
        find_gradient(tree, trial, derivatives)
        current = 1 - current
    for cell in range(len(last)):
        last[cell, 0], last[cell, 1] = point.duals[cell, 0], point.duals[cell, 1]
    outcome = NEEDS_ROOM if n_slots > n_before else OPTIMAL if worst <= tolerance else FAILED
    return outcome, work, current


@step
def _check_cells(
    point: Point, fitted: Floats, tolerance: float, working: WorkingSet, n_slots: int
) -> tuple[float, int]:
    """Add violated cells to the working set. Returns the largest violation and the set's size."""
    duals, targets, worst, is_finite = point.duals, working.targets, 0.0, True
    for cell in range(len(duals)):
        place = _place_of(duals[cell, 0], duals[cell, 1], targets.top_kink[cell])
        miss = abs(violation(targets, cell, place, fitted[cell]))
        worst, is_finite = max(worst, miss), is_finite & (miss < np.inf)
        if working.slot_of_cell[cell] < 0 and miss > tolerance:
            working.slot_of_cell[cell], working.cell[n_slots] = n_slots, cell
            n_slots += 1
        if working.slot_of_cell[cell] >= 0:
            working.place[working.slot_of_cell[cell]] = place
    return worst if is_finite else np.inf, n_slots


@step
def _place_of(coarse: float, fine: float, top_kink: int) -> int:
    kink = np.rint(coarse)
    rest = (coarse - kink) + fine
    return int(max(-2.0 * kink + (rest < 0.0) - (rest > 0.0), 2.0 * top_kink - 1.0))


@step
def _advance(duals: Floats, working: WorkingSet, length: float, moved: Floats) -> None:
    """Fill `moved` with `duals`, both (cells, 2), after a share of the step and within bounds."""
    levels, origin, top_kink = working.targets
    for cell in range(len(duals)):
        coarse, fine, slot = duals[cell, 0], duals[cell, 1], working.slot_of_cell[cell]
        if slot >= 0 and length == 1.0 and not working.place[slot] & 1:
            coarse, fine = -(working.place[slot] >> 1), 0.0
        elif slot >= 0:
            fine += length * working.change[slot]
            carry = np.rint(fine * COARSE_GRID) / COARSE_GRID
            coarse, fine = coarse + carry, fine - carry
        segment = _place_of(coarse, fine, top_kink[cell]) >> 1
        if levels[origin[cell] + segment] == -np.inf:
            coarse, fine = -top_kink[cell], 0.0
        elif levels[origin[cell] + segment] == np.inf:
            coarse, fine = -segment, 0.0
        moved[cell, 0], moved[cell, 1] = coarse, fine


@step
def _step_length(
    tree: SetTree, point: Point, trial: Point, decrease: float, rising: Floats
) -> float:
    """The share of the Newton step to take, given the sets that it turned positive unforeseen.

    `decrease` is what the step promised, and `rising` (sets, 3) is scratch.
    """
    n_rising, excess = np.uint64(0), 0.0
    for word in range(len(point.positive)):
        bits = point.positive[word] ^ trial.positive[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            old, new, multiplicity = (
                sum_at(point, node),
                sum_at(trial, node),
                tree.multiplicity[node],
            )
            excess += 0.5 * multiplicity * new * abs(new)
            rising[n_rising, 0], rising[n_rising, 1] = old, new - old
            rising[n_rising, 2] = multiplicity * (new - old)
            n_rising += np.uint64(new > 0.0)
    # The objective's slope is convex and piecewise linear, so Newton's method ends from the right.
    length = 1.0
    while excess > 0.5 * decrease:
        intercept, curvature = -2.0 * decrease, 2.0 * decrease
        for each in range(n_rising):
            old, change = rising[each, 0], rising[each, 1]
            slope = rising[each, 2] * (old + length * change > 0.0)
            intercept, curvature = intercept + slope * old, curvature + slope * change
        if not -intercept / curvature < length:
            break
        length = -intercept / curvature
    return length
