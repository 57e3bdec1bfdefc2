"""The fits of one data set along λ, and the searches for the λ that matter."""

from collections.abc import Callable
from itertools import pairwise
from math import sqrt
from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.parallel import report_progress, run_tasks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.cnls.envelope import CappedEnvelope
from frontrank.frontiers.cnls.envelope_steps import Points
from frontrank.frontiers.cnls.group import GroupSolver
from frontrank.frontiers.cnls.l1 import L1Solver
from frontrank.frontiers.cnls.model import Fit, PathSolver
from frontrank.units.model import Model
from frontrank.units.scoring import score

SOLVERS: dict[str, Callable[[Floats, Floats, Floats], PathSolver]] = {
    "group": GroupSolver,
    "l1": L1Solver,
}
DESCENT, DESCENT_STEP, MOST_DESCENT_STEPS = "Finding the penalty's range", sqrt(10), 16
# The path ends where its squared shortfalls are within this share of DEA's.
NEAR_DEA = 0.05
LARGEST_FACTOR = 1000.0


class Penalty(NamedTuple):
    kind: str
    adaptive: bool

    @classmethod
    def chosen(cls, kind: str, adaptive: bool | None) -> Self:
        """Unless told otherwise, the group penalty is adaptive and l1 stays as published."""
        return cls(kind, kind == "group" if adaptive is None else bool(adaptive))

    def __str__(self) -> str:
        return f"{'adaptive ' * self.adaptive}{self.kind} penalty"


class Path:
    """`factors` multiply each input's penalty: all 1, or inverse to its weight in a first fit.

    `dea` is the data's `dea_frontier`, if that is at hand.
    """

    def __init__(
        self, inputs: Floats, output: Floats, penalty: Penalty, dea: Floats | None = None
    ) -> None:
        self.inputs, self.output, self.penalty = inputs, output, penalty
        self.factors = np.ones(inputs.shape[1])
        self._dea = dea
        if penalty.adaptive:
            pilot = Path(inputs, output, Penalty("group", adaptive=False), self.dea())
            weights = pilot.weights(pilot.descent()).mean(axis=0)
            if weights.any():
                self.factors = 1 / np.maximum(weights / weights.max(), 1 / LARGEST_FACTOR)
        self.solver = SOLVERS[penalty.kind](inputs, output, self.factors)
        self._fits: dict[float, Fit] = {}

    def dea(self) -> Floats:
        if self._dea is None:
            self._dea = dea_frontier(self.inputs, self.output)
        return self._dea

    def at(self, strength: float) -> Fit:
        if strength not in self._fits:
            self._fits[strength] = self.solver.solve(strength)
        return self._fits[strength]

    def count(self, strength: float) -> int:
        return int(np.count_nonzero(self.at(strength).weights))

    def weights(self, strengths: list[float], label: str | None = None) -> Floats:
        return np.array([fit.weights for fit in run_tasks(self.at, strengths, 1, label)])

    def lowest_planes(self, envelope: CappedEnvelope, fit: Fit, caps: Floats) -> Points:
        """Those over a fit's frontier, at the envelope's points."""
        if self.penalty.kind == "group":  # It rests on the few units without a shortfall.
            return envelope.solve(self.output, caps, fit.fitted - self.output)
        return envelope.solve(fit.fitted, caps)

    def descent(self) -> list[float]:
        """Large steps down, from a λ that drops every input to one that hardly changes DEA."""
        shortfalls, flat = self.dea() - self.output, np.ptp(self.dea()) < 1e-9
        # DEA may fit perfectly. The median keeps one giant unit from setting the scale.
        typical = np.median(np.abs(self.output - np.median(self.output)))
        enough = (1 + NEAR_DEA) * (shortfalls @ shortfalls) + 1e-3 * len(shortfalls) * typical**2
        strengths = [1.01 * self.solver.ceiling() or 1.0]
        while len(strengths) <= MOST_DESCENT_STEPS:
            report_progress(DESCENT, len(strengths) - 1, MOST_DESCENT_STEPS)
            strengths.append(strengths[-1] / DESCENT_STEP)
            shortfalls = self.at(strengths[-1]).fitted - self.output
            entered = flat or self.count(strengths[-1])
            if entered and shortfalls @ shortfalls <= enough and len(strengths) > 4:
                break
        report_progress(DESCENT, MOST_DESCENT_STEPS, MOST_DESCENT_STEPS)
        return strengths

    def grid(self, size: int) -> list[float]:
        """Falling values of λ, evenly spaced in logs, from just before the first input enters."""
        strengths = self.descent()
        top = strengths[0]
        for high, low in pairwise(strengths):
            if self.count(low):
                top = self._bisect(high, low, 1, steps=3)[0]
                break
        return np.geomspace(top, strengths[-1], size).tolist()

    def keeping(self, count: int, strengths: list[float]) -> float | None:
        """A λ within the grid's range that keeps exactly `count` inputs: the lowest, if several."""
        if exact := [strength for strength in strengths if self.count(strength) == count]:
            return exact[-1]
        for high, low in pairwise(strengths):
            if self.count(high) < count < self.count(low):
                found = self._bisect(high, low, count, steps=14, until_exact=True)[1]
                if self.count(found) == count:
                    return found
        return None

    def _bisect(
        self, high: float, low: float, count: int, steps: int, until_exact: bool = False
    ) -> tuple[float, float]:
        """Narrow a bracket in which only the high λ keeps fewer than `count` inputs."""
        for _ in range(steps):
            middle = sqrt(high * low)
            high, low = (middle, low) if self.count(middle) < count else (high, middle)
            if until_exact and self.count(low) == count:
                break
        return high, low


def dea_frontier(inputs: Floats, output: Floats, n_jobs: int = 1) -> Floats:
    """The output of variable-returns DEA's frontier at each unit's inputs; any signs will do."""
    # This frontier moves with the data when a constant is added.
    lifted = output if output.min() > 0 else output - output.min() + (np.ptp(output) or 1.0)
    data = Dataset.of_arrays(np.ascontiguousarray(inputs), lifted[:, None])
    scores = score(data, Model.radial_dea("vrs", "output"), n_jobs=n_jobs).values
    return output + (scores - 1.0) * lifted
