"""The law on u ≥ 0 whose density is proportional to exp(−precision·u²/2 − rate·u).

It is half-normal at rate 0, exponential at precision 0, and otherwise a truncated normal. Given a
residual with normal noise, inefficiency of any such law has another such law.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from frontrank.core.arrays import Floats
from frontrank.core.kernels import kernel

# With the normal's centre so many standard deviations below 0, the closed forms lose their digits.
FAR_TAIL, FRACTION_DEPTH = 10.0, 20
LEAST_MEAN = 1e-9


class Moments(NamedTuple):
    mode: Floats
    log_width: Floats  # the log of the density's integral over its height at the mode
    mean: Floats
    variance: Floats
    third: Floats  # central
    variance_of_square: Floats  # of (u − mean)²


class Truncated(NamedTuple):
    """Two arrays that broadcast, with at least one axis between them."""

    precision: Any
    rate: Any

    @classmethod
    def matching(cls, mean: Floats, variance: Floats) -> "Truncated":
        """The law with this mean and, unless that exceeds an exponential law's, this variance."""
        mean = np.maximum(mean, LEAST_MEAN)
        ratio = mean / np.maximum(np.sqrt(variance), LEAST_MEAN)
        cuts = np.linspace(FAR_TAIL, -FAR_TAIL, 801)
        standard = Truncated(1.0, cuts).moments()
        ratios = standard.mean / np.sqrt(standard.variance)
        # Far above 0 the law is normal, and the cut is minus the ratio.
        further = np.maximum(ratio - ratios[-1], 0.0)
        root = (np.interp(ratio, ratios, standard.mean) + further) / mean
        return cls(root**2, (np.interp(ratio, ratios, cuts) - further) * root)

    def exponent(self, u: Floats) -> Floats:
        return -(0.5 * self.precision * u + self.rate) * u

    def moments(self) -> Moments:
        laws = np.empty((2, *np.broadcast(*self, [0]).shape))
        laws[0], laws[1] = self
        found = np.empty((len(Moments._fields), *laws.shape[1:]))
        _fill_moments(laws.reshape(2, -1), found.reshape(len(found), -1))
        return Moments(*found)

    def expected_efficiency(self) -> Floats:
        """E[exp(−u)], as Battese and Coelli (1988) predict it."""
        tilted = Truncated(self.precision, self.rate + 1.0)
        own, other = self.moments(), tilted.moments()
        # The exponents can be huge and nearly equal, so their difference is formed directly.
        slope = 0.5 * self.precision * (own.mode + other.mode) + self.rate
        rise = (own.mode - other.mode) * slope - other.mode
        return np.exp(rise + other.log_width - own.log_width)

    def exceeded_with(self, chance: Any) -> Floats:
        """The value that u exceeds with this chance. The precision must be above 0."""
        root = np.sqrt(self.precision)
        cut = self.rate / root
        return np.maximum(-(ndtri_exp(np.log(chance) + log_ndtr(-cut)) + cut) / root, 0.0)

    def tail(self, u: Floats) -> tuple[Floats, Floats]:
        """The chance of more than u, and the density there. The precision must be above 0."""
        root = np.sqrt(self.precision)
        cut = self.rate / root
        place, log_kept = cut + root * u, log_ndtr(-cut)
        density = root / np.sqrt(2 * np.pi) * np.exp(-0.5 * place**2 - log_kept)
        return np.exp(log_ndtr(-place) - log_kept), density


@kernel
def _fill_moments(laws: Floats, found: Floats) -> None:
    """`laws` has the precisions and the rates, and `found` gets the fields of `Moments`."""
    for place in range(laws.shape[1]):
        precision, rate = laws[0, place], laws[1, place]
        is_far = rate >= FAR_TAIL * math.sqrt(precision)
        own = _continued_fraction(precision, rate) if is_far else _closed_form(precision, rate)
        for field in range(len(own)):
            found[field, place] = own[field]


@kernel
def _closed_form(precision: float, rate: float) -> tuple[float, ...]:
    """By the cumulants of a standard normal above `cut`."""
    spread = 1 / math.sqrt(precision)
    cut = rate * spread
    kept = math.sqrt(math.pi / 2) * math.erfc(cut * math.sqrt(0.5))
    hazard = math.exp(-0.5 * cut * cut) / kept
    mean = hazard - cut
    variance = 1 - hazard * mean
    third = hazard * (mean * mean - variance)
    fourth = 2 * hazard * mean * variance - (mean + hazard) * third
    square = spread * spread
    return (
        -cut * spread if cut < 0 else 0.0,
        math.log(kept * spread if cut < 0 else spread / hazard),
        mean * spread,
        variance * square,
        third * square * spread,
        (fourth + 2 * variance * variance) * square * square,
    )


@kernel
def _continued_fraction(precision: float, rate: float) -> tuple[float, ...]:
    """The ratio of the kth raw moment to the one before is k / (rate + precision · the next)."""
    mean = second = third = fourth = 0.0
    for order in range(FRACTION_DEPTH if precision else 4, 0, -1):
        mean, second, third, fourth = order / (rate + precision * mean), mean, second, third
    second *= mean
    third *= second
    fourth *= third
    square = mean * mean
    variance = second - square
    return (
        0.0,
        -math.log(rate + precision * mean),
        mean,
        variance,
        third - mean * (3 * second - 2 * square),
        fourth - 4 * mean * third + square * (6 * second - 3 * square) - variance * variance,
    )
