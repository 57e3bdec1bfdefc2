"""Tell inefficiency from noise by the moments of residuals, above 0 for units that do well."""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.belief import given_residuals
from frontrank.frontiers.stochastic.truncated import Truncated

STANDARD = {"half-normal": Truncated(1.0, 0.0), "exponential": Truncated(0.0, 1.0)}
LEAST_NOISE = 1e-6  # of the residuals' standard deviation


class Split(NamedTuple):
    """The law of inefficiency, its scale, and the standard deviation of noise."""

    law: str
    scale: float
    noise: float

    @property
    def mean(self) -> float:
        """How far the frontier lies beyond the middle."""
        return self.scale * float(STANDARD[self.law].moments().mean[0])

    @property
    def share(self) -> float:
        """Of inefficiency, in the variance."""
        variance = self.scale**2 * float(STANDARD[self.law].moments().variance[0])
        return variance / (variance + self.noise**2)

    @property
    def prior(self) -> Truncated:
        precision, rate = STANDARD[self.law]
        return Truncated(precision / self.scale**2, rate / self.scale)

    def given(self, residuals: Floats) -> Truncated:
        """Each unit's law of u."""
        return given_residuals(self.prior, residuals - self.mean, self.noise**2)


def by_moments(residuals: Floats, law: str) -> Split:
    """From the second and third moments. The scale is 0 if the residuals lean the wrong way."""
    centred, standard = residuals - residuals.mean(), STANDARD[law].moments()
    variance = float(centred @ centred) / len(centred)
    scale = float(np.cbrt(max(-np.mean(centred**3), 0.0) / standard.third[0]))
    noise = max(variance - scale**2 * standard.variance[0], LEAST_NOISE**2 * variance) ** 0.5
    return Split(law, scale, float(noise))
