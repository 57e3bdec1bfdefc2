"""The l1 model over a working set of Afriat inequalities, which grows where units need it."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.margins import (
    EXCHANGES_PER_STEP,
    PLANES,
    in_strips,
    tightest_under,
    write_margins,
)
from frontrank.frontiers.cnls.model import FEASIBILITY, afriat_factors
from frontrank.frontiers.cnls.vectors import kernel, padded, step
from frontrank.solvers.interior.inequalities import Rows
from frontrank.solvers.interior.mehrotra import Point
from frontrank.solvers.interior.program import BlockProgram
from frontrank.solvers.simplex.basis import aligned
from frontrank.solvers.simplex.strips import STRIP

HARMLESS = FEASIBILITY / 2
PRICE_SHARES = 16  # a new row gets about one of them
TIGHTER = 0.7  # than a unit's loosest row must one be that is to replace it


class Thrift(NamedTuple):
    """What is left out of Newton's system. The answer's check sees everything."""

    quotas: Floats  # (units,): a unit keeps this many rows
    idle: float  # and more while even its loosest has this share of its prices
    binding: float  # or this ratio of price to slack
    weakest: float  # see `elimination.couple`


class WorkingSet(NamedTuple):
    """All but `starts` have room for every row, and the last two begin with the bounds on x."""

    starts: Ints  # (units + 1,): each unit's first row
    neighbours: Ints
    slacks: Floats
    prices: Floats


class Margins(NamedTuple):
    planes: Floats  # the first of the `afriat_factors`
    strips: Floats  # the second, `in_strips`
    latest: Floats  # (PLANES, units padded): of a few units' planes
    rooms: Floats  # (units,): scratch, by how much each of a unit's rows is met


class AfriatProgram(BlockProgram):
    """x is (e, β). After the bounds, each unit h has a row for each of its neighbours k:

    e_h − e_k + β_h·(x_k − x_h) ≥ y_k − y_h
    """

    def __init__(self, inputs: Floats, output: Floats) -> None:
        n_units, n_inputs = inputs.shape
        super().__init__(n_units, n_inputs, n_units)
        self._inputs, self._output = inputs, output
        self.curvature[:n_units] = 2.0
        self._table = aligned(n_units, padded(n_inputs + 1))
        self._table[:, :n_inputs] = inputs
        planes, points = afriat_factors(inputs, output, self.cost)
        scratch = aligned(PLANES + 1, padded(n_units, STRIP))
        self._margins = Margins(planes, in_strips(points), scratch[:PLANES], scratch[PLANES])
        most = len(self.cost) + n_units**2
        self._ones, self._rhs = np.ones(n_units**2), np.zeros(most)
        self._spares = [
            WorkingSet(
                np.zeros(n_units + 1, np.int64), np.empty(most, np.int64), *np.empty((2, most))
            )
            for _ in range(2)
        ]

    def charge(self, charges: Floats) -> None:
        self.cost[len(self._output) :].reshape(self._inputs.shape)[:] = charges

    def take(self, starts: Ints, neighbours: Ints) -> None:
        self._use(starts, neighbours)
        self.rhs[len(self.cost) :] = self._output[neighbours] - self._output.repeat(np.diff(starts))

    def _use(self, starts: Ints, neighbours: Ints) -> None:
        ones, table = self._ones, self._table
        self.inequalities = Rows(starts, neighbours, neighbours, ones, ones, table, table)
        self.rhs = self._rhs[: len(self.cost) + len(neighbours)]

    def all_prices(self, point: Point) -> Any:
        """(units, units), sparse: the price of each of the n² inequalities."""
        rows, shape = self.inequalities, (len(self._output),) * 2
        return sparse.csr_array((point.prices[len(point.x) :], rows.neighbours, rows.starts), shape)

    def exchange(self, point: Point, thrift: Thrift) -> Point:
        """Take in rows that have become tight, and drop those that have become idle.

        The call after next overwrites the new rows and point.
        """
        if len(self.inequalities.neighbours) == self.n_units * (self.n_units - 1):
            return point
        self._spares.reverse()
        old, new = WorkingSet(*self.inequalities[:2], *point[1:]), self._spares[0]
        _renew_rows(self._inputs, self._output, point.x, self._margins, old, thrift, new, self._rhs)
        self._use(new.starts, new.neighbours[: new.starts[-1]])
        return Point(point.x, new.slacks[: len(self.rhs)], new.prices[: len(self.rhs)])


@step
def _move_planes(inputs: Floats, output: Floats, x: Floats, planes: Floats, strips: Floats) -> None:
    """Bring the `afriat_factors` to this x."""
    n_units, width = inputs.shape
    for unit in range(n_units):
        intercept = strips[unit // STRIP, width, unit % STRIP] = output[unit] + x[unit]
        slopes = x[n_units + unit * width :]
        for column in range(width):
            planes[unit, column] = slopes[column]
            intercept -= slopes[column] * inputs[unit, column]
        planes[unit, width + 1] = intercept


@kernel
def _renew_rows(
    inputs: Floats,
    output: Floats,
    x: Floats,
    all_margins: Margins,
    old: WorkingSet,
    thrift: Thrift,
    new: WorkingSet,
    rhs: Floats,
) -> None:
    """Write the `new` rows and their `rhs`."""
    planes, strips, latest, rooms = all_margins
    _move_planes(inputs, output, x, planes, strips)
    centre, neighbours = 0.0, new.neighbours
    for row in range(len(old.slacks)):
        centre += old.slacks[row] * old.prices[row] / len(old.slacks)
    for row in range(len(x)):
        new.slacks[row], new.prices[row] = old.slacks[row], old.prices[row]
    old_slacks, old_prices = old.slacks[len(x) :], old.prices[len(x) :]
    slacks, prices = new.slacks[len(x) :], new.prices[len(x) :]
    for unit in range(len(planes)):
        if unit % PLANES == 0:
            write_margins(planes, unit, strips, latest)
        margins, start = latest[unit % PLANES, : len(planes)], new.starts[unit]
        end, paid, margins[unit] = start, 0.0, np.inf
        for row in range(old.starts[unit], old.starts[unit + 1]):
            neighbour = neighbours[end] = old.neighbours[row]
            slacks[end], prices[end] = old_slacks[row], old_prices[row]
            # A slack can be large while its row is still violated. Dropped, the row would return.
            rooms[end - start] = min(margins[neighbour], old_slacks[row])
            end, paid, margins[neighbour] = end + 1, paid + old_prices[row], np.inf
        widest = 0.0
        for row in range(start, end):
            widest = max(widest, slacks[row])
        kept = end  # The old rows come before it, and the added ones after.
        while True:
            leaving, loosest = start, 0.0
            for row in range(start, kept):
                room = rooms[row - start]
                leaving, loosest = (row if room > loosest else leaving), max(loosest, room)
            idle_price = min(thrift.idle * paid, thrift.binding * loosest)
            is_idle = loosest > 0 and prices[leaving] < idle_price
            if is_idle and end - start >= thrift.quotas[unit] + 1:
                kept, end = kept - 1, end - 1
                rooms[leaving - start] = rooms[kept - start]
                for target, source in (leaving, kept), (kept, end):
                    neighbours[target] = neighbours[source]
                    slacks[target], prices[target] = slacks[source], prices[source]
                continue
            # Hundreds of rows can be tied, so only a violation justifies one beyond the quota.
            bound = TIGHTER * loosest if is_idle or end - start < thrift.quotas[unit] else -HARMLESS
            entering = tightest_under(margins, bound) if end - kept < EXCHANGES_PER_STEP else -1
            if entering < 0:
                break
            # The new row is central, and its price small enough not to upset the unit's others.
            margin, margins[entering] = margins[entering], np.inf
            least = min(PRICE_SHARES * centre / paid, widest)
            slacks[end] = max(margin, -0.3 * margin, least)
            # Or a plane that is free to turn could swing for ever between the rows that it drops.
            thrift.quotas[unit] += 0.5 * (margin < 0)
            neighbours[end], prices[end] = entering, centre / slacks[end]
            end += 1
        new.starts[unit + 1] = end
        for row in range(start, end):
            rhs[len(x) + row] = output[neighbours[row]] - output[unit]
