"""Intervals for inefficiency that allow for the error in a fit to a panel or with context.

The usual ones (Horrace and Schmidt 1996) take the estimates for the truth, and so have no width at
no noise or no inefficiency. We refit at each split between the two, weigh the fits by Laplace's
approximation, and count the frontier's own error at each unit as further noise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.belief import RATIOS, Belief, given_residuals
from frontrank.frontiers.stochastic.even_steps import equally_likely
from frontrank.frontiers.stochastic.sfa.likelihood import (
    DECAY,
    RATIO,
    SHAPE,
    Curvature,
    Likelihood,
    State,
)
from frontrank.frontiers.stochastic.sfa.maximum import Search, covariance
from frontrank.frontiers.stochastic.sfa.newton import Summit, climb
from frontrank.frontiers.stochastic.truncated import Truncated

EFFECT_SPREAD = 3.0  # beforehand, of the rate of inefficiency's law, for a deviation of context
NEGLIGIBLE = 1e-3  # of the heaviest fit's weight
MOST_LEVERAGE = 0.98
# The best of n units lies about this much over n inside the frontier, which curvature misses.
NEAREST = 2.0


class Candidate(NamedTuple):
    log_weight: float
    parameters: Floats
    covariance: Floats


@dataclass(frozen=True, eq=False)
class _Posterior:
    """Flat in the coefficients and the log of the noise; wary of extreme shapes and effects."""

    likelihood: Likelihood

    def at(self, parameters: Floats) -> State | None:
        if (state := self.likelihood.at(parameters)) is None:
            return None
        effects = parameters[self.likelihood.effects] / EFFECT_SPREAD
        penalty = len(self.likelihood.columns) * np.log(parameters[self.likelihood.sharpness])
        penalty += np.log1p(parameters[SHAPE]) + effects @ effects / 2
        return state._replace(value=state.value - penalty)

    def curvature(self, state: State) -> Curvature:
        gradient, information = self.likelihood.curvature(state)
        first, effects = self.likelihood.sharpness, self.likelihood.effects
        bends = np.zeros(len(gradient))
        for place, weight, shift in ((first, len(self.likelihood.columns), 0), (SHAPE, 1, 1)):
            gradient[place] -= weight / (state.parameters[place] + shift)
            bends[place] = -weight / (state.parameters[place] + shift) ** 2
        gradient[effects] -= state.parameters[effects] / EFFECT_SPREAD**2
        bends[effects] = 1 / EFFECT_SPREAD**2
        return Curvature(gradient, information + np.diag(bends))


def candidates(search: Search, best: Summit | None) -> list[Candidate]:
    """The fits that the data cannot rule out."""
    if best is not None and search.is_sharp(best):
        return [Candidate(0.0, best.state.parameters, covariance(best))]
    posterior, first = _Posterior(search.likelihood), search.likelihood.sharpness
    found: list[Candidate] = []
    ratio = 0.0 if best is None else best.state.parameters[RATIO]
    for place, each in enumerate(RATIOS):
        start = search.start(each)
        if found:
            start += found[-1].parameters - search.start(RATIOS[place - 1])
            start[SHAPE] = found[-1].parameters[SHAPE]
        summit = climb(posterior, start, *search.bounds(each), tolerance=1e-3)
        volume = np.linalg.slogdet(summit.information[first:, first:]).logabsdet / 2
        found.append(
            Candidate(summit.state.value - volume, summit.state.parameters, covariance(summit))
        )
        heaviest = max(fit.log_weight for fit in found)
        if each > ratio and found[-1].log_weight < heaviest + np.log(NEGLIGIBLE):
            break
    return found


def median_ratio(search: Search, best: Summit) -> float:
    fits = candidates(search, best)
    weights = softmax([fit.log_weight for fit in fits])
    return fits[equally_likely(weights, 1)[0]].parameters[RATIO]


def belief(
    likelihood: Likelihood, fitted: Likelihood, fits: list[Candidate], spread: float
) -> Belief:
    """In each row's u, be they the `fitted` rows or others. `spread` is the response's unit."""
    is_fitted, units = likelihood is fitted, len(fitted.by_unit(fitted.times))
    weights = softmax([fit.log_weight for fit in fits])
    kept = np.flatnonzero(weights > NEGLIGIBLE * weights.max())
    laws = likelihood.by_blocks(
        lambda part, _: [
            each for place in kept for each in _law(part, fits[place], spread, is_fitted, units)
        ],
        2 * len(kept),
    )
    return Belief(weights[kept] / weights[kept].sum(), laws[::2], laws[1::2])


def _law(
    likelihood: Likelihood, fit: Candidate, spread: float, is_fitted: bool, units: int
) -> Truncated:
    """A unit's rows count as one observation of noise / ratio − w. The fit had so many `units`."""
    parameters, first = fit.parameters, likelihood.sharpness
    law, ratio, sharpness = likelihood.law(parameters), parameters[RATIO], parameters[first]
    paths = likelihood.paths(parameters)
    amounts = likelihood.by_unit(paths * paths)
    columns = likelihood.by_unit(likelihood.columns * paths) / (ratio * amounts)
    seen, noise = parameters[first:] @ columns, 1 / (ratio**2 * amounts)

    # The frontier's coefficients are the slopes over the sharpness.
    change = np.column_stack([-parameters[first + 1 :] / sharpness, np.eye(len(columns) - 1)])
    unsure = change @ fit.covariance[first:, first:] @ change.T
    error = np.abs((unsure @ columns[1:] * columns[1:]).sum(axis=0))
    if is_fitted:  # take back the unit's own pull on the frontier
        after = given_residuals(law, seen, noise).moments()
        error /= 1 - (error * (1 - after.variance / noise) / noise).clip(0, MOST_LEVERAGE)
        seen = seen + error * (seen + after.mean) / noise
    error += (NEAREST / units) ** 2
    precision, rate = map(likelihood.by_row, given_residuals(law, seen, noise + error))

    # An unsure decay stretches a w that is known to lie above 0.
    drift = np.minimum(rate, 0.0) * likelihood.times
    stretch = 1 + drift * drift * abs(fit.covariance[DECAY, DECAY]) / precision
    scales = spread * ratio / sharpness * paths
    return Truncated(precision / (stretch * scales**2), rate / (stretch * scales))
