"""A quadratic program over a working set of Afriat inequalities.

    minimise ½ xᵀ(diag(curvature) − jointᵀ·joint) x + costᵀx   subject to   Gx ≥ rhs

The variables are a level for each unit, then each unit's slopes. Their bounds come first among the
rows, with a right-hand side of 0, and the inequalities follow, unit by unit. Each row has a slack
and a price, its Lagrange multiplier.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.solvers.interior import elimination, mehrotra, sparse_cholesky
from frontrank.solvers.interior.compiling import kernel
from frontrank.solvers.interior.elimination import Blocks
from frontrank.solvers.interior.inequalities import Rows, fill_rows, fill_transposed
from frontrank.solvers.interior.mehrotra import Newton, Point
from frontrank.solvers.interior.sparse_cholesky import Factor
from frontrank.solvers.simplex.basis import LINE, aligned

MOST_STEPS = 120
LEAST_GAP = 1e-15  # A relative gap below this is only rounding error.


class Objective(NamedTuple):
    curvature: Floats  # (variables,), as is `cost`
    cost: Floats
    joint: Floats  # (any, units): it steers the steps, and `cost` must allow for its gradient


class BlockProgram:
    """A subclass sets `inequalities` and `rhs`, and fills in the objective."""

    inequalities: Rows
    rhs: Floats
    weakest = 0.0  # see `elimination.couple`

    def __init__(self, n_units: int, n_slopes: int, most_rows: int, n_joint: int = 0) -> None:
        """No unit may have more than `most_rows` inequalities."""
        n_variables = n_units * (1 + n_slopes)
        self.n_units, self.schur = n_units, Factor.of(n_units, n_joint)
        self.cost, self.curvature = np.zeros((2, n_variables))
        self.joint = np.zeros((n_joint, n_units))
        self._blocks = Blocks.of(n_units, n_slopes, most_rows)
        room = n_variables + n_units * most_rows
        self._newton = Newton._make(np.empty(room) for _ in Newton._fields)
        self._slopes = aligned(n_slopes + LINE)

    def rows(self, x: Floats) -> Floats:
        """Gx."""
        rows = np.empty(len(self.rhs))
        fill_rows(self.inequalities, x, self._slopes, rows)
        return rows

    def transposed(self, prices: Floats) -> Floats:
        """Gᵀ·prices."""
        combined = np.empty(len(self.cost))
        fill_transposed(self.inequalities, prices, self._slopes, combined)
        return combined

    def take_step(self, point: Point, is_bold: bool) -> float:
        """Move `point` in place, and return its slacksᵀprices relative to the objective.

        The caller decides when the point is good enough, and may change the program between steps.
        See `mehrotra.lengths` for a bold one. `schur` is left factorised at the point before.
        """
        objective = Objective(self.curvature, self.cost, self.joint)
        while True:
            room, gap = _take_step(
                objective,
                self.inequalities,
                self.rhs,
                point,
                self.weakest,
                is_bold,
                self._newton,
                self._blocks,
                self.schur,
                self._slopes,
            )
            if room <= len(self._blocks.factors):
                return gap
            self._blocks = self._blocks._replace(factors=aligned(2 * room))


@kernel
def _take_step(
    objective: Objective,
    rows: Rows,
    rhs: Floats,
    point: Point,
    weakest: float,
    is_bold: bool,
    newton: Newton,
    blocks: Blocks,
    schur: Factor,
    slopes: Floats,
) -> tuple[int, float]:
    """Return the floats that the blocks' factors need; and if they have those, the new gap.

    It is one kernel, or threads would spend their time waiting for Python's lock.
    """
    (curvature, cost, joint), x = objective, point.x
    n_units, direction = len(rows.origins), newton.direction[: len(x)]
    width, scaling = len(x) // n_units - 1, newton.scaling[len(x) :]
    fill_rows(rows, x, slopes, newton.row_change)
    gap = mehrotra.linearise(rhs, point, newton)
    elimination.couple(rows, scaling, weakest, blocks)
    room = elimination.form_batches(rows.starts, width, blocks)
    if room > len(blocks.factors):
        return room, gap
    for column in range(len(x)):  # The system's diagonal, for now.
        direction[column] = curvature[column] + newton.scaling[column]
    elimination.eliminate(rows, direction, scaling, blocks)
    sparse_cholesky.lay_out(blocks.firsts, blocks.members, joint, schur)
    elimination.add_rests(blocks, width, schur.cells)
    sparse_cholesky.factorise(schur)
    for predicting in (True, False):
        fill_transposed(rows, newton.next_prices, slopes, direction)
        for column in range(len(x)):
            direction[column] -= curvature[column] * x[column] + cost[column]
        elimination.reduce_rhs(blocks, direction)
        sparse_cholesky.solve(schur, direction[:n_units])
        elimination.recover(blocks, direction)
        fill_rows(rows, direction, slopes, newton.row_change)
        primal, dual = mehrotra.lengths(point, newton, is_bold)
        if predicting:
            mehrotra.correct(primal, dual, gap, point, newton)
    gap, value = mehrotra.advance(primal, dual, is_bold, point, newton), 0.0
    for column in range(len(x)):
        value += x[column] * (0.5 * curvature[column] * x[column] + cost[column])
    return room, gap / (abs(value) + 1e-3)
