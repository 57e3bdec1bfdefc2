"""A program over a working set of Afriat inequalities.

The variables are a level for each unit, then each unit's slopes. Their bounds come first among the
rows, and the inequalities follow, unit by unit.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dpotrf

from frontrank.core.arrays import Floats
from frontrank.frontiers.cnls import elimination
from frontrank.frontiers.cnls.vectors import padded, step
from frontrank.solvers.simplex.basis import LINE, aligned

EXCHANGES_PER_STEP = 4
UNITS_AT_A_TIME = 64  # whose margins stay in the cache


class BlockProgram:
    """A subclass sets `inequalities` and `rhs`, and fills in the objective."""

    inequalities: elimination.Rows
    rhs: Floats
    weakest = 0.0  # see `elimination.couple`

    def __init__(self, n_units: int, n_slopes: int, most_rows: int) -> None:
        """No unit may have more than `most_rows` inequalities."""
        size, columns = padded(n_slopes + 1), n_slopes + most_rows + LINE
        self.cost, self.curvature = np.zeros((2, n_units * (1 + n_slopes)))
        self._blocks = elimination.Blocks(
            factors=np.empty(0),
            starts=np.zeros(n_units + 1, np.int64),
            firsts=np.zeros(n_units + 1, np.int64),
            coupled=np.empty(n_units * (most_rows + 2), np.int64),
            targets=np.empty(n_units * (most_rows + 2), np.int64),
            places=np.empty(n_units, np.int64),
            plain=aligned((most_rows + 1) * size),
            scaled=aligned(most_rows * size),
            line=aligned(columns),
        )
        self._n_slopes, self._slopes, self._memory = n_slopes, aligned(size), np.empty(n_units**2)
        self.schur = self._memory.reshape(n_units, n_units)

    def rows(self, x: Floats) -> Floats:
        rows = np.empty(len(self.rhs))
        elimination.fill_rows(self.inequalities, x, self._slopes, rows)
        return rows

    def transposed(self, prices: Floats) -> Floats:
        combined, paid = prices[: len(self.cost)].copy(), prices[len(self.cost) :]
        elimination.add_transposed(self.inequalities, paid, self._slopes, combined)
        return combined

    def start_schur(self) -> None:
        """Write whatever joins the levels, beyond `curvature`."""
        self.schur.fill(0.0)

    def factorise(self, scaling: Floats) -> None:
        rows, blocks = self.inequalities, self._blocks
        diagonal, scaling = self.curvature + scaling[: len(self.cost)], scaling[len(self.cost) :]
        count = elimination.couple(rows, scaling, self._n_slopes, self.weakest, blocks)
        if blocks.starts[-1] > len(blocks.factors):
            blocks = self._blocks = blocks._replace(factors=aligned(2 * blocks.starts[-1]))
        self.schur = self._memory[: count**2].reshape(count, count)
        self.start_schur()
        elimination.eliminate(rows, diagonal, scaling, blocks, self.schur)
        dpotrf(self.schur.T, overwrite_a=True, clean=False)

    def solve(self, vector: Floats) -> None:
        dense = np.zeros(len(self.schur))
        elimination.reduce_rhs(self._blocks, vector, dense)
        if len(dense):
            dense = dtrsv(self.schur.T, dtrsv(self.schur.T, dense, trans=1))
        elimination.recover(self._blocks, vector, dense)


def margins_in_parts(planes: Floats, points: Floats) -> Iterator[tuple[slice, Floats]]:
    """Some units, and the margins planes[h] · points[:, k] of their rows for every k."""
    for start in range(0, len(planes), UNITS_AT_A_TIME):
        part = slice(start, start + UNITS_AT_A_TIME)
        yield part, planes[part] @ points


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
