"""What is known of each unit's inefficiency, over all splits between noise and inefficiency."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.stochastic.even_steps import equally_likely
from frontrank.frontiers.stochastic.rows import by_blocks
from frontrank.frontiers.stochastic.truncated import Truncated

# Inefficiency's scale over the noise's. Even steps of angle make every share of the spread as
# likely beforehand; a half-normal's deviation is 0.6 of its scale.
ANGLES = (np.arange(16) + 0.5) * np.pi / 32
RATIOS = np.tan(ANGLES) / 0.6
MOST_STEPS = 60
# The most that is believed beforehand of a panel that all its inefficiency lasts, as Battese and
# Coelli (1992) assume. It is halved where this share of the gaps lasts.
ALL_LASTS, TELLING_SHARE = 0.7, 0.1


class Belief(NamedTuple):
    """A mixture of truncated normal laws for each unit's u ≥ 0."""

    weights: Floats  # (parts,), which add up to 1
    precisions: Floats  # (parts, units), above 0
    rates: Floats  # (parts, units)

    @classmethod
    def matching(
        cls, moments: Callable[[slice], Any], weights: Floats, units: int, n_jobs: int | None
    ) -> Self:
        """`moments` gives the means and the variances of a block of units, each (parts, units)."""
        shape = 2, len(weights), units
        laws = by_blocks(lambda block: Truncated.matching(*moments(block)), shape, n_jobs)
        return cls(weights, *laws)

    @property
    def parts(self) -> Truncated:
        return Truncated(self.precisions, self.rates)

    def efficiency(self, n_jobs: int | None) -> Floats:
        """Each unit's E[exp(−u)]."""
        return by_blocks(
            lambda block: self.weights @ self.take(block).parts.expected_efficiency(),
            self.rates.shape[1:],
            n_jobs,
        )

    def take(self, units: Ints | slice) -> Self:
        return self._replace(precisions=self.precisions[:, units], rates=self.rates[:, units])

    def times(self, factors: Floats) -> Self:
        """The belief in each unit's u times its factor."""
        return self._replace(precisions=self.precisions / factors**2, rates=self.rates / factors)

    def exceeded_with(self, chance: float) -> Floats:
        """For each unit, the value that u exceeds with this chance: Newton's steps in a bracket."""
        each = self.parts.exceeded_with(chance)
        low, high, value = each.min(axis=0), each.max(axis=0), self.weights @ each
        active = np.flatnonzero(high > low)
        for _ in range(MOST_STEPS):
            if not len(active):
                break
            now = value[active]
            tail, density = (self.weights @ part for part in self.take(active).parts.tail(now))
            low[active[tail > chance]] = now[tail > chance]
            high[active[tail <= chance]] = now[tail <= chance]
            step = now + (tail - chance) / (density + 1e-300)
            is_inside = (low[active] <= step) & (step <= high[active])
            value[active] = np.where(is_inside, step, (low[active] + high[active]) / 2)
            active = active[np.abs(tail - chance) > 1e-7]
        return value

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, units). All units of a draw share one part."""
        part = equally_likely(self.weights, count)
        each = [
            Truncated(precision, rate).exceeded_with(1 - rng.random((size, len(rate))))
            for precision, rate, size in zip(*self.parts, np.bincount(part), strict=False)
        ]
        return np.vstack(each)


def chance_that_all_lasts(share: float) -> float:
    """Beforehand, for the inefficiency of a panel in which this share of the variance lasts."""
    return ALL_LASTS * share / (share + TELLING_SHARE)


def given_residuals(law: Truncated, residuals: Floats, noise_variance: Floats | float) -> Truncated:
    """The law of u, once noise − u is seen."""
    return Truncated(law.precision + 1 / noise_variance, law.rate + residuals / noise_variance)
