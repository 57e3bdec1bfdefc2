"""One likelihood, with exact derivatives, for every stochastic frontier model.

In standard deviations of the noise, row t of unit i has

    noise = sharpness · response − slopes · regressors + ratio · exp(−decay · time) · wᵢ

where wᵢ ≥ 0 has the law `Truncated(shape, 1 − shape − effects · context)`. Shape 0 is exponential
and 1 half-normal, and w's mean is near 1 at any shape. So the limits at which the usual parameters
run off to infinity (μ → −∞, γ → 0) are plain bounds here, and noise is linear in most parameters.

Parameters stand in one vector: ratio, decay, shape, effects…, sharpness, slopes…

Sums over rows use `dot`, since `@` holds Python's lock wherever its result is small.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.stochastic.rows import blocks_of, by_blocks
from frontrank.frontiers.stochastic.truncated import Moments, Truncated

RATIO, DECAY, SHAPE = range(3)


class Curvature(NamedTuple):
    gradient: Floats  # (parameters,)
    information: Floats  # (parameters, parameters): the negated Hessian


class _Block(NamedTuple):
    """What the value of a block's likelihood leaves behind for its derivatives."""

    value: float
    residuals: Floats  # (rows,): noise − inefficiency
    paths: Floats  # (rows,): exp(−decay · time)
    before: Moments  # of w: (units,), or (1,) without context
    after: Moments  # of w given the residuals: (units,)


class State(NamedTuple):
    value: float
    parameters: Floats
    blocks: list[_Block]


