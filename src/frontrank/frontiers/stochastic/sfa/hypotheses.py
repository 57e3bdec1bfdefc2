"""Tests of a stochastic frontier.

The usual likelihood ratios have no chi-squared law here: the hypotheses lie on a boundary, and a
small table's maximum often has no noise. Most of these tests rest on least squares instead.
"""

from dataclasses import replace

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import SolverError
from frontrank.frontiers.stochastic.averaged.sample import Units
from frontrank.frontiers.stochastic.regression import (
    Misfit,
    Test,
    f_test,
    least_squares,
    skewness_test,
    wald_test,
)
from frontrank.frontiers.stochastic.sfa.fit import Fit
from frontrank.frontiers.stochastic.sfa.likelihood import RATIO, Likelihood
from frontrank.frontiers.stochastic.sfa.terms import Terms

NO_INEFFICIENCY, NO_CONTEXT = "no inefficiency", "context has no effect"
CONSTANT_RETURNS, COBB_DOUGLAS = "constant returns to scale", "Cobb-Douglas, against translog"
SAME_SLOPES, NOTHING_LASTS = "same slopes within and across units", "no lasting inefficiency"


def hypothesis_tests(fit: Fit, lasting: Test | None) -> dict[str, Test]:
    """By hypothesis, as far as the table allows. `lasting` is the test that chose the model."""
    tests = _of_either_kind(fit, lasting) if lasting else _of_inefficiency(fit)
    tests[CONSTANT_RETURNS] = _returns_test(fit)
    tests[COBB_DOUGLAS] = _form_test(fit)
    tests[SAME_SLOPES] = fit.swings_test
    return {hypothesis: test for hypothesis, test in tests.items() if test}


def _returns_test(fit: Fit) -> Test | None:
    """Wald's, on the very coefficients and errors that a fit with free returns reports."""
    terms = replace(fit.terms, constant_returns=False)
    is_scalable = (terms.is_used & ~terms.has_zeros)[~terms.columns.is_price].all()
    if not is_scalable or terms.is_too_large or terms.count + 2 > fit.search.rows:
        return None
    if fit.terms.constant_returns:
        free = Fit.of(terms, fit.rows, fit.inefficiency, fit.decays)
        fit = replace(free, is_anchored=fit.is_anchored, least_ratio=fit.least_ratio)
    try:
        return wald_test(*fit.estimated(terms.scale_effects), fit.error_freedom)
    except SolverError:  # The scores do not need that fit.
        return None


def _form_test(fit: Fit) -> Test | None:
    """Of Cobb-Douglas, against translog."""
    if (wide := fit.terms.translog) is None:
        return None
    narrow = replace(wide, is_curved=~wide.is_curved)
    return f_test(_misfit(fit, narrow), _misfit(fit, wide))


def lasting_test(fit: Fit) -> Test | None:
    """Do units differ for good?"""
    likelihood = fit.search.likelihood
    assert likelihood.units is not None
    columns, counts = likelihood.columns, np.bincount(likelihood.units)
    within = columns - likelihood.by_row(likelihood.by_unit(columns) / counts)
    wide = least_squares(within[0], within[1:])
    plain = Misfit(columns[0], fit.freedom)
    return f_test(plain, wide._replace(freedom=wide.freedom - len(counts)))


def means_test(fit: Fit) -> Test | None:
    """Do the units' means speak against the slopes of this fit, in which inefficiency lasts?"""
    assert fit.best is not None
    likelihood = fit.search.likelihood
    means = likelihood.by_unit(likelihood.columns) / likelihood.by_unit(np.ones(fit.search.rows))
    gaps = fit.best.state.parameters[likelihood.sharpness :] @ means
    return f_test(Misfit(gaps - gaps.mean(), len(gaps) - 1), least_squares(gaps, means[1:]))


def _of_inefficiency(fit: Fit) -> dict[str, Test | None]:
    likelihood = fit.search.likelihood
    if likelihood.units is not None:
        return {NO_INEFFICIENCY: lasting_test(fit)}
    residuals, regressors = likelihood.columns[0], likelihood.columns[1:]
    if not len(likelihood.context):
        return {NO_INEFFICIENCY: skewness_test(residuals)}
    both = np.vstack([likelihood.columns, likelihood.context])
    lean, both = skewness_test(least_squares(residuals, both[1:]).residuals), _whitened(fit, both)
    shift = f_test(*(least_squares(both[0], both[1:end]) for end in (1 + len(regressors), None)))
    if shift is None:
        return {NO_INEFFICIENCY: lean}
    return {NO_INEFFICIENCY: _joined(lean, shift), NO_CONTEXT: shift}


def _of_either_kind(fit: Fit, lasting: Test) -> dict[str, Test | None]:
    """The chosen model's own test would reject twice as often as it should."""
    lean = skewness_test(fit.columns[0])
    return {NO_INEFFICIENCY: _joined(lean, lasting), NOTHING_LASTS: lasting}


def _joined(lean: Test, other: Test) -> Test:
    """Under noise alone the two are independent, so Fisher's rule joins them."""
    product = max(lean.p_value * other.p_value, 1e-300)
    return Test("Fisher", -2 * np.log(product), product * (1 - np.log(product)))


def _misfit(fit: Fit, terms: Terms) -> Misfit:
    if fit.rows.steady is not None:  # Only the units' means tell of the slopes.
        means = Units(fit.rows.steady).means(fit.rows.regression(terms).T).T
        return least_squares(means[0], means[1:])
    for known in filter(None, (fit, fit.translog)) if fit.search.is_plain else ():
        if (known.terms.is_curved == terms.is_curved).all():
            return Misfit(known.spread * known.columns[0], known.freedom)
    both = fit.rows.regression(terms)
    if len(context := fit.search.likelihood.context):
        both = np.vstack([both, context])
    both = _whitened(fit, both)
    return least_squares(both[0], both[1:], fit.rows.n_jobs)


def _whitened(fit: Fit, columns: Floats) -> Floats:
    """Without the likeness of a unit's rows."""
    likelihood = fit.search.likelihood
    if fit.likeness:
        return fit.likeness.without(columns)
    if likelihood.units is None or fit.best is None:
        return columns
    parameters = fit.best.state.parameters
    variance = parameters[RATIO] ** 2 * likelihood.law(parameters).moments().variance

    def of(part: Likelihood, rows: slice) -> Floats:
        paths = part.paths(parameters)
        own = np.vstack([columns[:, rows], paths])  # for the mean of inefficiency, as it decays
        amounts = part.by_unit(paths**2)
        shared = part.by_unit(own * paths) * (1 - (1 + variance * amounts) ** -0.5) / amounts
        return own - part.by_row(shared) * paths

    return likelihood.by_blocks(of, len(columns) + 1)
