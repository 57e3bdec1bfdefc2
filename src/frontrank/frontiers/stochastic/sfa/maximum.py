"""The search for the likelihood's highest maximum, which may lie at no noise or no inefficiency."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import SolverError
from frontrank.frontiers.stochastic.belief import ANGLES
from frontrank.frontiers.stochastic.rows import pilot_sample
from frontrank.frontiers.stochastic.sfa.likelihood import DECAY, RATIO, SHAPE, Likelihood
from frontrank.frontiers.stochastic.sfa.newton import Summit, climb
from frontrank.frontiers.stochastic.truncated import Truncated

CERTAIN = 1e-6  # the most that a further Newton step may promise at a maximum
SHAPES = {"half-normal": (1.0, 1.0), "exponential": (0.0, 0.0), "truncated-normal": (0.0, 100.0)}
# Past the first ratio, noise counts as absent; the others close in on that limit.
NOISELESS = (1e3, 1e4, 1e5, 1e6)
LARGEST_EFFECT, MOST_DECAY = 1e4, 20.0
# At either, context sets inefficiency all but exactly. Beyond them the likelihood has kinks.
LEAST_RATIO, LARGEST_SHAPE = 1e-6, 1e4
# With more rows, a sharp maximum has no rival.
MANY_ROWS = 1000
CLEAR_ERRORS = 3.0  # standard errors


@dataclass(frozen=True, eq=False)
class Search:
    """The response is the least-squares residual, with variance 1; the first regressor is 1."""

    likelihood: Likelihood
    inefficiency: str
    is_anchored: bool = False  # whether the mode of inefficiency is at most 0 in the mean context
    least_ratio: float = LEAST_RATIO

    @property
    def rows(self) -> int:
        return len(self.likelihood.times)

    @property
    def without_inefficiency(self) -> float:
        """The log-likelihood of least squares."""
        return -self.rows * (np.log(2 * np.pi) + 1) / 2

    @property
    def skewness(self) -> float:
        response = self.likelihood.columns[0]
        return float(response * response @ response / self.rows)

    @property
    def is_plain(self) -> bool:
        """Whether only the residuals' lean tells inefficiency from noise."""
        return self.likelihood.units is None and not len(self.likelihood.context)

    @property
    def leans_wrong(self) -> bool:
        return self.is_plain and self.skewness >= 0

    def bounds(self, ratio: float | None = None) -> tuple[Floats, Floats]:
        likelihood = self.likelihood
        upper = np.full(likelihood.sharpness + len(likelihood.columns), np.inf)
        longest = np.abs(likelihood.times).max()
        upper[DECAY] = MOST_DECAY / longest if longest else 0.0
        upper[likelihood.effects] = LARGEST_EFFECT
        lower = -upper
        lower[SHAPE], upper[SHAPE] = SHAPES[self.inefficiency]
        lower[RATIO], upper[RATIO] = (
            (self.least_ratio, NOISELESS[0]) if ratio is None else (ratio, ratio)
        )
        if len(likelihood.context) and upper[SHAPE] > lower[SHAPE]:
            upper[SHAPE] = 1.0 if self.is_anchored else LARGEST_SHAPE
        return lower, upper

    def start(self, ratio: float, shape: float = 1.0, decay: float = 0.0) -> Floats:
        """The parameters that keep the residuals' mean and variance."""
        start, first = np.zeros(len(self.bounds()[0])), self.likelihood.sharpness
        shape = float(np.clip(shape, *SHAPES[self.inefficiency]))
        law = Truncated(shape, 1 - shape).moments()
        start[[RATIO, DECAY, SHAPE]] = ratio, decay, shape
        start[first : first + 2] = np.sqrt(1 + ratio**2 * law.variance[0]), ratio * law.mean[0]
        return start

    def is_sharp(self, summit: Summit) -> bool:
        """Whether the split is known more finely than the steps over which we would average."""
        if not summit.is_free[RATIO] or not is_verified(summit):
            return False
        ratio, variance = summit.state.parameters[RATIO], covariance(summit)[RATIO, RATIO]
        slope = 0.6 / (1 + (0.6 * ratio) ** 2)
        # Near 0, context can give one outlier all inefficiency: a spike, whose width says nothing.
        is_clear_of_zero = variance < (ratio / CLEAR_ERRORS) ** 2
        return bool(is_clear_of_zero and 0 < variance * slope**2 < ANGLES[0] ** 2)

    def highest(self) -> Summit | None:
        """None where no inefficiency fits best."""
        summits = [climb(self.likelihood, self._first_start(), *self.bounds())]
        if self.rows <= MANY_ROWS or not self.is_sharp(summits[0]):
            summits += [climb(self.likelihood, each, *self.bounds()) for each in self._starts()]
        if self.likelihood.units is None and self.rows <= MANY_ROWS:
            summits += self._towards_no_noise(max(summits, key=lambda each: each.state.value))
        summits = [self._without_noise(each) if is_noiseless(each) else each for each in summits]
        # A climb that was cut short matters only if it got higher than every maximum.
        top = max((each.state.value for each in summits if is_verified(each)), default=-np.inf)
        summits = [each for each in summits if is_verified(each) or each.state.value > top + 1e-4]
        # Unless the residuals lean the wrong way, least squares is no maximum and sets no bar.
        bar = self.without_inefficiency + 1e-8
        if not self.leans_wrong:
            summits = [each for each in summits if each.state.value > bar] or summits
        best = max(summits, key=self.merit)
        if (self.merit(best) if self.leans_wrong else best.state.value) <= bar:
            return None
        if not is_verified(best):
            raise SolverError(
                "The likelihood has no maximum that could be verified. Use a simpler form or law "
                "of inefficiency, or fewer columns."
            )
        return best

    def merit(self, summit: Summit | None) -> float:
        """A law whose shape can move always gains by cutting off at the outermost units.

        That gain is about 1 for each unit that the frontier can touch, and is no sign of a table
        without noise. So such a fit must gain more.
        """
        if summit is None:
            return self.without_inefficiency
        is_rigid = self.is_plain and self.inefficiency != "truncated-normal"
        is_suspect = is_noiseless(summit) and not is_rigid
        return summit.state.value - len(self.likelihood.columns) * is_suspect

    def _first_start(self) -> Floats:
        """In a long table, the sharp maximum of a sample saves most of the steps."""
        start = self.start(self._ratio_by_skewness())
        if (is_kept := pilot_sample(self.rows, self.likelihood.units)) is None:
            return start
        pilot = climb(self.likelihood.among(is_kept), start, *self.bounds(), CERTAIN)
        found = pilot.state.parameters
        # An exponential law's rate may fall below 0 at a row that the sample lacks.
        is_inside = self.likelihood.allows(found)
        return found if is_inside and self.is_sharp(pilot) else start

    def _ratio_by_skewness(self) -> float:
        """The half-normal's method of moments, kept away from both ends."""
        share = np.clip((max(-self.skewness, 0.0) / 0.9953) ** (2 / 3), 0.2, 0.9)
        return float(np.sqrt(share / (1 - share)) / 0.6)

    def _starts(self) -> list[Floats]:
        low, high = SHAPES[self.inefficiency]
        shapes = [0.0, 1.0] if self.is_anchored else [0.0, 6.0, 40.0] if high > low else [low]
        longest = np.abs(self.likelihood.times).max()
        decays = [-1.5 / longest, 1.5 / longest] if longest else [0.0]
        return [self.start(*each) for each in product([0.5, 4.0], shapes, decays)]

    def _towards_no_noise(self, best: Summit) -> list[Summit]:
        """A valley often parts the maximum without noise from the others."""
        summit = climb(self.likelihood, self.start(10.0), *self.bounds(10.0), 1e-3)
        for ratio in (30.0, 150.0, NOISELESS[0]):
            if summit.state.value < best.state.value - 3 * len(self.likelihood.columns):
                return []
            summit = self._sharpened(summit, ratio, 1e-3)
        return [climb(self.likelihood, summit.state.parameters, *self.bounds())]

    def _without_noise(self, summit: Summit) -> Summit:
        for ratio in NOISELESS[1:]:
            summit = self._sharpened(summit, ratio, CERTAIN / 10)
        return summit

    def _sharpened(self, summit: Summit, ratio: float, tolerance: float) -> Summit:
        """With less noise, from a frontier that is as many of its deviations from the units."""
        start, first = summit.state.parameters.copy(), self.likelihood.sharpness
        factor = ratio / start[RATIO]
        start[first:] *= factor
        start[first + 1] += (factor - 1) * max(each.residuals.max() for each in summit.state.blocks)
        return climb(self.likelihood, start, *self.bounds(ratio), tolerance)


def is_noiseless(summit: Summit) -> bool:
    return bool(summit.state.parameters[RATIO] >= NOISELESS[0])


def is_verified(summit: Summit) -> bool:
    """Without noise, rounding blurs the slope by as much as the last ratio misses the limit."""
    return summit.promise <= CERTAIN * (100 if is_noiseless(summit) else 1)


def covariance(summit: Summit) -> Floats:
    """The inverse information, with zeros for the parameters at a bound."""
    free = np.ix_(summit.is_free, summit.is_free)
    scales = 1 / np.sqrt(np.abs(summit.information[free].diagonal()) + 1e-300)
    scales = scales * scales[:, None]
    inverse = np.zeros_like(summit.information)
    inverse[free] = np.linalg.pinv(summit.information[free] * scales, hermitian=True) * scales
    return inverse
