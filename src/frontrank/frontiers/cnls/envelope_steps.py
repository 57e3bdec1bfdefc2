"""The primal simplex behind `CappedEnvelope`.

A pivot is too short to keep the processor busy. So `SLOTS` points are solved side by side, each
stage for all of them in turn, and one pass over the units tries all their planes.

Variables are numbered: the units, then each input's over, then each input's under. Last comes a
corner that never enters, with the least of each input and of the heights. With w inputs, w + 1
is padded to p. A plane (p,) holds the simplex multipliers: slopes, then intercept.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.frontiers.cnls.screen import SLOTS, highest_units, rounding_share
from frontrank.frontiers.cnls.vectors import add_row, clipped, kernel, row_times, step
from frontrank.solvers.interior.compiling import index
from frontrank.solvers.simplex.basis import LINE, aligned
from frontrank.solvers.simplex.lanes import best_place, if_above, lanes, load, noted, size, store

OPTIMALITY = 1e-10
SMALLEST_PIVOT = 1e-9
TOUCHING = 1e-9
PIVOTS_PER_INPUT = 100


class Variables(NamedTuple):
    """What all points' programs share. The candidates are the units that may be peers."""

    columns: Floats  # (variables, p): a unit's inputs, then a 1
    costs: Floats  # (variables,): a unit's height, an over's −cap
    is_moved: Flags  # (variables,): whose cost has changed
    bounds: Floats  # (2, p): on a plane
    table: NDArray[np.float32]  # (units, w + 1): inputs, then heights, less the corner's
    candidates: Ints  # (units,): at the front
    places: Ints  # (variables,): among the candidates, or −1
    are_points: bool


class Points(NamedTuple):
    """What each point keeps from one call to the next."""

    inputs: Floats  # (points, p): then a 1
    bases: Ints  # (points, w + 1)
    amounts: Floats  # (points, p): by row of the basis
    inverses: Floats  # (points, w + 1, p)
    planes: Floats  # (points, p): within the caps, and over all units
    heights: Floats  # (points,): the plane's
    peer_heights: Floats  # (points,): NaN while this and the overuse are out of date
    overuse: Floats  # (points, p)
    floors: Floats  # (points,): peer_heights − overuse·caps


