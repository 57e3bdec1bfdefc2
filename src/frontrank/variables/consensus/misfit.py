"""What all the forms may miss: changes to the best frontier that the table does not rule out.

The posteriors hold every slope at 0 or above, which lifts idle inputs and flat stretches, and they
take a learnt curve as known. So a line and some pieces are added for each input, free in sign.
Their posterior is normal, one Newton step from the fit.
"""

from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.averaged.ensemble import Ensemble, descending
from frontrank.frontiers.stochastic.averaged.fit import Fit
from frontrank.frontiers.stochastic.averaged.forms import Ces, Ramps
from frontrank.frontiers.stochastic.averaged.recipes import MOST_BENT_INPUTS, SOME_NOISE

PIECES = 8
# A long table gets fewer pieces, so that they have at most so many entries in all.
MOST_CELLS = 5_000_000
# Further inputs are mostly idle, and make no one of them likelier to be small.
MOST_EQUALS = 6


class Misfit(NamedTuple):
    """The posterior of the coefficients of `ramps` that are added to a `fit`.

    `flexibility` is the weight of the forms whose shape is learnt, and so in doubt.
    """

    fit: Fit
    ramps: Ramps
    mean: Floats
    covariance: Floats
    flexibility: float

    @classmethod
    def of(cls, ensemble: Ensemble) -> Self:
        # Without noise, a few units on the frontier would carry the whole step.
        fit = max(
            (each for each in ensemble.fits if each.candidate is ensemble.best.candidate),
            key=lambda each: (each.law.noise_ratio >= SOME_NOISE.noise_ratio, each.score()),
        )
        sample, bent = fit.sample, descending(fit.importance())[:MOST_BENT_INPUTS]
        pieces = int(np.clip(MOST_CELLS // (len(sample) * len(bent)), 1, PIECES))
        ramps = Ramps(ensemble.walks, bent, pieces)
        design = ramps.designer(sample.logs, sample.shifts)(ramps.start)
        own = slice(1, len(ramps.start))
        prior, flexibility = np.eye(design.shape[1]), _flexibility(ensemble)
        prior[own, own] = _prior(ramps, fit.importance(), flexibility)

        rows, *lasting = (
            part.T * gaps.curvature @ part
            for part, gaps in zip(fit.by_level(design), fit.gaps, strict=True)
        )
        plain = np.linalg.solve(np.eye(len(prior)) + prior @ (rows + sum(lasting)), prior)
        mean = plain @ (fit.by_row(lambda gaps: gaps.slope) @ design)
        covariance = plain + (fit.repetition - 1) * plain @ rows @ plain
        return cls(fit, ramps, mean[own], covariance[own, own], flexibility)

    def importance(self, changes: Floats) -> Floats:
        """For each row of the ramps' coefficients. Like `elasticities`, it may be below 0."""
        return self.fit.importance() + changes @ self.ramps.credit

    def elasticities(self, changes: Floats) -> Floats:
        fitted = self.fit.coefficients[None, : self.fit.terms]
        # Every ramp rises, so none of its own slopes is cut off.
        slopes = self.ramps.elasticities(np.eye(len(self.ramps.start))[1:])
        return self.fit.candidate.form.elasticities(fitted) + changes @ slopes


def _flexibility(ensemble: Ensemble) -> float:
    is_learnt = [
        fit.candidate.name != "Cobb-Douglas" and not isinstance(fit.candidate.form, Ces)
        for fit in ensemble.fits
    ]
    return float(ensemble.weights @ is_learnt)


def _prior(ramps: Ramps, importance: Floats, flexibility: float) -> Floats:
    """An input's line may be off by an equal share of the importance, and all lines together by as
    much again, since idle inputs all err upward. With a learnt shape, each of an input's pieces may
    be off by as much as it rises on average."""
    owned, rise = ramps.credit, (ramps.high - ramps.low) * ramps.spread
    lines = owned * rise[:, None] / ramps.walks.mean_gaps / min(len(importance), MOST_EQUALS)
    pieces = flexibility * owned @ (importance / owned.sum(axis=0))
    together = lines.sum(axis=1)
    return lines @ lines.T + np.outer(together, together) + np.diag(pieces**2)
