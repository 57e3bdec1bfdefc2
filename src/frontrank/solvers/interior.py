"""Mehrotra's interior-point method, for programs that bring their own linear algebra.

    minimise ½ Σ curvature·x² + costᵀx   subject to   Gx ≥ rhs

The first rows of G are the identity, with a right-hand side of 0. Each row has a slack and a price,
its Lagrange multiplier. In the kernels, `x` and `direction` are (variables,), the Newton `system`
is (4, rows), the `changes` of slacks and prices are (2, rows), and every other array is (rows,).
"""

from math import sqrt
from typing import NamedTuple, Protocol

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.kernels import vector_kernel

MOST_STEPS = 120
# Limits each row's scaling, price / slack, so that tied rows leave the Newton system solvable. The
# bounds on x go without: they only add to its diagonal, and a slope that slipped below 0 would be
# magnified by a far unit.
REGULARISATION = 1e-11
# A row that is held back keeps this share of what a step straight towards 0 would leave.
KEPT, LONGEST_STEP = 0.4, 0.999


class StructuredProgram(Protocol):
    curvature: Floats  # (variables,)
    cost: Floats  # (variables,)
    rhs: Floats  # (rows,)

    def rows(self, x: Floats) -> Floats:
        """Gx."""

    def transposed(self, prices: Floats) -> Floats:
        """Gᵀ·prices."""

    def factorise(self, scaling: Floats) -> None:
        """Prepare `solve` for diag(curvature) + Gᵀ diag(scaling) G."""

    def solve(self, vector: Floats) -> None:
        """Overwrite `vector` (variables,) with the solution."""


class Point(NamedTuple):
    x: Floats  # (variables,)
    slacks: Floats  # (rows,)
    prices: Floats  # (rows,)


def relative_gap(program: StructuredProgram, point: Point) -> float:
    """slacksᵀprices, relative to the objective."""
    x, slacks, prices = point
    return float(slacks @ prices / (abs(x @ (0.5 * program.curvature * x + program.cost)) + 1e-3))


def take_step(program: StructuredProgram, point: Point, is_bold: bool) -> bool:
    """Move `point` in place, unless only rounding error is left of its gap.

    The caller decides when the point is good enough, and may change the program between steps.
    Among thousands of rows, a handful cut every step short. A bold step goes on, and holds those
    back from 0. That upsets their equations, which later steps must mend.
    """
    if not relative_gap(program, point) > 1e-15:
        return False
    x, slacks, prices = point
    system, changes = np.empty((4, len(slacks))), np.empty((2, len(slacks)))
    regularisation, scaling, _residual, next_prices = system
    regularisation[: len(x)], regularisation[len(x) :] = 0.0, REGULARISATION
    gradient = program.curvature * x + program.cost
    gap = _linearise(program.rows(x), program.rhs, slacks, prices, system)
    program.factorise(scaling)
    for predicting in (True, False):
        direction = program.transposed(next_prices)
        direction -= gradient
        program.solve(direction)
        reaches = _ratio_test(program.rows(direction), slacks, prices, system, changes)
        primal, dual = [each * (2.0 - each if is_bold else max(each, 0.95)) for each in reaches]
        if predicting:
            _correct(primal, dual, gap, slacks, prices, system, changes)
    _advance(primal, dual, KEPT * is_bold, x, slacks, prices, direction, changes)
    return True


@vector_kernel
def _linearise(rows: Floats, rhs: Floats, slacks: Floats, prices: Floats, system: Floats) -> float:
    """Set up the predictor's Newton system, and return the duality gap.

    `next_prices` are those that a full step would give if x stood still.
    """
    # Unpacking `system` itself would hide from numba that its rows are contiguous.
    regularisation, scaling, residual, next_prices = system[0], system[1], system[2], system[3]
    gap = 0.0
    for row in range(len(slacks)):
        residual[row] = rows[row] - rhs[row] - slacks[row]
        scaling[row] = prices[row] / (slacks[row] + regularisation[row] * prices[row])
        next_prices[row] = prices[row] - scaling[row] * (slacks[row] + residual[row])
        gap += slacks[row] * prices[row]
    return gap


@vector_kernel
def _ratio_test(
    row_change: Floats, slacks: Floats, prices: Floats, system: Floats, changes: Floats
) -> tuple[float, float]:
    """Fill in how slacks and prices change; return the step lengths at which one of each is 0."""
    regularisation, scaling, residual, next_prices = system[0], system[1], system[2], system[3]
    slack_change, price_change = changes[0], changes[1]
    for row in range(len(slacks)):
        price_change[row] = next_prices[row] - prices[row] - scaling[row] * row_change[row]
        slack_change[row] = (
            row_change[row] + residual[row] + regularisation[row] * price_change[row]
        )
    primal = dual = 1.0
    for row in range(len(slacks)):
        if slacks[row] + primal * slack_change[row] < 0.0:
            primal = -slacks[row] / slack_change[row]
        if prices[row] + dual * price_change[row] < 0.0:
            dual = -prices[row] / price_change[row]
    return primal, dual


@vector_kernel
def _correct(
    primal: float,
    dual: float,
    gap: float,
    slacks: Floats,
    prices: Floats,
    system: Floats,
    changes: Floats,
) -> None:
    """Mehrotra's corrector: aim at the central path, the more so the less the predictor gains."""
    scaling, next_prices = system[1], system[3]
    slack_change, price_change = changes[0], changes[1]
    reached = 0.0
    for row in range(len(slacks)):
        slack = max(slacks[row] + primal * slack_change[row], 0.0)
        reached += slack * max(prices[row] + dual * price_change[row], 0.0)
    damping = sqrt(primal * dual)
    share = reached / gap
    centre = share * share * share * gap / len(slacks)
    for row in range(len(slacks)):
        curve = damping * slack_change[row] * price_change[row]
        next_prices[row] += (centre - curve) * scaling[row] / prices[row]


@vector_kernel
def _advance(
    primal: float,
    dual: float,
    kept: float,
    x: Floats,
    slacks: Floats,
    prices: Floats,
    direction: Floats,
    changes: Floats,
) -> None:
    """By separate primal and dual step lengths."""
    slack_change, price_change = changes[0], changes[1]
    primal, dual = min(primal, LONGEST_STEP), min(dual, LONGEST_STEP)
    least_slack, least_price = kept * max(1.0 - primal, 0.01), kept * max(1.0 - dual, 0.01)
    for column in range(len(x)):  # It is held back with the slack of its bound.
        short = (least_slack - 1.0) * slacks[column] - primal * slack_change[column]
        x[column] += primal * direction[column] + max(short, 0.0)
    for row in range(len(slacks)):
        slacks[row] = max(slacks[row] + primal * slack_change[row], least_slack * slacks[row])
        prices[row] = max(prices[row] + dual * price_change[row], least_price * prices[row])
