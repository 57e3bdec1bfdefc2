"""The fits of one data set along λ, and the searches for the λ that matter."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from math import sqrt
from operator import call
from typing import Any, NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.parallel import report_progress, run_tasks
from frontrank.frontiers.cnls.envelope import CappedEnvelope
from frontrank.frontiers.cnls.envelope_steps import Points
from frontrank.frontiers.cnls.group import GroupSolver
from frontrank.frontiers.cnls.l1 import L1Solver
from frontrank.frontiers.cnls.model import Fit, PathSolver
from frontrank.variables.lasso.unpenalised import dea_frontier, lowered_to_dea

SOLVERS: dict[str, Callable[[Floats, Floats, Floats], PathSolver]] = {
    "group": GroupSolver,
    "l1": L1Solver,
}
DESCENT, FOLLOWING = "Finding the penalty's range", "Following the path"
DESCENT_STEP, LEAST_DESCENT_STEPS, MOST_DESCENT_STEPS = sqrt(10), 4, 16
# The path ends where its squared shortfalls are within this share of DEA's.
NEAR_DEA = 0.05
FLAT = 1e-9
LARGEST_FACTOR = 1000.0
# Below this many cells a solve is mostly Python, and threads only get in each other's way.
CELLS_FOR_THREADS = 3000


class Penalty(NamedTuple):
    kind: str
    adaptive: bool

    @classmethod
    def chosen(cls, kind: str, adaptive: bool | None) -> Self:
        """Unless told otherwise, the group penalty is adaptive and l1 stays as published."""
        return cls(kind, kind == "group" if adaptive is None else bool(adaptive))

    @property
    def direction(self) -> slice:
        """Puts falling values of λ in the order of least work: rising, under `group`."""
        return slice(None, None, -1 if self.kind == "group" else 1)

    def __str__(self) -> str:
        return f"{'adaptive ' * self.adaptive}{self.kind} penalty"


class Path:
    """`factors` multiply each input's penalty: all 1, or inverse to its weight in a first fit.

    A solver is fastest next to its last λ. `solver` seeks the path's low end and a second one its
    top, and on a large table each then takes its half. That never depends on `n_jobs`.
    """

    def __init__(self, inputs: Floats, output: Floats, penalty: Penalty, n_jobs: int = 1) -> None:
        self.inputs, self.output, self.penalty = inputs, output, penalty
        self._n_jobs = n_jobs if is_large(inputs) else 1
        self.factors, self._likely_end = np.ones(inputs.shape[1]), np.inf
        self._fits: dict[float, Fit] = {}
        # DEA may fit perfectly. The median keeps one giant unit from setting the scale.
        self._negligible = 1e-3 * len(output) * np.median(np.abs(output - np.median(output))) ** 2
        self._frontier: Floats | None = None
        self._upper: PathSolver | None = None
        self.solver = self._adapt() if penalty.adaptive else self._new_solver()

    def _new_solver(self) -> PathSolver:
        return SOLVERS[self.penalty.kind](self.inputs, self.output, self.factors)

    def _upper_solver(self) -> PathSolver:
        self._upper = self._upper or self._new_solver()
        return self._upper

    def _dea(self) -> Floats:
        if self._frontier is None:
            self._frontier = dea_frontier(self.inputs, self.output, self._n_jobs)
        return self._frontier

    def _adapt(self) -> PathSolver:
        """Set the factors by large steps under the plain group penalty."""
        self.solver = pilot = GroupSolver(self.inputs, self.output, self.factors)
        ladder = _ladder(pilot)
        # A fit that has stopped falling leaves DEA few units to score.
        for step, (high, low) in enumerate(pairwise(ladder[1:])):
            report_progress(DESCENT, step, MOST_DESCENT_STEPS)
            if self.count(high) and self._is_near(high, self.at(low).fitted):
                break
        self._frontier = lowered_to_dea(self.at(low), self.inputs, self.output, self._n_jobs)
        strengths = ladder[1 : self._last_step(ladder, LEAST_DESCENT_STEPS) + 1]
        weights = self.weights(strengths).mean(axis=0)
        self._fits.clear()
        if weights.any():
            self.factors = 1 / np.maximum(weights / weights.max(), 1 / LARGEST_FACTOR)
        if self.penalty.kind != "group":
            return self._new_solver()
        self._likely_end = strengths[-1] / np.exp(np.log(self.factors).mean())
        pilot.reweigh(self.factors)
        return pilot

    def at(self, strength: float, solver: PathSolver | None = None) -> Fit:
        if strength not in self._fits:
            self._fits[strength] = (solver or self.solver).solve(strength)
        return self._fits[strength]

    def count(self, strength: float) -> int:
        return int(np.count_nonzero(self.at(strength).weights))

    def weights(self, strengths: list[float]) -> Floats:
        return np.array([self.at(strength).weights for strength in strengths])

    def follow(self, strengths: list[float]) -> Floats:
        """The `weights` at falling values of λ."""
        unsolved = [strength for strength in strengths if strength not in self._fits]
        middle = len(unsolved) // 2 * is_large(self.inputs)
        walks = [
            partial(run_tasks, self.at, unsolved[middle:][self.penalty.direction], 1, FOLLOWING)
        ]
        if middle:
            from_top = partial(self.at, solver=self._upper_solver())
            walks.append(partial(run_tasks, from_top, unsolved[:middle], 1, FOLLOWING))
        run_tasks(call, walks, self._n_jobs)
        return self.weights(strengths)

    def lowest_planes(self, envelope: CappedEnvelope, fit: Fit, caps: Floats) -> Points:
        """Those over a fit's frontier, at the envelope's points."""
        if self.penalty.kind == "group":  # It rests on the few units without a shortfall.
            return envelope.solve(self.output, caps, fit.fitted - self.output)
        return envelope.solve(fit.fitted, caps)

    def grid(self, size: int) -> list[float]:
        """Falling values of λ, evenly spaced in logs, from just before the first input enters."""
        ladder = _ladder(self.solver)
        likely = max(LEAST_DESCENT_STEPS, sum(each > self._likely_end for each in ladder[:-1]))
        searches: list[Callable[[], Any]] = [
            partial(self._last_step, ladder, likely),
            partial(self._before_entry, ladder[:1] if np.ptp(self._dea()) < FLAT else ladder),
        ]
        last, (top, flat) = run_tasks(call, searches, self._n_jobs)
        self._fits[top] = flat  # So near the entry, another start could end with an input in.
        return np.geomspace(top, ladder[last], size).tolist()

    def _is_near(self, strength: float, frontier: Floats) -> bool:
        """Whether the squared shortfalls are hardly above those under a lower frontier."""
        ours, least = (
            np.square(each - self.output).sum() for each in (self.at(strength).fitted, frontier)
        )
        return bool(ours <= (1 + NEAR_DEA) * least + self._negligible)

    def _last_step(self, ladder: list[float], start: int) -> int:
        """The first step whose fit hardly differs from DEA, sought from the `start`."""

        def is_near(step: int) -> bool:
            has_entered = np.ptp(self._dea()) < FLAT or self.count(ladder[step]) > 0
            return has_entered and self._is_near(ladder[step], self._dea())

        for step in range(start, len(ladder)):
            report_progress(DESCENT, step - start, len(ladder) - start)
            if is_near(step):
                break
        while step > LEAST_DESCENT_STEPS and is_near(step - 1):
            step -= 1
        report_progress(DESCENT, len(ladder) - start, len(ladder) - start)
        return step

    def _before_entry(self, ladder: list[float]) -> tuple[float, Fit]:
        """It has fits of its own, so that it can run beside `_last_step`."""
        at = cache(self._upper_solver().solve)

        def count(strength: float) -> int:
            return int(at(strength).weights.any())

        top = ladder[0]
        for high, low in pairwise(ladder):
            if count(low):
                top = _bisect(count, high, low, 1, steps=3)[0]
                break
        return top, at(top)

    def keeping(self, count: int, strengths: list[float]) -> float | None:
        """A λ within the grid's range that keeps exactly `count` inputs: the lowest, if several."""
        if exact := [strength for strength in strengths if self.count(strength) == count]:
            return exact[-1]
        for high, low in pairwise(strengths):
            if self.count(high) < count < self.count(low):
                found = _bisect(self.count, high, low, count, steps=14, until_exact=True)[1]
                if self.count(found) == count:
                    return found
        return None


def is_large(inputs: Floats) -> bool:
    return inputs.size >= CELLS_FOR_THREADS


def _ladder(solver: PathSolver) -> list[float]:
    """Large steps down from a λ that drops every input."""
    top = 1.01 * solver.ceiling() or 1.0
    return [top / DESCENT_STEP**step for step in range(MOST_DESCENT_STEPS + 1)]


def _bisect(
    count_at: Callable[[float], int],
    high: float,
    low: float,
    count: int,
    steps: int,
    until_exact: bool = False,
) -> tuple[float, float]:
    """Narrow a bracket in which only the high λ keeps fewer than `count` inputs."""
    for _ in range(steps):
        middle = sqrt(high * low)
        high, low = (middle, low) if count_at(middle) < count else (high, middle)
        if until_exact and count_at(low) == count:
            break
    return high, low
