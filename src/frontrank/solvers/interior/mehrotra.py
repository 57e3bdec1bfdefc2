"""Mehrotra's predictor and corrector: what a step does to the slacks and prices."""

from math import sqrt
from typing import NamedTuple

from frontrank.core.arrays import Floats
from frontrank.solvers.interior.compiling import stage

# Limits each row's scaling, price / slack, so that tied rows leave the Newton system solvable. The
# bounds on x go without: they only add to its diagonal, and a slope that slipped below 0 would be
# magnified by a far unit.
REGULARISATION = 1e-11
# A row that is held back keeps this share of what a step straight towards 0 would leave.
KEPT = 0.4
LONGEST_STEP = 0.999


class Point(NamedTuple):
    x: Floats  # (variables,)
    slacks: Floats  # (rows,)
    prices: Floats  # (rows,)


class Newton(NamedTuple):
    """Scratch, each with room for the most rows."""

    scaling: Floats
    residual: Floats
    next_prices: Floats  # those that a full step would give if x stood still
    direction: Floats  # of x
    row_change: Floats  # G·direction
    slack_change: Floats
    price_change: Floats


@stage
def linearise(rhs: Floats, point: Point, newton: Newton) -> float:
    """Set up the predictor's system from Gx in `row_change`, and return the duality gap."""
    (x, slacks, prices), gap = point, 0.0
    for row in range(len(slacks)):
        slack, price = slacks[row], prices[row]
        residual = newton.residual[row] = newton.row_change[row] - rhs[row] - slack
        scaling = newton.scaling[row] = price / (slack + REGULARISATION * (row >= len(x)) * price)
        newton.next_prices[row] = price - scaling * (slack + residual)
        gap += slack * price
    return gap


@stage
def lengths(point: Point, newton: Newton, is_bold: bool) -> tuple[float, float]:
    """Fill in how slacks and prices change, and return the length of a step for each.

    Among thousands of rows, a handful reach 0 long before the rest. A bold step goes on, and holds
    those back. That upsets their equations, which later steps must mend.
    """
    x, slacks, prices = point
    scaling, residual, next_prices, _, row_change, slack_change, price_change = newton
    for row in range(len(slacks)):
        change = price_change[row] = next_prices[row] - prices[row] - scaling[row] * row_change[row]
        slack_change[row] = (
            row_change[row] + residual[row] + REGULARISATION * (row >= len(x)) * change
        )
    primal = dual = 1.0
    for row in range(len(slacks)):
        if slacks[row] + primal * slack_change[row] < 0.0:
            primal = -slacks[row] / slack_change[row]
        if prices[row] + dual * price_change[row] < 0.0:
            dual = -prices[row] / price_change[row]
    if is_bold:
        return primal * (2.0 - primal), dual * (2.0 - dual)
    return primal * max(primal, 0.95), dual * max(dual, 0.95)


@stage
def correct(primal: float, dual: float, gap: float, point: Point, newton: Newton) -> None:
    """Aim at the central path, the more so the less the predictor gains."""
    (_, slacks, prices), reached = point, 0.0
    for row in range(len(slacks)):
        slack = max(slacks[row] + primal * newton.slack_change[row], 0.0)
        reached += slack * max(prices[row] + dual * newton.price_change[row], 0.0)
    damping, share = sqrt(primal * dual), reached / gap
    centre = share * share * share * gap / len(slacks)
    for row in range(len(slacks)):
        curve = damping * newton.slack_change[row] * newton.price_change[row]
        newton.next_prices[row] += (centre - curve) * newton.scaling[row] / prices[row]


@stage
def advance(primal: float, dual: float, is_bold: bool, point: Point, newton: Newton) -> float:
    """Return the new duality gap."""
    (x, slacks, prices), kept, gap = point, KEPT * is_bold, 0.0
    primal, dual = min(primal, LONGEST_STEP), min(dual, LONGEST_STEP)
    least_slack, least_price = kept * max(1.0 - primal, 0.01), kept * max(1.0 - dual, 0.01)
    for column in range(len(x)):  # It is held back with the slack of its bound.
        short = (least_slack - 1.0) * slacks[column] - primal * newton.slack_change[column]
        x[column] += primal * newton.direction[column] + max(short, 0.0)
    for row in range(len(slacks)):
        slack, price = slacks[row], prices[row]
        slacks[row] = max(slack + primal * newton.slack_change[row], least_slack * slack)
        prices[row] = max(price + dual * newton.price_change[row], least_price * price)
        gap += slacks[row] * prices[row]
    return gap
