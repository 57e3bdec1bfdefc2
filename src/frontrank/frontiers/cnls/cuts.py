"""The small program over cuts that proposes the group penalty's next caps:

    minimise Σ e_h² + chargesᵀc   over c ≥ 0,   e_h being the highest of 0 and unit h's cuts

Few units have a second cut near their highest. The rest are summed into one quadratic in c, and
`descend` sees only the near ones. The bound holds whether or not that guess was right.

With w inputs, and w + 1 padded to p, `caps`, `charges`, `reach` and `pulls` are (p,).
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.cuts_from_inside import optimum_from_inside
from frontrank.frontiers.cnls.descent import JAMMED, Rivals, descend
from frontrank.frontiers.cnls.envelope_steps import Points
from frontrank.frontiers.cnls.vectors import add_row, add_square, kernel, padded, row_times, step
from frontrank.solvers.simplex.basis import LINE, aligned
from frontrank.solvers.simplex.lanes import lanes, load, size, total

NEW_CUT = 1e-11
BINDING = 1e-9
# Whole groups of units change cuts at the same caps. Lowering each cut by its own tiny share parts
# those ties, on which the descent could cycle.
PARTING = 1e-11
# That leaves traces in caps that are 0. Such a cap is smaller than this, and so is its relative
# effect on the shortfalls.
NEGLIGIBLE = 1e-8


class Cuts(NamedTuple):
    """e[owners] ≥ levels − rates·c. Cut 0 is e ≥ 0, which holds for every unit."""

    owners: Ints  # (capacity,)
    levels: Floats  # (capacity,)
    rates: Floats  # (capacity, p)
    values: Floats  # (capacity,): at the last caps
    earlier: Ints  # (capacity,): the owner's cut before this one, down to cut 0
    latest: Ints  # (units,)
    highest: Ints  # (units,): at the last caps
    shortfalls: Floats  # (units,): the value of that cut


class CutProgram:
    def __init__(self, n_units: int, width: int) -> None:
        self._width, self._count = width, 1
        self._cuts = Cuts(
            np.zeros(1, np.int64),
            np.zeros(1),
            np.zeros((1, padded(width + 1))),
            np.zeros(1),
            np.zeros(1, np.int64),
            np.zeros(n_units, np.int64),
            np.zeros(n_units, np.int64),
            np.zeros(n_units),
        )
        self._grow(4 * n_units)

    def _grow(self, capacity: int) -> None:
        cuts, longer = self._cuts, []
        for old in cuts[:5]:
            longer.append(aligned(capacity, *old.shape[1:]).view(old.dtype))
            longer[-1][: len(old)] = old
        self._cuts = Cuts._make([*longer, *cuts[5:]])
        self._rivals = Rivals.of(capacity + len(cuts.latest), len(cuts.latest), self._width)

    def shortfalls(self, caps: Floats) -> Floats:
        """(units,): the least that the cuts allow. The other methods go on from these caps."""
        _evaluate(self._cuts, self._count, caps)
        return self._cuts.shortfalls

    def add(self, points: Points, output: Floats) -> bool:
        """Take those of the envelope's cuts that are deeper than any so far, if there are some."""
        before = self._count
        if before + len(output) > len(self._cuts.owners):
            self._grow(2 * before + len(output))
        self._count = _append(
            self._cuts, before, points.floors, points.peer_heights, points.overuse, output
        )
        return self._count > before

    def keep_binding(self) -> None:
        self._count = _prune(self._cuts, self._count)

    def optimum(
        self, caps: Floats, charges: Floats, reach: Floats, stiffness: Floats | None = None
    ) -> tuple[Floats, float]:
        """The best caps if none moves by more than its `reach`, and a bound on the whole model.

        `stiffness` (p,) adds a curvature that holds each cap back, and weakens the bound.
        """
        caps, pulls = caps.copy(), np.zeros(len(caps))
        count = _gather(self._cuts, charges, reach, self._rivals)
        if stiffness is not None:
            self._rivals.hessian[:] += np.diag(stiffness)[: self._width]
        n_ties = descend(self._rivals, count, charges, caps)
        if n_ties == JAMMED:
            worth, squares = self._solve_from_inside(charges, caps, pulls)
        else:
            worth, squares = _price(self._cuts, self._rivals, count, n_ties, caps, pulls)
        own, bends = caps[: self._width], self._rivals.hessian.diagonal()
        own[(own < NEGLIGIBLE) & (own**2 * bends <= NEGLIGIBLE**2 * (squares + 1e-4))] = 0.0
        # Scaled back into the dual's feasible set, any prices give a valid bound.
        scale = max(1.0, (pulls[: self._width] / charges[: self._width]).max())
        return caps, worth / scale - squares / scale**2

    def _solve_from_inside(
        self, charges: Floats, caps: Floats, pulls: Floats
    ) -> tuple[float, float]:
        """Fill `caps` with the optimum over all cuts, and price them as `_price` does."""
        cuts, made, width = self._cuts, slice(1, self._count), self._width
        owners, levels, rates = cuts.owners[made], cuts.levels[made], cuts.rates[made, :width]
        caps[:width], prices = optimum_from_inside(owners, levels, rates, charges[:width])
        pulls[:width] = prices @ rates
        return float(prices @ levels), np.square(np.bincount(owners, prices)).sum() / 4


