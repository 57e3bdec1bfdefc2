"""Inefficiency that comes and goes, which a model of the lasting kind takes for noise.

What is left of each row's residual, beyond what the unit's other rows suggest, is split again as
the residuals of a cross-section are.
"""

from dataclasses import dataclass

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.caching import cached_property
from frontrank.frontiers.stochastic.accounts import (
    ACCOUNTS,
    Account,
    Gaps,
    count_for,
    given_accounts,
    likely_accounts,
)
from frontrank.frontiers.stochastic.belief import ANGLES, Belief, chance_that_all_lasts
from frontrank.frontiers.stochastic.even_steps import equally_likely, lattice
from frontrank.frontiers.stochastic.rows import by_blocks
from frontrank.frontiers.stochastic.sfa.fit import Fit, Prediction, Rows
from frontrank.frontiers.stochastic.sfa.likelihood import RATIO, Likelihood
from frontrank.frontiers.stochastic.truncated import Truncated

# More than in a cross-section: whether there is any is at stake here, and not only its law.
MOST_WEIGHED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Passing:
    """Beside the `fit`, which found inefficiency that lasts. If a `law` is named, it is trusted."""

    fit: Fit
    law: str | None

    @cached_property
    def _parameters(self) -> Floats:
        assert self.fit.best is not None
        return self.fit.best.state.parameters

    @cached_property
    def _deviation(self) -> float:
        """Of the fit's noise."""
        return self.fit.spread / self._parameters[self.fit.search.likelihood.sharpness]

    @cached_property
    def _fitted(self) -> tuple[Prediction, Gaps]:
        return self.fit.predict(), self._gaps(None)

    def _gaps(self, rows: Rows | None) -> Gaps:
        def of(part: Likelihood, _: slice) -> Gaps:
            residuals, paths, after = part.posterior(self._parameters)
            lasting, scales = after.moments(), self._parameters[RATIO] * paths
            noise = residuals + scales * part.by_row(lasting.mean)
            return Gaps.held_out(self._deviation * noise, scales**2 * part.by_row(lasting.variance))

        return Gaps(*self.fit.likelihood(rows).by_blocks(of, 2))

    @cached_property
    def _accounts(self) -> list[Account | None]:
        """Equally likely ones, from noise alone to the most inefficiency."""
        absence = chance_that_all_lasts(self.fit.share_of_inefficiency)
        found = likely_accounts(
            self._fitted[1], self._deviation, self.law, ACCOUNTS, absence, MOST_WEIGHED_ROWS
        )
        return [each if each.angle > ANGLES[0] else None for each in found]

    @property
    def account(self) -> Account | None:
        """The median one."""
        return self._accounts[ACCOUNTS // 2]

    @property
    def mean(self) -> float:
        return float(self.account.level * self._deviation) if self.account else 0.0

    @cached_property
    def lasting_share(self) -> float:
        """Of the mean of all inefficiency."""
        lasting = float(self._fitted[0].inefficiency.mean())
        return lasting / (lasting + self.mean)

    @property
    def share_of_inefficiency(self) -> float:
        """Of both kinds, in the variance of the residuals."""
        lasting, angle = self.fit.share_of_inefficiency, self.account.angle if self.account else 0.0
        return lasting + (1 - lasting) * np.sin(angle) ** 2

    def predict(self, rows: Rows | None) -> Prediction:
        """Of all inefficiency, for the fitted rows or for others."""
        lasting, gaps = self._fitted if rows is None else (self.fit.predict(rows), self._gaps(rows))
        if (account := self.account) is None:
            return lasting

        def of(block: slice) -> tuple[Floats, Floats]:
            means, variances = gaps.take(block).under(account, self._deviation)[1]
            return means, Truncated.matching(means, variances).expected_efficiency()

        means, efficiency = by_blocks(of, (2, len(gaps.errors)), self.fit.rows.n_jobs)
        return Prediction(
            lasting.residuals - self.mean,
            lasting.inefficiency + means,
            lasting.efficiency * efficiency,
        )

    def added_to(self, lasting: Belief, rows: Rows | None) -> Belief:
        gaps = self._fitted[1] if rows is None else self._gaps(rows)
        count = count_for(gaps)
        accounts = [self._accounts[place] for place in equally_likely(np.ones(ACCOUNTS), count)]
        parts = equally_likely(lasting.weights, count)[lattice(count)]

        def moments(block: slice) -> Floats:
            own = lasting.take(block).parts.moments()
            found = given_accounts(gaps.take(block), accounts, self._deviation**2, self.fit.freedom)
            return found + np.array([own.mean[parts], own.variance[parts]])

        return Belief.matching(
            moments, np.full(count, 1 / count), len(gaps.errors), self.fit.rows.n_jobs
        )
