"""Convex nonparametric least squares along rays, as a program for the interior-point method.

Each unit moves along its ray to a level of its own, so that all come to lie on the frontier of one
convex technology. In terms of usage (outputs negated), unit h then has a plane with prices of at
least 0 and an intercept, on which it lies and below which no unit lies. Its prices value its own
ray at 1.

Those two equations fix one price along the ray, and the intercept; or another price, where the
returns to scale limit the intercept. The rest are the program's slopes. With one column in the ray
the rows are linear. With several, prices multiply levels, and each step takes their tangents.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.margins import (
    EXCHANGES_PER_STEP,
    margins_in_parts,
    tightest_under,
)
from frontrank.frontiers.cnls.vectors import kernel, padded
from frontrank.solvers.interior.inequalities import Rows
from frontrank.solvers.interior.mehrotra import Point
from frontrank.solvers.interior.program import BlockProgram
from frontrank.solvers.simplex.basis import aligned

VIOLATION = 1e-9


class Cloud(NamedTuple):
    """A unit lies at `origins + level · rays`, in units of its own size.

    Both are (units, columns + 1). The last coordinate, 1 over that size, meets the intercept.
    """

    origins: Floats
    rays: Floats  # each adds up to 1 for inputs, and to −1 for outputs
    rts: str

    @property
    def sign(self) -> float:
        """1 where a higher level is better."""
        return -float(np.sign(self.rays[0].sum()))

    @property
    def is_linear(self) -> bool:
        return bool(self.rays.any(axis=0).sum() == 1)

    def at(self, levels: Floats) -> Floats:
        return self.origins + self.rays * levels[:, None]


class Planes(NamedTuple):
    """A unit's plane is `base + level · lift + slopes · basis`, and meets both equations."""

    base: Floats  # (units, columns + 1), as is `lift`
    lift: Floats
    basis: Floats  # (units, slopes, columns + 1)
    signs: Floats  # (units, up to 2, columns + 1): a plane must value these at 0 or more

    @classmethod
    def of(cls, cloud: Cloud, typical: Floats) -> "Planes":
        """At slopes of 1, the free prices are the `typical` ones (units, columns + 1)."""
        origins, mixes = cloud.origins, np.abs(cloud.rays)
        n_units, width = origins.shape
        units, axes = np.arange(n_units), np.eye(width)
        first, second = mixes.argmax(axis=1), np.full(n_units, width - 1)
        if cloud.rts != "vrs":
            second = (cloud.sign * origins[:, :-1] * ~cloud.rays[:, :-1].any(axis=0)).argmax(axis=1)
        is_free = np.ones(origins.shape, bool)
        is_free[units, first] = is_free[units, second] = False
        is_free[:, -1] &= cloud.rts != "crs"
        valuing = axes[first] / mixes[units, first, None]
        touching = axes[second] / origins[units, second, None]

        def through_origin(planes: Floats) -> Floats:
            return planes - (planes @ origins[:, :, None]) * touching[:, None]

        free = axes[np.nonzero(is_free)[1].reshape(n_units, -1)] * typical[:, None]
        if not free.size:  # One idle slope spares the kernels empty arrays.
            free = np.zeros((n_units, 1, width))
        basis = through_origin(free - (free @ mixes[:, :, None]) * valuing[:, None])
        signs = [axes[first]] * (not cloud.is_linear)
        if cloud.rts != "vrs":
            signs.append(axes[second] * np.abs(origins[units, second, None]))
        stacked = np.reshape(signs, (len(signs), n_units, width)).transpose(1, 0, 2)
        return cls(through_origin(valuing[:, None])[:, 0], cloud.sign * touching, basis, stacked)

    def at(self, x: Floats) -> Floats:
        n_units = len(self.base)
        slopes = x[n_units:].reshape(n_units, 1, -1)
        return self.base + x[:n_units, None] * self.lift + (slopes @ self.basis)[:, 0]


