"""What is believed of inefficiency, if the fit's form and its default law may both be wrong."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import SolverError
from frontrank.frontiers.stochastic.accounts import Gaps, belief_from
from frontrank.frontiers.stochastic.belief import Belief
from frontrank.frontiers.stochastic.regression import Test
from frontrank.frontiers.stochastic.sfa.fit import Fit, Rows
from frontrank.frontiers.stochastic.sfa.uncertainty import belief, candidates

HINT = 0.2  # the p-value below which the translog is fitted too


def belief_of(fit: Fit, rows: Rows | None, trusts_law: bool, form_test: Test | None) -> Belief:
    """For the fitted rows, or for others."""
    if fit.search.is_plain:
        return _from_residuals(fit, rows, fit.inefficiency if trusts_law else None)
    # Lasting inefficiency and context tell more than the residuals' lean, so these are refitted.
    rivals = [fit.translog] if form_test and form_test.p_value < HINT and fit.translog else []
    if not trusts_law and fit.inefficiency != "truncated-normal":
        rivals.append(replace([fit, *rivals][-1], inefficiency="truncated-normal"))
    beliefs = [_from_refits(fit, rows)]
    for rival in rivals:
        with suppress(SolverError):  # A rival without a verified maximum has no say.
            beliefs.append(_from_refits(rival, rows))
    weights, *laws = map(np.concatenate, zip(*beliefs, strict=True))
    return Belief(weights / weights.sum(), *laws)


def _from_refits(fit: Fit, rows: Rows | None) -> Belief:
    """They leave the mode free, even where the scores do not."""
    best = None if fit.is_anchored else fit.best
    fits = candidates(replace(fit.search, is_anchored=False), best)
    return belief(fit.likelihood(rows), fit.likelihood(None), fits, fit.spread)


def _from_residuals(fit: Fit, rows: Rows | None, law: str | None) -> Belief:
    """The middle takes the part of a translog's bends that is not chance (James and Stein)."""
    wide = fit.translog or fit
    gain = (fit.spread**2 - wide.spread**2) * fit.search.rows / max(fit.freedom - wide.freedom, 1)
    kept = 1 - wide.variance / gain if gain > wide.variance else 0.0

    def middle(rows: Rows | None) -> Floats:
        own = _least_squares(fit, rows)
        return own + kept * (_least_squares(wide, rows) - own) if kept else own

    fitted = Gaps.held_out(*middle(None))
    asked = fitted if rows is None else Gaps(*middle(rows))
    around = wide if kept else fit
    return belief_from(fitted, asked, around.variance, around.freedom, law, fit.rows.n_jobs)


def _least_squares(fit: Fit, rows: Rows | None) -> Floats:
    """(2, rows): the residuals and the leverages."""
    columns = fit.likelihood(rows).columns
    leverages = np.einsum("ij,ij->j", columns[1:], columns[1:]) / fit.search.rows
    return np.array([fit.spread * columns[0], leverages])
