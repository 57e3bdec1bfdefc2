"""The l1 penalty, by an interior-point method that generates its constraints as it goes."""

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.cnls.afriat import AfriatProgram, Thrift
from frontrank.frontiers.cnls.model import (
    RELATIVE_GAP,
    Fit,
    certified_fit,
    falling_output,
    flat_pull,
    solve_full_program,
)
from frontrank.solvers.interior.mehrotra import Point
from frontrank.solvers.interior.program import LEAST_GAP, MOST_STEPS

UNPENALISED_GAP = 1e-15
# How far inside its bounds the last solution is moved to make a start for the next λ.
START_MARGIN, START_PRICE = 0.03, 0.01
BOLD_GAP = 1e-6  # Below it, bold steps would leave too few to mend what they upset.
# Later, no row is dropped: among whole numbers, planes can swing between such rows for ever.
DROPPING_STEPS = 15
# Below this gap, only a violated row is taken in, since each upsets its unit's prices.
SETTLED_GAP = 1e-5
CARRIED = 0.7  # the share of its further rows that a unit may keep for the next λ
MOST_PRICE = 30.0
IDLE_SHARE, BINDING, WEAK_COUPLING = 0.015, 3.0, 0.05


class L1Solver:
    """Minimises Σ e_h² + λ Σ_j w_j Σ_h β_hj; at λ = 0 that is plain sign-constrained CNLS."""

    def __init__(self, inputs: Floats, output: Floats, factors: Floats) -> None:
        self._inputs, self._output, self._factors = inputs, output, factors
        self._program = AfriatProgram(inputs, output)
        # The last solution with its λ, rows and their prices; at first, a flat frontier.
        self._x = np.concatenate([output.max() - output, np.zeros(inputs.size)])
        self._strength, self._usual = 0.0, 11 + inputs.shape[1] // 5
        if len(output) <= 3 * self._usual:  # Choosing rows would take longer than having them all.
            self._usual = len(output)
        self._quotas = np.full(len(output), float(self._usual))
        spread = np.linspace(0, len(output) - 1, self._usual).round().astype(np.int64)
        first = np.tile(falling_output(inputs, output)[spread], (len(output), 1))
        is_other = first != np.arange(len(output))[:, None]
        self._rows = np.append(0, is_other.sum(axis=1).cumsum()), first[is_other]
        self._prices = np.zeros(is_other.sum())

    def ceiling(self) -> float:
        return float((flat_pull(self._inputs, self._output) / self._factors).max())

    def solve(self, strength: float) -> Fit:
        charges = strength * self._factors
        self._prices *= strength / max(self._strength, strength) if strength else 0.0
        self._strength = strength
        self._program.charge(charges)
        scale, quotas = 1.0 + charges.mean(), self._quotas
        quotas[:] = self._usual + CARRIED * (quotas - self._usual)
        # Units with equal inputs can pay each other any amount, which would grow along the path.
        self._prices = np.minimum(self._prices, MOST_PRICE * scale)
        weakest = WEAK_COUPLING * min(strength, 1.0)
        for thrift, bold_gap in (
            (Thrift(quotas, IDLE_SHARE, BINDING * scale, weakest), BOLD_GAP),
            (Thrift(3 * quotas, 0.0, 0.0, 0.0), np.inf),
        ):
            if fit := self._follow(charges, thrift, bold_gap):
                return fit
        return solve_full_program(self._inputs, self._output, charges, group=False)

    def _follow(self, charges: Floats, thrift: Thrift, bold_gap: float) -> Fit | None:
        program, point, best, gap = self._program, self._start(), None, 1.0
        program.weakest = thrift.weakest
        settled = thrift._replace(quotas=np.zeros(len(self._output)), idle=0.0)
        # Without a penalty, efficient units near the frontier only as the root of the gap.
        enough = RELATIVE_GAP if self._strength else UNPENALISED_GAP
        for number in range(MOST_STEPS):
            if gap < RELATIVE_GAP:
                prices = program.all_prices(point)
                if fit := certified_fit(
                    self._inputs, self._output, charges, False, point.x, prices
                ):
                    best, self._x, self._prices = fit, point.x.copy(), prices.data.copy()
                    self._rows = program.inequalities.starts.copy(), prices.indices.astype(np.int64)
                    if gap < enough:
                        break
            if not gap > LEAST_GAP:
                break
            if number == DROPPING_STEPS:
                thrift = thrift._replace(idle=0.0)
            if number:  # At the start, the rows are those that the last solution needed.
                point = program.exchange(point, thrift if gap > SETTLED_GAP else settled)
            gap = program.take_step(point, gap > bold_gap)
        return best

    def _start(self) -> Point:
        program, x = self._program, self._x.copy()
        program.take(*self._rows)
        prices = np.concatenate([np.zeros(len(x)), self._prices])
        reduced_costs = program.curvature * x + program.cost - program.transposed(prices)
        prices[: len(x)] = np.maximum(reduced_costs, 0.0)
        slacks = np.maximum(program.rows(x) - program.rhs, 0.0) + START_MARGIN
        prices += START_PRICE * (program.cost.mean() + 0.01) / slacks
        return Point(x, slacks, prices)