class RadialProgram(BlockProgram):
    """Each unit has the same number of rows, its slots. The first is empty.

    The next ones hold the signs of the prices that the equations fix.
    """

    def __init__(self, cloud: Cloud, planes: Planes, nearest: Ints, n_joint: int) -> None:
        self.cloud, self.planes = cloud, planes
        self._kept = 1 + planes.signs.shape[1]
        selves = np.arange(len(nearest))[:, None].repeat(self._kept, axis=1)
        self.neighbours = np.ascontiguousarray(np.hstack([selves, nearest]))
        (n_units, n_slots), n_slopes = self.neighbours.shape, planes.basis.shape[1]
        super().__init__(n_units, n_slopes, n_slots, n_joint)
        self.own, self.other = np.zeros((2, n_units, n_slots))
        table = aligned(n_units * n_slots, padded(n_slopes + 1))
        self.offsets = table.reshape(n_units, n_slots, -1)[:, :, :n_slopes]
        self.rhs = np.zeros(len(self.cost) + len(table))
        self.inequalities = Rows(
            starts=np.arange(n_units + 1) * n_slots,
            neighbours=self.neighbours.ravel(),
            entries=np.arange(len(table)),
            own=self.own.ravel(),
            other=self.other.ravel(),
            table=table,
            origins=aligned(n_units, table.shape[1]),
        )

    def by_slot(self, rows: Floats) -> Floats:
        """(units, slots): a view of all but the bounds."""
        return rows[len(self.cost) :].reshape(self.neighbours.shape)

    def write_rows(self, x: Floats) -> None:
        """Their tangents at x."""
        base, lift, basis, signs = self.planes
        levels, kept = x[: len(base)], self._kept
        points = self.cloud.at(levels)[self.neighbours]
        points[:, 0], points[:, 1:kept] = 0.0, signs
        self.own[:] = (points @ lift[:, :, None])[:, :, 0]
        self.other[:] = -(self.cloud.rays[self.neighbours] @ self.planes.at(x)[:, :, None])[:, :, 0]
        self.other[:, :kept] = 0.0
        np.matmul(points, basis.transpose(0, 2, 1), out=self.offsets)
        rhs = self.by_slot(self.rhs)
        rhs[:] = -(points @ base[:, :, None])[:, :, 0] - self.other * levels[self.neighbours]
        rhs[:, 0] = -1.0

    def exchange(self, point: Point) -> None:
        """Give the slots of loose rows to tighter rows from outside the working set."""
        points = np.ascontiguousarray(self.cloud.at(point.x[: self.n_units]).T)
        slacks, prices = self.by_slot(point.slacks), self.by_slot(point.prices)
        for part, margins in margins_in_parts(self.planes.at(point.x), points):
            _exchange_rows(margins, self.neighbours[part], slacks[part], prices[part], self._kept)
        self.write_rows(point.x)

    def violation(self, x: Floats) -> float:
        """The largest of any row, in the working set or not, as a share of the unit's size."""
        planes, points = self.planes.at(x), self.cloud.at(x[: self.n_units])
        margins = min(part.min() for _, part in margins_in_parts(planes, points.T))
        signs = (self.planes.signs @ planes[:, :, None]).min(initial=0.0)
        return -float(min(margins, signs, x.min()))


@kernel
def _exchange_rows(
    all_margins: Floats, neighbours: Ints, slacks: Floats, prices: Floats, kept: int
) -> None:
    """`all_margins` is (some units, units), and the next three are (some units, slots)."""
    for unit in range(len(neighbours)):
        margins = all_margins[unit]
        for neighbour in neighbours[unit]:
            margins[neighbour] = np.inf
        for _ in range(EXCHANGES_PER_STEP):
            leaving, loosest = 0, 0.0
            for slot in range(kept, neighbours.shape[1]):
                slack = slacks[unit, slot]
                leaving, loosest = (slot if slack > loosest else leaving), max(loosest, slack)
            # Where more rows are tied than there are slots, only a violation justifies a change.
            bound = -VIOLATION if prices[unit, leaving] > loosest else 0.5 * loosest
            entering = tightest_under(margins, bound)
            if entering < 0 or not leaving:
                break
            tightest = margins[entering]
            margins[entering] = np.inf
            neighbours[unit, leaving] = entering
            # The new row inherits slack × price, so that the point stays central.
            slacks[unit, leaving] = min(max(abs(tightest), 0.3 * loosest), 0.9 * loosest)
            prices[unit, leaving] *= loosest / slacks[unit, leaving]
