"""Means and intervals of anything that follows from the averaged frontiers' coefficients."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.averaged.ensemble import LEAST_WEIGHT, Ensemble, fit_like
from frontrank.frontiers.stochastic.averaged.fit import Fit
from frontrank.frontiers.stochastic.even_steps import equally_likely
from frontrank.variables.consensus.misfit import Misfit
from frontrank.variables.consensus.weak import Weak

# No form is exactly right, so intervals heed rival forms as they would with this many units.
DOUBTING_UNITS = 40
# Priors learnt from the same data make the posterior too sure. Set by coverage in simulations.
WIDENING = 1.15
# The draws are dealt out to the fits in so many equal parts, which bounds the work.
SLOTS = 12
# The usual prior shrinks weak inputs toward 0, which orders them best but makes too sure of it.
# So this part of the draws comes from the best forms under a prior that hardly does.
WARY_PART, WARY_FORMS, WARY_POOLING = 0.3, 2, 0.6
# For each of those draws, elasticities and shares get so many more that allow for misfit: from the
# first number if the form is fixed, to the second if its shape is learnt.
MISFIT_PARTS = (1 / 3, 1.0)
INTERVAL, NORMAL_95TH_PERCENTILE = (0.05, 0.95), 1.645

# From a fit and rows of its coefficients to a row of values for each.
Measure = Callable[[Fit, Floats], Floats]


class Estimate(NamedTuple):
    value: Floats
    draws: Floats

    def centred(self) -> Floats:
        """Clipping at 0 lifts the draws, so they are moved back around the value."""
        return self.draws + self.value - self.draws.mean(axis=0)

    def interval(self) -> Floats:
        return np.quantile(self.centred(), INTERVAL, axis=0)


class Draws:
    """Coefficients from the posteriors of an ensemble, and of its `wary` refit.

    `changes` are rows of coefficients of its `misfit`. All other slopes take the factors of `weak`.
    """

    def __init__(
        self, ensemble: Ensemble, count: int, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        self.ensemble = ensemble
        (self.wary,) = fit_like(ensemble, [ensemble.best.sample], WARY_FORMS, WARY_POOLING, n_jobs)
        doubting = round(WARY_PART * count)
        self.parts = [*drawn(ensemble, count - doubting, rng), *drawn(self.wary, doubting, rng)]
        self.misfit = misfit = Misfit.of(ensemble)
        self.weak = Weak.of(misfit, averaged(ensemble, lambda fit, _: fit.importance()[None]))
        further = round(count * np.interp(misfit.flexibility, (0, 1), MISFIT_PARTS))
        errors = rng.standard_normal((further, len(misfit.mean)))
        self.changes = misfit.mean + _widening(ensemble) * errors @ root_of(misfit.covariance)

    def estimate(self, measure: Measure) -> Estimate:
        draws = np.vstack([measure(*part) for part in self.parts])
        return Estimate(averaged(self.ensemble, measure), draws)


def drawn(ensemble: Ensemble, count: int, rng: np.random.Generator) -> Iterator[tuple[Fit, Floats]]:
    """Fits, each with rows of coefficients from its posterior."""
    sample = ensemble.best.sample
    weights = ensemble.tempered(max(1, sample.unit_count / DOUBTING_UNITS))
    places = equally_likely(weights, SLOTS)
    widening = _widening(ensemble)
    for place, taken in enumerate(np.bincount(places[np.arange(count) % SLOTS])):
        if taken:
            fit = ensemble.fits[place]
            errors = rng.standard_normal((taken, len(fit.coefficients))) @ root_of(fit.covariance)
            yield fit, fit.coefficients + widening * errors


def _widening(ensemble: Ensemble) -> float:
    """Few units leave the errors' scale in doubt too, as in Student's law."""
    sample = ensemble.best.sample
    return WIDENING * (1 + 1.5 / max(sample.unit_count - sample.logs.shape[1] - 1, 2))


def averaged(ensemble: Ensemble, measure: Measure) -> Floats:
    kept = np.flatnonzero(ensemble.weights > LEAST_WEIGHT)
    values = [measure(fit, fit.coefficients[None])[0] for fit in (ensemble.fits[k] for k in kept)]
    return ensemble.weights[kept] @ values / ensemble.weights[kept].sum()


def root_of(covariance: Floats) -> Floats:
    """The symmetric root, which is unique, so that rounding error cannot turn the draws around."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
