"""The group penalty, as a problem in one variable for each input.

Let c_j cap every slope of input j. Among concave rising functions with such slopes that lie over
all units, one is lowest everywhere: the capped envelope. It minimises every shortfall at once, so
the model is

    minimise Σ e_h(c)² + λ wᵀc   over c ≥ 0

where e_h(c) is convex and piecewise linear. Each evaluation of the envelope gives one linear piece
of every e_h, a cut. A small program over the cuts proposes the next c and bounds the optimum from
below; the loop ends when the envelope at c meets that bound.
"""

from dataclasses import replace

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import SolverError
from frontrank.frontiers.cnls.cuts import CutProgram
from frontrank.frontiers.cnls.envelope import CappedEnvelope
from frontrank.frontiers.cnls.envelope_steps import Points
from frontrank.frontiers.cnls.model import (
    RELATIVE_GAP,
    Fit,
    flat_pull,
    gap_is_closed,
    solve_full_program,
)
from frontrank.frontiers.cnls.vectors import padded

MOST_ROUNDS = 100
# A cut lies under the envelope by up to 1e-10 of the caps. Where slopes run into the hundreds, the
# bound can therefore stop short of RELATIVE_GAP, and this is the most that is then accepted.
STALLED_GAP = 1e-6
MOST_GROWTH = 3.0  # of a guessed cap, from one λ to the next
# Cuts know no kinks beyond their own caps, so a first step overshoots. It is held back by a
# curvature of about this many times a cap's charge over its size.
STIFFNESS = 1.5
HOPEFUL_ROUNDS = 10  # in which the caps are expected to move less than in the round before
ANY_REACH = 1e100


class GroupSolver:
    """Minimises Σ e_h² + λ Σ_j w_j max_h β_hj, for λ > 0.

    A fit's objective is that of a feasible frontier, and is returned only within `RELATIVE_GAP` of
    the cuts' lower bound, or `STALLED_GAP` once no cut is left to add.
    """

    def __init__(self, inputs: Floats, output: Floats, factors: Floats) -> None:
        # A fold without a column's far value has a tiny range there, and would need huge slopes.
        ranges = np.ptp(inputs, axis=0)
        self._ranges = np.where(ranges > 1e-12, np.minimum(ranges, 1.0), 1.0)
        self._inputs = (inputs - inputs[0] * (ranges < 1.0)) / self._ranges
        self._output = output
        self.reweigh(factors)
        self._envelope = CappedEnvelope(self._inputs, self._inputs)
        self._caps = np.zeros(padded(len(factors) + 1))
        self._cuts = CutProgram(*inputs.shape)
        flat = self._envelope.solve(output, np.zeros(len(factors)), output.max() - output)
        self._cuts.add(flat, output)

    def reweigh(self, factors: Floats) -> None:
        """Go on with other factors. The envelope and its cuts do not depend on them."""
        self._factors = factors / self._ranges
        self._trail: list[tuple[float, Floats]] = []  # the last two λ, with their caps

    def ceiling(self) -> float:
        return float((flat_pull(self._inputs, self._output).sum(axis=0) / self._factors).max())

    def solve(self, strength: float) -> Fit:
        charges = strength * self._factors
        try:
            fit = self._cut_until_optimal(charges, self._guess(strength))
            self._trail = [*self._trail[-1:], (strength, self._caps)]
        except SolverError:
            fit = solve_full_program(self._inputs, self._output, charges, group=True)
        return replace(fit, slopes=fit.slopes / self._ranges)

    def _guess(self, strength: float) -> Floats | None:
        """Along a path, each cap goes on as the power of λ that its last two values show."""
        if len(self._trail) < 2:
            return None
        (earlier_strength, earlier), (last_strength, last) = self._trail
        if last_strength == earlier_strength or ((last > 0) != (earlier > 0)).any():
            return None
        stride = np.log(strength / last_strength) / np.log(last_strength / earlier_strength)
        growth = np.divide(last, earlier, out=np.ones_like(last), where=last > 0)
        return (
            last * np.clip(growth, 1 / MOST_GROWTH, MOST_GROWTH) ** stride
            if 0 < stride < 1.5
            else None
        )

    def _cut_until_optimal(self, charges: Floats, guess: Floats | None) -> Fit:
        cuts, width = self._cuts, len(charges)
        padded_charges, anywhere = np.zeros(len(self._caps)), np.full(len(self._caps), ANY_REACH)
        padded_charges[:width] = charges
        caps, reach, lower_bound, idle_rounds = self._caps, anywhere, 0.0, 0
        if guess is None:
            cuts.shortfalls(caps)
        else:
            caps, reach = guess, np.abs(guess - caps)
            self._cut_at(caps)
        if caps.any():
            stiffness = STIFFNESS * padded_charges / (caps + caps.max() / 10)
            before, caps = caps, cuts.optimum(caps, padded_charges, reach, stiffness)[0]
            reach = np.abs(caps - before) if self._cut_at(caps)[1] else anywhere
        for round_number in range(MOST_ROUNDS):
            before, (caps, bound) = caps, cuts.optimum(caps, padded_charges, reach)
            lower_bound = max(lower_bound, bound)
            planes, is_new = self._cut_at(caps)
            shortfalls = np.maximum(planes.heights - self._output, 0.0)
            objective = shortfalls @ shortfalls + charges @ caps[:width]
            idle_rounds = 0 if is_new else idle_rounds + 1
            if gap_is_closed(
                objective, lower_bound, STALLED_GAP if idle_rounds > 2 else RELATIVE_GAP
            ):
                self._caps = caps
                cuts.keep_binding()
                return Fit(self._output + shortfalls, planes.planes[:, :width], objective)
            if idle_rounds > 2:
                break
            reach = np.abs(caps - before) if is_new and round_number < HOPEFUL_ROUNDS else anywhere
        raise SolverError("The cuts did not close the gap.")

    def _cut_at(self, caps: Floats) -> tuple[Points, bool]:
        """The envelope at these caps, and whether it gave a new cut."""
        depths = self._cuts.shortfalls(caps)
        planes = self._envelope.solve(self._output, caps[: len(self._factors)], depths)
        return planes, self._cuts.add(planes, self._output)
