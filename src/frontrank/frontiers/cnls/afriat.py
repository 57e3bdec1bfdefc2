"""The l1 model over a working set of Afriat inequalities, which grows where units need it."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.blocks import (
    EXCHANGES_PER_STEP,
    PLANES,
    STRIP,
    BlockProgram,
    in_strips,
    tightest_under,
    write_margins,
)
from frontrank.frontiers.cnls.inequalities import Rows
from frontrank.frontiers.cnls.model import FEASIBILITY, afriat_factors
from frontrank.frontiers.cnls.vectors import kernel, padded
from frontrank.solvers.interior import Point
from frontrank.solvers.simplex.basis import aligned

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
    starts: Ints  # (units + 1,): each unit's first row
    neighbours: Ints  # (rows,), as are the other two
    slacks: Floats
    prices: Floats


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
        self._margins = aligned(PLANES + 1, padded(n_units, STRIP))

    def charge(self, charges: Floats) -> None:
        self.cost[len(self._output) :].reshape(self._inputs.shape)[:] = charges

    def take(self, starts: Ints, neighbours: Ints) -> None:
        ones, output = np.ones(len(neighbours)), self._output
        self.inequalities = Rows(
            starts, neighbours, neighbours, ones, ones, self._table, self._table
        )
        self.rhs = np.zeros(len(self.cost) + len(neighbours))
        self.rhs[len(self.cost) :] = output.take(neighbours) - output.repeat(np.diff(starts))

    def all_prices(self, point: Point) -> Any:
        """(units, units), sparse: the price of each of the n² inequalities."""
        rows, shape = self.inequalities, (len(self._output),) * 2
        return sparse.csr_array((point.prices[len(point.x) :], rows.neighbours, rows.starts), shape)

    def exchange(self, point: Point, thrift: Thrift) -> Point:
        """Take in rows that have become tight, and drop those that have become idle."""
        x, slacks, prices = point
        if thrift.quotas.min() >= len(self._output):
            return point
        rows, centre = self.inequalities, float(slacks @ prices) / len(slacks)
        old = WorkingSet(rows.starts, rows.neighbours, slacks[len(x) :], prices[len(x) :])
        most = len(slacks) + EXCHANGES_PER_STEP * len(self._output)
        slacks, prices = np.empty((2, most))
        slacks[: len(x)], prices[: len(x)] = point.slacks[: len(x)], point.prices[: len(x)]
        new = WorkingSet(
            np.zeros_like(old.starts), np.empty(most, np.int64), slacks[len(x) :], prices[len(x) :]
        )
        planes, points = afriat_factors(self._inputs, self._output, x)
        _renew_rows(planes, in_strips(points), old, thrift, centre, self._margins, new)
        self.take(new.starts, new.neighbours[: new.starts[-1]])
        return Point(x, slacks[: len(self.rhs)], prices[: len(self.rhs)])


@kernel
def _renew_rows(
    planes: Floats,
    strips: Floats,
    old: WorkingSet,
    thrift: Thrift,
    centre: float,
    scratch: Floats,
    new: WorkingSet,
) -> None:
    """`centre` is the mean of slack × price. `scratch` is (PLANES + 1, units padded)."""
    (_, neighbours, slacks, prices), rooms = new, scratch[PLANES]
    for unit in range(len(planes)):
        if unit % PLANES == 0:
            write_margins(planes, unit, strips, scratch)
        margins, start = scratch[unit % PLANES, : len(planes)], new.starts[unit]
        end, paid, margins[unit] = start, 0.0, np.inf
        for row in range(old.starts[unit], old.starts[unit + 1]):
            neighbour = neighbours[end] = old.neighbours[row]
            slacks[end], prices[end] = old.slacks[row], old.prices[row]
            # A slack can be large while its row is still violated. Dropped, the row would return.
            rooms[end - start] = min(margins[neighbour], old.slacks[row])
            end, paid, margins[neighbour] = end + 1, paid + old.prices[row], np.inf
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
