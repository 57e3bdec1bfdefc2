"""A program over a working set of Afriat inequalities.

The variables are a level for each unit, then each unit's slopes. Their bounds come first among the
rows, and the inequalities follow, unit by unit.
"""

from collections.abc import Iterator

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.cnls import elimination
from frontrank.frontiers.cnls.elimination import SPAN, Batches, Coupling
from frontrank.frontiers.cnls.inequalities import Rows, add_transposed, fill_rows
from frontrank.frontiers.cnls.vectors import padded, step
from frontrank.solvers.simplex.basis import LINE, aligned
from frontrank.solvers.simplex.lanes import lanes, load, store
from frontrank.solvers.sparse_cholesky import SparseCholesky

EXCHANGES_PER_STEP = 4
PLANES, STRIP = 4, 2 * LINE  # the margins that are summed side by side
UNITS_AT_A_TIME = 64  # whose margins stay in the cache


class BlockProgram:
    """A subclass sets `inequalities` and `rhs`, and fills in the objective.

    The objective's Hessian in the levels is diag(curvature) − jointᵀ · joint.
    """

    inequalities: Rows
    rhs: Floats
    weakest = 0.0  # see `elimination.couple`

    def __init__(self, n_units: int, n_slopes: int, most_rows: int, n_joint: int = 0) -> None:
        """No unit may have more than `most_rows` inequalities."""
        self.n_units, self._n_slopes = n_units, n_slopes
        self.cost, self.curvature = np.zeros((2, n_units * (1 + n_slopes)))
        self.joint, self.schur = np.zeros((n_joint, n_units)), SparseCholesky(n_units, n_joint)
        size, room = padded(n_slopes + 1), (most_rows + 1) * LINE
        self._coupling = Coupling(
            np.zeros(n_units + 1, np.int64),
            np.empty(n_units * (most_rows + 2), np.int64),
            np.empty(n_units * most_rows, np.int64),
            np.empty(n_units, np.int64),
        )
        self._scratch = aligned(room * (size + 1) + LINE)
        self._line = aligned(room + n_slopes * LINE)
        self._slopes, self._factors = aligned(size), aligned(1)
        self._lasts = np.minimum(np.arange(0, n_units, LINE) + LINE, n_units) - 1  # of the batches

    def rows(self, x: Floats) -> Floats:
        rows = np.empty(len(self.rhs))
        fill_rows(self.inequalities, x, self._slopes, rows)
        return rows

    def transposed(self, prices: Floats) -> Floats:
        combined, paid = prices[: len(self.cost)].copy(), prices[len(self.cost) :]
        add_transposed(self.inequalities, paid, self._slopes, combined)
        return combined

    def factorise(self, scaling: Floats) -> None:
        rows, coupling, schur = self.inequalities, self._coupling, self.schur
        diagonal, scaling = self.curvature + scaling[: len(self.cost)], scaling[len(self.cost) :]
        elimination.couple(rows, scaling, self.weakest, coupling)
        self._batches = self._form_batches()
        schur.lay_out(coupling.firsts, coupling.members)
        elimination.eliminate(rows, diagonal, scaling, coupling, self._batches, self._scratch)
        elimination.add_rests(coupling, self._batches, self._n_slopes, schur.cells)
        # As a border with a diagonal of 1, `joint` leaves the rest sparse.
        for node, joint in enumerate(self.joint, self.n_units):
            schur.cells.values[schur.places(node, np.arange(self.n_units))] = joint
            schur.cells.values[schur.places(node, node)] = 1.0
        schur.factorise()

    def _form_batches(self) -> Batches:
        units = self._coupling.sizes.argsort(kind="stable")
        n_members = self._coupling.sizes[units[self._lasts]] >> 16
        n_columns = n_members + self._n_slopes
        lengths = n_columns * (n_columns + (SPAN - 1)) * LINE
        ends = lengths.cumsum()
        if ends[-1] > len(self._factors):
            self._factors = aligned(2 * ends[-1])
        return Batches(units, n_members, ends - lengths, self._factors)

    def solve(self, vector: Floats) -> None:
        blocks = self._coupling, self._batches, self._line
        elimination.reduce_rhs(*blocks, vector)
        self.schur.solve(vector[: self.n_units])
        elimination.recover(*blocks, vector)


def margins_in_parts(planes: Floats, points: Floats) -> Iterator[tuple[slice, Floats]]:
    """Some units, and the margins planes[h] · points[:, k] of their rows for every k."""
    for start in range(0, len(planes), UNITS_AT_A_TIME):
        part = slice(start, start + UNITS_AT_A_TIME)
        yield part, planes[part] @ points


def in_strips(points: Floats) -> Floats:
    """From (coordinates, units) to (strips, coordinates, STRIP), for `write_margins`."""
    whole, rest = divmod(points.shape[1], STRIP)
    strips = aligned(whole + bool(rest), len(points), STRIP)
    strips[:whole] = points[:, : whole * STRIP].reshape(len(points), whole, STRIP).swapaxes(0, 1)
    strips[whole:, :, :rest] = points[:, whole * STRIP :]
    return strips


@step
def write_margins(planes: Floats, first: int, strips: Floats, margins: Floats) -> None:
    """`margins` (PLANES, strips · STRIP) gets those of so many planes from the `first`."""
    n_strips, width, _ = strips.shape
    last, length = len(planes) - 1, n_strips * STRIP
    a, b = planes[first], planes[min(first + 1, last)]
    c, d = planes[min(first + 2, last)], planes[min(first + 3, last)]
    for strip in range(n_strips):
        sums_a = sums_b = sums_c = sums_d = lanes(0.0), lanes(0.0)
        for column in range(width):
            at = (strip * width + column) * STRIP
            low, high = load(strips, at), load(strips, at + LINE)
            sums_a = sums_a[0] + low * a[column], sums_a[1] + high * a[column]
            sums_b = sums_b[0] + low * b[column], sums_b[1] + high * b[column]
            sums_c = sums_c[0] + low * c[column], sums_c[1] + high * c[column]
            sums_d = sums_d[0] + low * d[column], sums_d[1] + high * d[column]
        for plane, sums in enumerate((sums_a, sums_b, sums_c, sums_d)):
            store(margins, plane * length + strip * STRIP, sums[0])
            store(margins, plane * length + strip * STRIP + LINE, sums[1])


@step
def tightest_under(margins: Floats, bound: float) -> int:
    """The place of the least margin, or −1 if it is not under the bound.

    Positive floats sort as their bits do. With the place in the last bits, one vectorised maximum
    finds both.
    """
    key = 0
    for place in range(len(margins)):
        bits = int(np.float64(bound - margins[place]).view(np.int64))
        key = max(key, bits & ~0xFFFF | place)
    return key & 0xFFFF if margins[key & 0xFFFF] < bound else -1