@kernel
def _evaluate(cuts: Cuts, count: int, caps: Floats) -> None:
    highest, shortfalls = cuts.highest, cuts.shortfalls
    for unit in range(len(highest)):
        highest[unit], shortfalls[unit] = 0, 0.0
    for cut in range(1, count):
        value, unit = cuts.levels[cut] - row_times(cuts.rates, cut, caps), cuts.owners[cut]
        cuts.values[cut] = value
        highest[unit] += (cut - highest[unit]) * (value > shortfalls[unit])
        shortfalls[unit] = max(shortfalls[unit], value)


@kernel
def _append(
    cuts: Cuts, count: int, floors: Floats, peer_heights: Floats, overuse: Floats, output: Floats
) -> int:
    for unit in range(len(output)):
        value = floors[unit] - output[unit]
        if value > cuts.shortfalls[unit] + NEW_CUT:
            _write(cuts, count, unit, peer_heights[unit] - output[unit], overuse[unit], value)
            cuts.highest[unit], cuts.shortfalls[unit] = count, value
            count += 1
    return count


@kernel
def _prune(cuts: Cuts, count: int) -> int:
    kept = 1
    for unit in range(len(cuts.latest)):
        cuts.latest[unit] = 0
    for cut in range(1, count):
        unit, value = cuts.owners[cut], cuts.values[cut]
        if value >= cuts.shortfalls[unit] - BINDING:
            _write(cuts, kept, unit, cuts.levels[cut], cuts.rates[cut], value)
            kept += 1
    return kept


@step
def _write(cuts: Cuts, cut: int, unit: int, level: float, rates: Floats, value: float) -> None:
    cuts.owners[cut], cuts.levels[cut], cuts.values[cut] = unit, level, value
    cuts.earlier[cut], cuts.latest[unit] = cuts.latest[unit], cut
    for column in range(len(rates)):
        cuts.rates[cut, column] = rates[column]


@kernel
def _gather(cuts: Cuts, charges: Floats, reach: Floats, rivals: Rivals) -> int:
    """Fill `rivals` with the quadratic of all highest cuts, and the cuts that could overtake."""
    width, gradient, hessian = len(rivals.hessian), rivals.gradient, rivals.hessian
    for column in range(len(charges)):
        gradient[column] = charges[column]
        for row in range(width):
            hessian[row, column] = 0.0
    count = 0
    for unit in range(len(cuts.latest)):
        top, shortfall, first = cuts.highest[unit], cuts.shortfalls[unit], count
        if top:
            add_square(cuts.rates[top], shortfall, 1.0, gradient, hessian)
        cut = cuts.latest[unit]
        while True:
            gains = lanes(0.0)
            for start in range(0, len(reach), LINE):
                apart = load(cuts.rates[cut], start) - load(cuts.rates[top], start)
                gains = gains + size(apart) * load(reach, start)
            rivals.cuts[count] = cut
            count += (cut != top) & (shortfall - cuts.values[cut] <= total(gains) + BINDING)
            if not cut:
                break
            cut = cuts.earlier[cut]
        rivals.leaders[unit] = -1
        if count > first:
            rivals.cuts[count], rivals.leaders[unit] = top, count
            count += 1
            for place in range(first, count):
                cut = rivals.cuts[place]
                parting = PARTING * shortfall * (0.1 + place * 0.6180339887 % 1.0) * (cut != top)
                rivals.owners[place] = unit
                rivals.values[place] = cuts.values[cut] - parting * (cut != 0)
                for column in range(width):
                    rivals.rates[column, place] = cuts.rates[cut, column]
    return count


@kernel
def _price(
    cuts: Cuts, rivals: Rivals, count: int, n_ties: int, caps: Floats, pulls: Floats
) -> tuple[float, float]:
    """The two terms of the dual objective. `pulls` gets what the prices pay for each cap.

    A unit's prices add up to twice its shortfall. Its leading cut has what its ties leave.
    """
    left, worth, squares = cuts.shortfalls, 0.0, 0.0
    for unit in range(len(left)):
        if rivals.leaders[unit] >= 0:
            cuts.highest[unit] = rivals.cuts[rivals.leaders[unit]]
        cut = cuts.highest[unit]
        left[unit] = 2 * max(cuts.levels[cut] - row_times(cuts.rates, cut, caps), 0.0)
        squares += left[unit] ** 2 / 4
    for tie in range(n_ties):
        unit, cut = rivals.owners[rivals.ties[tie]], rivals.cuts[rivals.ties[tie]]
        price = min(max(rivals.prices[tie], 0.0), left[unit])
        left[unit] -= price
        worth += price * cuts.levels[cut]
        add_row(cuts.rates, cut, price, pulls)
    for unit in range(len(left)):
        worth += left[unit] * cuts.levels[cuts.highest[unit]]
        add_row(cuts.rates, cuts.highest[unit], left[unit], pulls)
    return worth, squares
