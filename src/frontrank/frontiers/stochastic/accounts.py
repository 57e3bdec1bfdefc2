"""What may be believed of inefficiency, from the residuals of any fit through the units' middle.

An account is a law of inefficiency, a share of noise and a variance. The law sets how far the
frontier lies beyond the middle, so intervals that trust one law miss more as units are added.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtri

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.stochastic.belief import ANGLES, Belief, given_residuals
from frontrank.frontiers.stochastic.truncated import Truncated

ACCOUNTS, STRIDE = 32, 13  # the stride pairs the accounts with variances on a lattice
MANY_ROWS, ACCOUNTS_OF_MANY_ROWS = 1000, 6
# No law is exactly true, so more rows than these must not settle on the nearest one.
MOST_WEIGHED_ROWS = 250
LEAST_KEPT = 1e-3
# Even the best units may stop short of the frontier, by about this part of the standard deviation.
HEIGHT = 0.15


class Law(NamedTuple):
    """`Truncated(precision, rate)`, which may be cut off at an `end`, and its chance beforehand."""

    precision: float
    rate: float
    end: float
    chance: float

    def given(self, gaps: Floats, blurs: Floats) -> tuple[Floats, Floats, Floats]:
        """Of gaps = u + normal errors of variance `blurs`: the log density, but for a constant of
        the law, and the mean and variance of each u."""
        if self.end == np.inf:
            return self._without_end(gaps, blurs)
        # The law is flat. Seen from the nearer end, little lies past the other.
        is_far = gaps > self.end / 2
        gaps = np.where(is_far, self.end - gaps, gaps)
        (whole, mean, variance), (past, further, spread) = (
            self._without_end(gaps - start, blurs) for start in (0.0, self.end)
        )
        share, apart = np.exp(past - whole), further + self.end - mean
        odds = share / (1 - share)
        mean = mean - odds * apart
        variance = variance + odds * (variance - spread - apart**2 / (1 - share))
        return whole + np.log1p(-share), np.where(is_far, self.end - mean, mean), variance

    def _without_end(self, gaps: Floats, blurs: Floats) -> tuple[Floats, Floats, Floats]:
        law = Truncated(self.precision, self.rate)
        after = given_residuals(law, -gaps, blurs).moments()
        misfit = (gaps - after.mode) ** 2 / blurs + np.log(blurs)
        return law.exponent(after.mode) + after.log_width - misfit / 2, after.mean, after.variance

    def moments(self) -> tuple[float, float, float]:
        """The log of its constant, its mean and its standard deviation."""
        if self.end < np.inf:
            return np.log(self.end), self.end / 2, self.end / np.sqrt(12)
        law = Truncated(self.precision, self.rate)
        own = law.moments()
        return (law.exponent(own.mode) + own.log_width)[0], own.mean[0], own.variance[0] ** 0.5


LAWS = {
    "exponential": Law(0.0, 1.0, np.inf, 0.2),
    "half-normal": Law(1.0, 0.0, np.inf, 0.5),
    "humped": Law(1.0, -1.3, np.inf, 0.15),
    "flat": Law(0.0, 0.0, 1.0, 0.15),
}


class Gaps(NamedTuple):
    """Each is (rows,). The rows had no part in the fit."""

    residuals: Floats  # above 0 for a unit that does better than the fit
    errors: Floats  # the variance of the fit's own error, over that of the units about the truth

    @classmethod
    def held_out(cls, residuals: Floats, leverages: Floats) -> Self:
        """A unit's leverage is how far the fit follows the unit itself, from 0 to 1."""
        kept = np.maximum(1 - leverages, LEAST_KEPT)
        return cls(residuals / kept, leverages / kept)

    def under(self, law: Law, angles: Floats, deviations: Floats) -> Floats:
        """(3, accounts, rows): as `Law.given`. An angle's sine is inefficiency's part of the
        units' standard deviation."""
        constant, mean, deviation = law.moments()
        scales = (deviations * np.sin(angles) / deviation)[:, None]
        blurs = (np.cos(angles)[:, None] ** 2 + self.errors) * (deviations[:, None] / scales) ** 2
        density, means, variances = law.given(mean - self.residuals / scales, blurs)
        return np.array(
            [density - constant - np.log(scales), means * scales, variances * scales**2]
        )


def belief_from(
    fitted: Gaps, asked: Gaps, variance: float, freedom: float, law: str | None
) -> Belief:
    """In the u of the `asked` rows. The `variance` about the truth has so many degrees of
    `freedom`. If a `law` is named, it is trusted."""
    laws = [LAWS[law]] if law in LAWS else [*LAWS.values()]
    is_large = len(asked.residuals) > MANY_ROWS
    count = ACCOUNTS_OF_MANY_ROWS if is_large else ACCOUNTS
    kinds, angles = _likely_accounts(fitted, np.sqrt(variance), laws, count)
    chances = (np.arange(count) * STRIDE % count + 0.5) / count
    deviations = np.sqrt(variance * freedom / chdtri(freedom, chances))
    means, variances = found = np.empty((2, count, len(asked.residuals)))
    asked = asked._replace(errors=asked.errors + HEIGHT**2)
    for kind in np.unique(kinds):
        own = kinds == kind
        found[:, own] = asked.under(laws[kind], angles[own], deviations[own])[1:]
    if is_large:  # One law with the mixture's mean and variance will do.
        means, variances = (
            means.mean(axis=0)[None],
            (variances.mean(axis=0) + means.var(axis=0))[None],
        )
    return Belief(np.full(len(means), 1 / len(means)), *Truncated.matching(means, variances))


def _likely_accounts(
    gaps: Gaps, deviation: float, laws: list[Law], count: int
) -> tuple[Ints, Floats]:
    """Equally likely laws and angles, from the least inefficiency to the most."""
    rows = len(gaps.residuals)
    weighed = min(rows, MOST_WEIGHED_ROWS)
    # Rows at even steps of rank keep the shape better than a lot would.
    kept = np.argsort(gaps.residuals)[((np.arange(weighed) + 0.5) * rows / weighed).astype(int)]
    some, deviations = Gaps(*(each[kept] for each in gaps)), np.full(len(ANGLES), deviation)
    evidence = np.array([some.under(law, ANGLES, deviations)[0].sum(axis=1) for law in laws])
    weights = np.exp(evidence - evidence.max()) * [[law.chance] for law in laws]
    levels = [np.sin(ANGLES) * np.divide(*law.moments()[1:]) for law in laws]
    order = np.argsort(levels, axis=None)
    steps = (np.arange(count) + 0.5) / count * weights.sum()
    kinds, places = np.divmod(
        order[np.searchsorted(weights.flat[order].cumsum(), steps)], len(ANGLES)
    )
    return kinds, ANGLES[places]