class Slots(NamedTuple):
    """Scratch for the points that are being solved."""

    waiting: Ints  # (points + 1,): those that are due
    queue: Ints  # (SLOTS,), as are the next six: the slots that the next stage takes
    resting: Ints  # those without an entering variable
    points: Ints  # −1 in a slot that is free
    entering: Ints
    leaving: Ints  # by place in the queue
    pivots_left: Ints
    gains: Floats
    planes: Floats  # (SLOTS, p): not yet within the caps
    directions: Floats  # (SLOTS, p): by row of the basis
    peers: Ints  # (w + 1,): their rows in one basis
    weights: NDArray[np.float32]  # (w + 1, SLOTS): the screen's planes
    found: NDArray[np.int32]  # (2, SLOTS): its answers

    @classmethod
    def of(cls, n_points: int, width: int, length: int) -> Self:
        return cls._make(
            [
                np.empty(n_points + 1, np.int64),
                *np.full((6, SLOTS), -1),
                np.empty(SLOTS),
                *aligned(2, SLOTS, length),
                np.empty(width + 1, np.int64),
                aligned(width + 1, SLOTS // 2).view(np.float32),
                np.empty((2, SLOTS), np.int32),
            ]
        )


@kernel
def solve_points(
    variables: Variables, points: Points, slots: Slots, depths: Floats, deep: float, capped: Ints
) -> None:
    """Bring `points` up to date with the costs. `capped` lists the inputs whose cap is over 0.

    `depths` (units,) say how far at least each unit lies under the envelope. One that is
    over `deep` can be no peer.
    """
    count, n_due = _list_work(variables, points, depths, deep, slots.waiting)
    n_started = n_queued = 0
    while n_queued or n_started < n_due:
        for slot in range(SLOTS):
            if slots.points[slot] < 0 and n_started < n_due:
                _start(variables, points, slots, slot, slots.waiting[n_started])
                slots.queue[n_queued] = slot
                n_started, n_queued = n_started + 1, n_queued + 1
        while n_queued:
            n_queued = _choose_slopes(variables, points, slots, n_queued)
            _pivot_all(variables, points, slots, n_queued)
        _screen(variables, points, slots, count, capped)
        n_queued, count = _choose_units(variables, points, slots, count, deep)
        _pivot_all(variables, points, slots, n_queued)


@step
def _list_work(
    variables: Variables, points: Points, depths: Floats, deep: float, waiting: Ints
) -> tuple[int, int]:
    """List the candidates, and the points whose plane is out of date. Returns their numbers."""
    count, n_due, caps = 0, 0, variables.bounds[1]
    for unit in range(len(depths)):
        variables.candidates[count] = unit
        variables.places[unit] = count if depths[unit] <= deep else -1
        count += depths[unit] <= deep
    # Where the points are the units, candidates go first: each that proves deep is struck.
    for turn in range(count * variables.are_points + len(points.inputs)):
        point = turn - count * variables.are_points
        if point < 0:
            point = variables.candidates[turn]
        elif variables.are_points and depths[point] <= deep:
            continue
        is_due, excess = np.isnan(points.peer_heights[point]), lanes(0.0)
        for variable in points.bases[point]:
            is_due |= variables.is_moved[index(variable)]
        for start in range(0, len(caps), LINE):
            excess = noted(excess, load(points.planes[point], start) - load(caps, start), start)
        points.floors[point] = points.peer_heights[point] - row_times(points.overuse, point, caps)
        waiting[n_due] = point
        n_due += is_due | (best_place(excess) >= 0)
    return count, n_due


@step
def _start(variables: Variables, points: Points, slots: Slots, slot: int, point: int) -> None:
    basis, inverse, plane = points.bases[point], points.inverses[point], slots.planes[slot]
    slots.points[slot], slots.pivots_left[slot] = point, PIVOTS_PER_INPUT * (len(basis) + 1)
    for start in range(0, len(plane), LINE):
        sums = lanes(0.0)
        for row in range(len(basis)):
            sums = sums + load(inverse[row], start) * variables.costs[index(basis[row])]
        store(plane, start, sums)


@step
def _choose_slopes(variables: Variables, points: Points, slots: Slots, n_queued: int) -> int:
    """Keep in the queue the slots with a slope out of bounds, whose over or under enters."""
    n_units, width, kept = len(variables.table), len(slots.peers) - 1, 0
    lower, upper = variables.bounds[0], variables.bounds[1]
    for place in range(n_queued):
        slot, best = index(slots.queue[place]), lanes(0.0)
        plane, bounded = slots.planes[slot], points.planes[index(slots.points[slot])]
        for start in range(0, len(plane), LINE):
            within = clipped(load(plane, start), load(lower, start), load(upper, start))
            store(bounded, start, within)
            excess = size(load(plane, start) - within)
            best = noted(best, if_above(excess, OPTIMALITY, excess), start)
        column = best_place(best)
        slots.entering[slot] = n_units + column + width * (plane[column] < 0)
        slots.gains[slot], slots.queue[kept] = abs(plane[column] - bounded[column]), slot
        kept += (column >= 0) & (slots.pivots_left[slot] > 0)
    return kept


@step
def _screen(variables: Variables, points: Points, slots: Slots, count: int, capped: Ints) -> None:
    """Find each plane's highest candidate, and how many may touch it."""
    width, corner = len(slots.peers) - 1, index(len(variables.costs) - 1)
    for slot in range(SLOTS):
        if slots.points[slot] >= 0:
            plane = points.planes[index(slots.points[slot])]
            for term, column in enumerate(capped):
                slots.weights[term, slot] = -plane[index(column)]
            level = -_excess(variables, corner, plane)
            slots.weights[len(capped), slot] = level - rounding_share(width) * abs(level) - TOUCHING
    highest_units(variables.table, variables.candidates[:count], capped, slots.weights, slots.found)


@step
def _choose_units(
    variables: Variables, points: Points, slots: Slots, count: int, deep: float
) -> tuple[int, int]:
    """Queue the slots with a unit over their plane, and free the rest.

    Returns the numbers of the queued and of the candidates.
    """
    n_queued = n_resting = 0
    for slot in range(SLOTS):
        enters = _offer(variables, slots, slot, slots.found[0, slot])
        slots.queue[n_queued] = slots.resting[n_resting] = slot
        n_queued += enters & (slots.points[slot] >= 0)
        n_resting += (not enters) & (slots.points[slot] >= 0)
    for slot in slots.resting[:n_resting]:
        point = slots.points[slot]
        basis, plane, n_peers = points.bases[point], points.planes[point], 0
        for row in range(len(basis)):
            slots.peers[n_peers] = row
            n_peers += basis[row] < len(variables.table)
        lift, n_touching = 0.0, 0
        for row in slots.peers[:n_peers]:
            peer = index(basis[index(row)])
            excess = _excess(variables, peer, plane)
            lift = max(lift, excess)
            n_touching += (excess > -TOUCHING / 2) & (variables.places[peer] >= 0)
        if n_touching != slots.found[1, slot] or not slots.pivots_left[slot]:
            # The screen cannot rule out the other units.
            unit, lift = _highest_unit(variables, count, plane)
            if _offer(variables, slots, slot, unit):
                slots.queue[n_queued] = slot
                n_queued += 1
                continue
        # Both answers are made feasible whatever the rounding, so their gap is a proof.
        points.heights[point] = row_times(points.inputs, point, plane) + lift
        plane[len(basis) - 1] += lift
        if np.isnan(points.peer_heights[point]):
            _mix_peers(variables, points, point, slots.peers[:n_peers])
        slots.points[slot] = -1
        is_candidate = variables.are_points and variables.places[point] >= 0
        if is_candidate and points.floors[point] - variables.costs[point] > deep:
            count -= 1
            _strike(variables, point, count)
    return n_queued, count


@step
def _excess(variables: Variables, unit: int, plane: Floats) -> float:
    return variables.costs[unit] - row_times(variables.columns, int(unit), plane)


@step
def _offer(variables: Variables, slots: Slots, slot: int, unit: int) -> bool:
    """Whether the unit enters."""
    slots.entering[slot] = unit
    gain = slots.gains[slot] = _excess(variables, index(unit), slots.planes[slot])
    return (gain > OPTIMALITY) & (slots.pivots_left[slot] > 0)


@step
def _highest_unit(variables: Variables, count: int, plane: Floats) -> tuple[int, float]:
    highest, record = 0, -np.inf
    for unit in variables.candidates[:count]:
        excess = _excess(variables, index(unit), plane)
        if not excess <= record:
            highest, record = unit, excess
    return highest, record


@step
def _strike(variables: Variables, unit: int, last: int) -> None:
    """The candidate at the place `last` takes that of `unit`."""
    place, moving = variables.places[unit], variables.candidates[last]
    variables.candidates[place], variables.places[moving] = moving, place
    variables.places[unit] = -1


@step
def _mix_peers(variables: Variables, points: Points, point: int, rows: Ints) -> None:
    """Find the peers' mean height, and how much more of each input they use than the point."""
    basis, amounts, own = points.bases[point], points.amounts[point], points.inputs[point]
    shares = height = 0.0
    for start in range(0, len(own), LINE):
        shares, height, sums = 0.0, 0.0, lanes(0.0)
        for row in rows:
            peer, share = index(basis[index(row)]), amounts[index(row)]
            shares, height = shares + share, height + share * variables.costs[peer]
            sums = sums + (load(variables.columns[peer], start) - load(own, start)) * share
        store(points.overuse[point], start, if_above(sums, 0.0, sums / shares))
    points.peer_heights[point] = height / shares
    points.floors[point] = height / shares - row_times(points.overuse, point, variables.bounds[1])


@kernel
def _pivot_all(variables: Variables, points: Points, slots: Slots, n_queued: int) -> None:
    for place in range(n_queued):
        slot = index(slots.queue[place])
        inverse = points.inverses[index(slots.points[slot])]
        column = variables.columns[index(slots.entering[slot])]
        for row in range(len(inverse)):
            slots.directions[slot, row] = row_times(inverse, row, column)
    for place in range(n_queued):
        slot = index(slots.queue[place])
        slots.leaving[place] = _long_step(variables, points, slots, slot)
    for place in range(n_queued):
        slot = index(slots.queue[place])
        slots.pivots_left[slot] -= 1
        if slots.leaving[place] < 0:
            slots.pivots_left[slot] = 0
        else:
            _exchange(points, slots, slot, index(slots.leaving[place]))


@step
def _long_step(variables: Variables, points: Points, slots: Slots, slot: int) -> int:
    """The leaving row, or −1. An over that runs out becomes its under, or back, while it gains."""
    point, n_units = index(slots.points[slot]), len(variables.table)
    basis, amounts, direction = points.bases[point], points.amounts[point], slots.directions[slot]
    width = len(basis) - 1
    points.peer_heights[point] = np.nan
    while True:
        best = lanes(0.0)
        for start in range(0, len(amounts), LINE):
            rates = load(direction, start)
            # The added term settles ties in favour of the larger pivot.
            speeds = rates / (load(amounts, start) + 1e-14)
            best = noted(best, if_above(rates, SMALLEST_PIVOT, speeds), start)
        leaving = best_place(best)
        if leaving < 0 or basis[leaving] < n_units:
            return leaving
        opposite = basis[leaving] + (width if basis[leaving] < n_units + width else -width)
        cap = -variables.costs[min(basis[leaving], opposite)]
        gain = slots.gains[slot] - cap * direction[leaving]
        if not gain > OPTIMALITY:
            return leaving
        basis[leaving], slots.gains[slot] = opposite, gain
        amounts[leaving], direction[leaving] = -amounts[leaving], -direction[leaving]
        row = points.inverses[point, leaving]
        add_row(row, 0, cap, slots.planes[slot])
        add_row(row, 0, -2.0, row)


@step
def _exchange(points: Points, slots: Slots, slot: int, leaving: int) -> None:
    point, direction, plane = index(slots.points[slot]), slots.directions[slot], slots.planes[slot]
    amounts, inverse = points.amounts[point], points.inverses[point]
    reciprocal, gain = 1.0 / direction[leaving], slots.gains[slot]
    length = amounts[leaving] * reciprocal
    for start in range(0, len(amounts), LINE):
        left = load(amounts, start) - load(direction, start) * length
        store(amounts, start, if_above(left, 0.0, left))
        entries = load(inverse[leaving], start) * reciprocal
        store(plane, start, load(plane, start) + entries * gain)
        for row in range(len(inverse)):
            store(inverse[row], start, load(inverse[row], start) - entries * direction[row])
        store(inverse[leaving], start, entries)
    points.bases[point, leaving], amounts[leaving] = slots.entering[slot], length
