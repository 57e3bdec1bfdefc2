"""What may be believed of inefficiency, from the residuals of any fit through the units' middle.

An account is a law of inefficiency, a share of noise and a variance. The law sets how far the
frontier lies beyond the middle, so intervals that trust one law miss more as units are added.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtri

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.stochastic.belief import ANGLES, Belief
from frontrank.frontiers.stochastic.even_steps import equally_likely, evenly, lattice
from frontrank.frontiers.stochastic.laws import LAWS, Law, given_gaps

ACCOUNTS = 32
MANY_ROWS, ACCOUNTS_OF_MANY_ROWS = 1000, 6
# No law is exactly true, so more rows than these must not settle on the nearest one.
MOST_WEIGHED_ROWS = 250
LEAST_KEPT = 1e-3
# Even the best units may stop short of the frontier, by about this part of the standard deviation.
HEIGHT = 0.15
# A flat law hides behind noise most easily, and its edge tells how far the frontier lies. So it has
# a high chance, and a sharper edge than that of consensus.
LAW_CHANCES = {
    LAWS["exponential"]: 0.2,
    LAWS["half-normal"]: 0.4,
    LAWS["bell"]: 0.15,
    Law.of(1, 40): 0.25,
}


class Account(NamedTuple):
    law: Law
    angle: float  # whose sine is inefficiency's part of the units' standard deviation

    @property
    def level(self) -> float:
        """The mean of inefficiency, in those standard deviations."""
        return np.sin(self.angle) * self.law.mean / self.law.deviation


class Gaps(NamedTuple):
    """Each is (rows,). The rows had no part in the fit."""

    residuals: Floats  # above 0 for a unit that does better than the fit
    errors: Floats  # the variance of the fit's own error, over that of the units about the truth

    @classmethod
    def held_out(cls, residuals: Floats, leverages: Floats) -> Self:
        """A unit's leverage is how far the fit follows the unit itself, from 0 to 1."""
        kept = np.maximum(1 - leverages, LEAST_KEPT)
        return cls(residuals / kept, leverages / kept)

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(self.residuals[rows], self.errors[rows])

    def under(self, account: Account, deviation: float) -> tuple[float, Floats]:
        """Their log-likelihood, and (2, rows): the mean and variance of each u."""
        (law, angle), level = account, account.level
        gaps, found = -self.residuals / deviation, np.empty((3, len(self.errors)))
        likelihood = given_gaps(
            law, np.pi / 2 - angle, level, level / law.mean, gaps, self.errors, found
        )
        return likelihood, found[:2] * [[deviation], [deviation**2]]


def belief_from(
    fitted: Gaps,
    asked: Gaps,
    variance: float,
    freedom: float,
    law: str | None,
    n_jobs: int | None = 1,
) -> Belief:
    """In the u of the `asked` rows. The `variance` about the truth has so many degrees of
    `freedom`. If a `law` is named, it is trusted."""
    accounts = likely_accounts(fitted, np.sqrt(variance), law, count_for(asked))
    rows = len(asked.residuals)

    def moments(block: slice) -> Floats:
        means, variances = found = given_accounts(asked.take(block), accounts, variance, freedom)
        if rows <= MANY_ROWS:
            return found
        # One law with the mixture's mean and variance will do.
        return np.array([[means.mean(axis=0)], [variances.mean(axis=0) + means.var(axis=0)]])

    parts = ACCOUNTS if rows <= MANY_ROWS else 1
    return Belief.matching(moments, np.full(parts, 1 / parts), rows, n_jobs)


def count_for(asked: Gaps) -> int:
    return ACCOUNTS_OF_MANY_ROWS if len(asked.residuals) > MANY_ROWS else ACCOUNTS


def given_accounts(
    asked: Gaps, accounts: Sequence[Account | None], variance: float, freedom: float
) -> Floats:
    """(2, accounts, rows): the mean and variance of each u. None is noise alone."""
    chances = (lattice(len(accounts)) + 0.5) / len(accounts)
    deviations = np.sqrt(variance * freedom / chdtri(freedom, chances))
    asked = asked._replace(errors=asked.errors + HEIGHT**2)
    found = np.zeros((2, len(accounts), len(asked.errors)))
    for place, account in enumerate(accounts):
        if account:
            found[:, place] = asked.under(account, deviations[place])[1]
    return found


def likely_accounts(
    gaps: Gaps,
    deviation: float,
    law: str | None,
    count: int,
    absence: float = 0.0,
    most_rows: int = MOST_WEIGHED_ROWS,
) -> list[Account]:
    """Equally likely ones, from the least inefficiency to the most.

    Beforehand, the gaps are noise alone with the chance `absence`. The least angle stands for that.
    """
    some = gaps.take(evenly(gaps.residuals, most_rows))
    angle_chances = (1 - absence) / len(ANGLES) + absence * (ANGLES[0] == ANGLES)
    chances = {
        Account(each, angle): LAW_CHANCES[each] * chance
        for each in ([LAWS[law]] if law in LAWS else LAW_CHANCES)
        for angle, chance in zip(ANGLES, angle_chances, strict=True)
    }
    accounts = sorted(chances, key=lambda each: each.level)
    evidence = np.array([some.under(each, deviation)[0] for each in accounts])
    weights = np.exp(evidence - evidence.max()) * [chances[each] for each in accounts]
    return [accounts[place] for place in equally_likely(weights, count)]