@dataclass(frozen=True, eq=False)
class Likelihood:
    columns: Floats  # (1 + regressors, rows): the response, then the regressors negated
    context: Floats  # (context columns, rows); none where units last
    times: Floats  # (rows,)
    units: Ints | None  # (rows,), rising from 0; None where each row has its own inefficiency
    n_jobs: int | None

    @property
    def effects(self) -> slice:
        return slice(SHAPE + 1, self.sharpness)

    @property
    def sharpness(self) -> int:
        return SHAPE + 1 + len(self.context)

    @cached_property
    def _gram(self) -> Floats:
        return self.columns.dot(self.columns.T)

    @cached_property
    def _starts(self) -> Ints:
        assert self.units is not None
        return np.flatnonzero(np.diff(self.units, prepend=-1))

    @cached_property
    def _blocks(self) -> list[slice]:
        return blocks_of(len(self.times), self.units)

    @cached_property
    def _parts(self) -> dict[int, "Likelihood"]:
        """Of each block, by its first row. They add up to the whole."""
        units = self.units
        return {
            rows.start: self._take(rows, None if units is None else units[rows] - units[rows.start])
            for rows in self._blocks
        }

    def by_blocks(self, task: Callable[["Likelihood", slice], Any], count: int) -> Floats:
        """(count, rows), of which the `task` gives the block of rows that a likelihood is of."""
        parts, shape = self._parts, (count, len(self.times))
        return by_blocks(
            lambda rows: task(parts[rows.start], rows), shape, self.n_jobs, self._blocks
        )

    def among(self, is_kept: Flags) -> "Likelihood":
        """Of some rows."""
        rows = np.flatnonzero(is_kept)
        if self.units is None:
            return self._take(rows, None)
        return self._take(rows, np.unique(self.units[rows], return_inverse=True)[1])

    def _take(self, rows: Ints | slice, units: Ints | None) -> "Likelihood":
        return Likelihood(self.columns[:, rows], self.context[:, rows], self.times[rows], units, 1)

    def by_unit(self, values: Floats) -> Floats:
        return values if self.units is None else np.add.reduceat(values, self._starts, axis=-1)

    def by_row(self, values: Floats) -> Floats:
        return values if self.units is None else values.take(self.units, axis=-1)

    def paths(self, parameters: Floats) -> Floats:
        return np.exp(-parameters[DECAY] * self.times)

    def law(self, parameters: Floats) -> Truncated:
        shift = parameters[self.effects] @ self.context if len(self.context) else np.zeros(1)
        return Truncated(parameters[SHAPE], 1 - parameters[SHAPE] - shift)

    def posterior(self, parameters: Floats) -> tuple[Floats, Floats, Truncated]:
        """The residuals and the paths, as in `_Block`, and the law of each w given them."""
        law, ratio = self.law(parameters), parameters[RATIO]
        residuals = parameters[self.sharpness :] @ self.columns
        paths = self.paths(parameters)
        precision = law.precision + ratio**2 * self.by_unit(paths * paths)
        rate = law.rate + ratio * self.by_unit(paths * residuals)
        return residuals, paths, Truncated(precision, rate)

    def allows(self, parameters: Floats) -> bool:
        """Whether they lie in its domain."""
        is_law = parameters[SHAPE] > 0 or self.law(parameters).rate.min() > 0
        return bool(is_law and parameters[self.sharpness] > 0)

    def at(self, parameters: Floats) -> State | None:
        if not self.allows(parameters):
            return None
        blocks = run_tasks(lambda part: part._at(parameters), [*self._parts.values()], self.n_jobs)
        return State(sum(block.value for block in blocks), parameters, blocks)

    def curvature(self, state: State) -> Curvature:
        pairs = [*zip(self._parts.values(), state.blocks, strict=True)]
        found = run_tasks(
            lambda pair: pair[0]._curvature(state.parameters, pair[1]), pairs, self.n_jobs
        )
        return Curvature(*(reduce(np.add, each) for each in zip(*found, strict=True)))

    @np.errstate(all="ignore")  # a step far too long is merely refused
    def _at(self, parameters: Floats) -> _Block:
        law, ratio, sharpness = self.law(parameters), parameters[RATIO], parameters[self.sharpness]
        residuals, paths, posterior = self.posterior(parameters)
        before, after = law.moments(), posterior.moments()
        # Taken about the modes, no large terms cancel as the noise vanishes.
        noise = residuals + ratio * paths * self.by_row(after.mode)
        rise = (before.mode - after.mode) * (
            0.5 * law.precision * (before.mode + after.mode) + law.rate
        )
        value = len(noise) * np.log(sharpness / np.sqrt(2 * np.pi)) - 0.5 * noise @ noise
        value += (rise + after.log_width - before.log_width).sum()
        return _Block(value, residuals, paths, before, after)

    def _curvature(self, parameters: Floats, block: _Block) -> Curvature:
        """By Louis (1982): what knowing each w would tell, less the variance of that score.

        The score is a quadratic in w − E[w], whose terms are `gradient`, `linear` and `square`.
        """
        _, residuals, paths, before, after = block
        ratio, first, rows = parameters[RATIO], self.sharpness, len(residuals)
        frontier, law = slice(first, None), slice(SHAPE, first)
        mean, variance = self.by_row(after.mean), self.by_row(after.variance)
        noise = residuals + ratio * paths * mean
        levers = np.array([paths, -ratio * self.times * paths])  # of ratio and decay, on noise / w
        noise_times_w = noise * mean + ratio * paths * variance

        gradient, information = np.empty(len(parameters)), np.zeros((len(parameters),) * 2)
        gradient[:SHAPE] = -levers.dot(noise_times_w)
        gradient[frontier] = -self.columns.dot(noise)
        gradient[first] += rows / parameters[first]
        information[frontier, frontier] = self._gram
        information[first, first] += rows / parameters[first] ** 2
        information[frontier, :SHAPE] = self.columns.dot((levers * mean).T)
        information[:SHAPE, frontier] = information[frontier, :SHAPE].T
        information[:SHAPE, :SHAPE] = (levers * (mean * mean + variance)).dot(levers.T)
        mixed = -(self.times * paths) @ noise_times_w
        information[[RATIO, DECAY], [DECAY, RATIO]] += mixed
        information[DECAY, DECAY] -= (self.times * levers[DECAY]) @ noise_times_w

        linear = np.empty((len(parameters), len(after.mean)))
        square = np.full((SHAPE + 1, len(after.mean)), -0.5)
        square[:SHAPE] = self.by_unit(levers * (-ratio * paths))
        linear[:SHAPE] = square[:SHAPE] * after.mean - self.by_unit(levers * noise)
        context = self.context[:, : len(after.mean)]
        linear[SHAPE], linear[self.effects] = 1 - after.mean, context
        linear[frontier] = self.by_unit(self.columns * (-ratio * paths))
        information -= _covariance(linear, square, after)

        # The law's own constant is a cumulant function, so its derivatives are moments too.
        gains = after.mean - before.mean
        gradient[SHAPE] = (
            gains * (1 - 0.5 * (after.mean + before.mean))
            - 0.5 * (after.variance - before.variance)
        ).sum()
        gradient[self.effects] = context @ gains
        kinds = len(before.mean)
        own = np.vstack([1 - before.mean, context[:, :kinds]])
        information[law, law] += (
            len(gains) / kinds * _covariance(own, square[SHAPE:, :kinds], before)
        )
        return Curvature(gradient, information)


def _covariance(linear: Floats, square: Floats, moments: Moments) -> Floats:
    """Of linear·ω + square·ω², summed over units. Only the leading parameters have a square."""
    leading = len(square)
    covariance = (linear * moments.variance).dot(linear.T)
    crossed = (square * moments.third).dot(linear.T)
    covariance[:leading] += crossed
    covariance[:, :leading] += crossed.T
    covariance[:leading, :leading] += (square * moments.variance_of_square).dot(square.T)
    return covariance
