"""The primal simplex behind `CappedEnvelope`, one point after another.

Variables are numbered: the units, then each input's over, then each input's under. With w inputs,
and w + 1 padded to p:

    basis                (w + 1,)
    amounts, direction   (p,)         by row of the basis
    inverse              (w + 1, p)   transposed
    plane                (p,)         the simplex multipliers: slopes, then intercept
    caps                 (p,)
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.frontiers.cnls.vectors import BLOCK, add_row, highest_point, kernel, row_times, step
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import best_place, if_above, lanes, load, noted, store

OPTIMALITY = 1e-10
SMALLEST_PIVOT = 1e-9
EPSILON = float(np.finfo(np.float32).eps)


class Units(NamedTuple):
    """What the planes lie over. The candidates are the units that may be peers."""

    inputs: Floats  # (units, p): then a 1
    heights: Floats  # (units,)
    are_points: bool
    extremes: Floats  # (2, w + 1): the least and the most of each input, then of the heights
    candidates: Ints  # (units,): at the front
    places: Ints  # (units,): among the candidates, or −1
    table: NDArray[np.float32]  # (blocks, w + 1, BLOCK): the candidates' inputs, then heights
    rows: Ints  # (w + 1,): scratch, the rows of the table that a plane needs
    weights: NDArray[np.float32]  # (w + 1,): scratch, their coefficients


class Points(NamedTuple):
    """What each point keeps from one call to the next."""

    inputs: Floats  # (points, p): then a 1
    nudged: Floats  # (points, p)
    bases: Ints  # (points, w + 1)
    inverses: Floats  # (points, w + 1, p)
    planes: Floats  # (points, p): within the caps, and over all units
    rooms: Floats  # (points,): how far over all but the peers at least; −1 without a plane
    heights: Floats  # (points,): the plane's
    peer_heights: Floats  # (points,)
    overuse: Floats  # (points, p)
    floors: Floats  # (points,): peer_heights − overuse·caps


@kernel
def solve_points(
    units: Units,
    points: Points,
    caps: Floats,
    is_moved: Flags,
    depths: Floats,
    deep: float,
    vectors: Floats,
) -> None:
    """Bring `points` up to date with the caps, of which `is_moved` marks the changed ones.

    Units whose `depths` (units,) exceed `deep` are no candidates. `vectors` (3, p) is scratch.
    """
    count = _list_candidates(units, depths, deep)
    # Where the points are the units, candidates go first: each that proves deep leaves the table.
    for is_early in (True, False):
        for point in range(len(points.inputs)):
            if is_early != (units.are_points and depths[point] <= deep):
                continue
            basis, plane = points.bases[point], points.planes[point]
            if points.rooms[point] < 0 or _is_outdated(basis, plane, caps, is_moved, len(depths)):
                _solve_point(units, count, deep, points, point, caps, vectors)
            floor = points.peer_heights[point] - row_times(points.overuse, point, caps)
            points.floors[point] = floor
            if is_early and floor - units.heights[point] > deep:
                count -= 1
                _strike(units, point, count)


@step
def _strike(units: Units, unit: int, last: int) -> None:
    """The candidate at the place `last` takes that of `unit`."""
    table, place, moving = units.table, units.places[unit], units.candidates[last]
    for row in range(table.shape[1]):
        table[place // BLOCK, row, place % BLOCK] = table[last // BLOCK, row, last % BLOCK]
    table[last // BLOCK, -1, last % BLOCK] = -np.inf
    units.candidates[place], units.places[moving] = moving, place
    units.places[unit] = -1


@step
def _list_candidates(units: Units, depths: Floats, deep: float) -> int:
    table, width, count = units.table, len(units.rows) - 1, 0
    for unit in range(len(depths)):
        units.candidates[count] = unit
        units.places[unit] = count if depths[unit] <= deep else -1
        count += depths[unit] <= deep
    for place in range(count + -count % BLOCK):
        block, lane = place // BLOCK, place % BLOCK
        unit = units.candidates[min(place, count - 1)]
        for column in range(width):
            table[block, column, lane] = units.inputs[unit, column]
        table[block, width, lane] = units.heights[unit] if place < count else -np.inf
    return count


@step
def _is_outdated(basis: Ints, plane: Floats, caps: Floats, is_moved: Flags, n_units: int) -> bool:
    width, is_outdated = len(basis) - 1, False
    for row in range(width + 1):
        column = basis[row] - n_units
        is_outdated |= is_moved[column if 0 <= column < width else width]
        is_outdated |= (plane[row] > caps[row]) & (row < width)
    return is_outdated


@step
def _solve_point(
    units: Units, count: int, deep: float, points: Points, point: int, caps: Floats, vectors: Floats
) -> None:
    basis, inverse, kept = points.bases[point], points.inverses[point], points.planes[point]
    amounts, plane, direction = vectors[0], vectors[1], vectors[2]
    n_units, width = len(units.heights), len(basis) - 1
    _find_plane(units.heights, caps, basis, inverse, direction, plane)
    room, has_mix = points.rooms[point], points.rooms[point] >= 0
    if not has_mix:
        _find_amounts(points, point, amounts)
    is_optimal, gain = False, 0.0
    for _ in range(100 * (width + 2)):
        entering, gain = _slope_out_of_bounds(plane, caps, width, n_units)
        if entering < 0:
            # A plane that has moved by less than its room need not be tried on the other units.
            room = room - _deepest_fall(units.extremes, kept, plane) if has_mix else -1.0
            if not room > 0:
                entering, gain, room = _unit_over(units, count, basis, plane)
                room = min(room, deep)
            if room > 0:
                entering, gain = _highest_unit(units, basis, plane)
            is_optimal = gain <= OPTIMALITY
        if is_optimal:
            break
        if has_mix:
            _find_amounts(points, point, amounts)
        has_mix = False
        if entering < n_units:
            _times_inverse(inverse, units.inputs[entering], direction)
        else:
            is_over = entering < n_units + width
            column = entering - n_units - (0 if is_over else width)
            for start in range(0, len(direction), LINE):
                rates = load(inverse[column], start)
                store(direction, start, rates * (-1.0 if is_over else 1.0))
        if not _pivot(n_units, caps, entering, gain, basis, inverse, amounts, plane, direction):
            break

    # Both answers are rebuilt to be feasible whatever the rounding, so their gap is a proof.
    lift, extremes = 0.0, units.extremes
    for column in range(width):
        kept[column] = min(max(plane[column], 0.0), caps[column])
        lift += abs(kept[column] - plane[column]) * max(-extremes[0, column], extremes[1, column])
    kept[width] = plane[width]
    if lift > 1e-12 or not is_optimal:
        gain, lift, room = _highest_unit(units, units.candidates[:count], kept)[1], 0.0, 0.0
    kept[width] += gain + lift
    points.rooms[point] = max(room + min(gain, 0.0), 0.0)
    points.heights[point] = row_times(points.inputs, point, kept)
    if not has_mix:
        points.peer_heights[point] = _mix_peers(
            units, basis, amounts, points.inputs[point], points.overuse[point]
        )


@step
def _find_plane(
    heights: Floats, caps: Floats, basis: Ints, inverse: Floats, values: Floats, plane: Floats
) -> None:
    """`values` (p,) is scratch."""
    n_units, width = len(heights), len(basis) - 1
    for row in range(width + 1):
        variable = basis[row]
        height = heights[min(variable, n_units - 1)]
        cap = caps[min(max(variable - n_units, 0), width)]
        values[row] = height if variable < n_units else -cap
    for column in range(width + 1):
        plane[column] = row_times(inverse, column, values)


@step
def _find_amounts(points: Points, point: int, amounts: Floats) -> None:
    _times_inverse(points.inverses[point], points.nudged[point], amounts)
    for start in range(0, len(amounts), LINE):
        store(amounts, start, if_above(load(amounts, start), 0.0, load(amounts, start)))


@step
def _times_inverse(inverse: Floats, vector: Floats, result: Floats) -> None:
    for start in range(0, len(result), LINE):
        sums = lanes(0.0)
        for column in range(len(inverse)):
            sums = sums + load(inverse, column * len(result) + start) * vector[column]
        store(result, start, sums)


@step
def _slope_out_of_bounds(
    plane: Floats, caps: Floats, width: int, n_units: int
) -> tuple[int, float]:
    """The over or under that gains most by entering, or −1."""
    column, gain = -1, OPTIMALITY
    for each in range(width):
        excess = max(plane[each] - caps[each], -plane[each])
        column, gain = (each if excess > gain else column), max(gain, excess)
    if column < 0:
        return -1, gain
    return n_units + column + (width if plane[column] < 0 else 0), gain


@step
def _deepest_fall(extremes: Floats, before: Floats, after: Floats) -> float:
    """The most by which a plane has fallen at any unit."""
    width = extremes.shape[1] - 1
    fall = before[width] - after[width]
    for column in range(width):
        change = before[column] - after[column]
        fall += max(change * extremes[0, column], change * extremes[1, column])
    return fall


@step
def _unit_over(units: Units, count: int, basis: Ints, plane: Floats) -> tuple[int, float, float]:
    """A unit over the plane, or else the highest; its excess; and no room.

    Or, where all candidates but the peers are certainly under the plane, just the room.
    """
    extremes, rows, weights, width = units.extremes, units.rows, units.weights, len(basis) - 1
    rows[0], weights[0], terms = width, 1.0, 1
    size = max(-extremes[0, width], extremes[1, width])
    for column in range(width):
        rows[terms], weights[terms] = column, -plane[column]
        terms += abs(plane[column]) > 1e-15
        size += abs(plane[column]) * max(-extremes[0, column], extremes[1, column])
    _write_heights(units, basis, -np.inf)
    place, height = highest_point(units.table, (count + BLOCK - 1) // BLOCK, rows, weights, terms)
    _write_heights(units, basis, 0.0)
    room = plane[width] - height - (terms + 4) * EPSILON * size
    if room > 0:
        return -1, 0.0, room
    unit = units.candidates[min(place, count - 1)]
    gain = units.heights[unit] - row_times(units.inputs, unit, plane)
    if not gain > OPTIMALITY:
        unit, gain = _highest_unit(units, units.candidates[:count], plane)
    return unit, gain, 0.0


@step
def _write_heights(units: Units, basis: Ints, shift: float) -> None:
    for variable in basis:
        if variable < len(units.places) and units.places[variable] >= 0:
            # Without a sign, dividing is one shift, and indexing needs no test.
            place, size = np.uint64(units.places[variable]), np.uint64(BLOCK)
            units.table[place // size, -1, place % size] = units.heights[variable] + shift


@step
def _highest_unit(units: Units, among: Ints, plane: Floats) -> tuple[int, float]:
    """Variables that are no units are passed over."""
    highest, record = 0, -np.inf
    for unit in among:
        if unit < len(units.heights):
            excess = units.heights[unit] - row_times(units.inputs, unit, plane)
            if not excess <= record:
                highest, record = unit, excess
    return highest, record


@step
def _pivot(
    n_units: int,
    caps: Floats,
    entering: int,
    gain: float,
    basis: Ints,
    inverse: Floats,
    amounts: Floats,
    plane: Floats,
    direction: Floats,
) -> bool:
    """A long step: an over that runs out turns into its under, or back, while the step gains."""
    width = len(basis) - 1
    while True:
        leaving = _first_to_run_out(amounts, direction)
        if leaving < 0:
            return False
        if basis[leaving] < n_units:
            break
        is_over = basis[leaving] < n_units + width
        cap = caps[basis[leaving] - n_units - (0 if is_over else width)]
        if not gain - cap * direction[leaving] > OPTIMALITY:
            break
        gain -= cap * direction[leaving]
        basis[leaving] += width if is_over else -width
        amounts[leaving], direction[leaving] = -amounts[leaving], -direction[leaving]
        for column in range(width + 1):
            plane[column] += cap * inverse[column, leaving]
            inverse[column, leaving] = -inverse[column, leaving]

    reciprocal = 1.0 / direction[leaving]
    length = amounts[leaving] * reciprocal
    for start in range(0, len(amounts), LINE):
        left = load(amounts, start) - load(direction, start) * length
        store(amounts, start, if_above(left, 0.0, left))
    for column in range(width + 1):
        entry = inverse[column, leaving] * reciprocal
        plane[column] += gain * entry
        add_row(direction, 0, -entry, inverse[column])
        inverse[column, leaving] = entry
    basis[leaving], amounts[leaving] = entering, length
    return True


@step
def _first_to_run_out(amounts: Floats, direction: Floats) -> int:
    best = lanes(0.0)
    for start in range(0, len(amounts), LINE):
        rates = load(direction, start)
        # The added term settles ties in favour of the larger pivot.
        speeds = rates / (load(amounts, start) + 1e-14)
        best = noted(best, if_above(rates, SMALLEST_PIVOT, speeds), start)
    return best_place(best)


@step
def _mix_peers(units: Units, basis: Ints, amounts: Floats, point: Floats, overuse: Floats) -> float:
    """The peers' mean height; `overuse` gets how much more of each input they use."""
    n_units, shares, height = len(units.heights), 0.0, 0.0
    for row in range(len(basis)):
        amounts[row] = amounts[row] if basis[row] < n_units else 0.0
        shares += amounts[row]
        height += amounts[row] * units.heights[min(basis[row], n_units - 1)]
    for start in range(0, len(point), LINE):
        sums = lanes(0.0)
        for row in range(len(basis)):
            peer = load(units.inputs, min(basis[row], n_units - 1) * len(point) + start)
            sums = sums + (peer - load(point, start)) * amounts[row]
        store(overuse, start, if_above(sums, 0.0, sums / shares))
    return height / shares
