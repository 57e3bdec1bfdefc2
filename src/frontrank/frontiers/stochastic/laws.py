"""Laws of inefficiency, and the compiled steps that fit one to the gaps.

gap + shift = u − noise + the frontier's error. On its own scale, u has a density in proportion to
u^(shape − 1) · exp(−u^power), but for a share of *laggards* whose u is normal. The other two are
normal too. Together they are the *blur*.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammainccinv

from frontrank.core.arrays import Floats
from frontrank.core.kernels import kernel

ROOT_TWO_PI = math.sqrt(2 * math.pi)
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(16)
REACH = 4.5  # standard deviations of the blur, within which u is sought
OUTLIER_SHARE, OUTLIER_WIDTH = 0.003, 5.0  # the width is in standard deviations of the gaps
MOST_STEPS, LONGEST_STEP, LEAST_GAIN = 20, 0.4, 0.01


class Law(NamedTuple):
    shape: int
    power: int
    mean: float
    deviation: float
    log_height: float
    end: float
    laggards: float
    lag: float
    lag_variance: float

    @classmethod
    def of(cls, shape: int, power: int, laggards: float = 0.0, lag: float = 1.0) -> "Law":
        """The laggards' u has the mean `lag`, and a quarter of that for a standard deviation."""
        total, first, second = (math.gamma((shape + order) / power) for order in range(3))
        end = float(gammainccinv(shape / power, 1e-6)) ** (1 / power)
        height, lag_variance = (1 - laggards) / total, (lag / 4) ** 2
        mean = height * first + laggards * lag
        deviation = math.sqrt(height * second + laggards * (lag**2 + lag_variance) - mean**2)
        log_height = math.log(power * height)
        return cls(shape, power, mean, deviation, log_height, end, laggards, lag, lag_variance)


LAWS = {
    "exponential": Law.of(1, 1),
    "half-normal": Law.of(1, 2),
    "humped": Law.of(2, 1),
    "bell": Law.of(2, 2),
    "flat": Law.of(1, 10),
    "flat, with a tail": Law.of(1, 10, 0.08, 1.15),
    "two camps, fewer behind": Law.of(1, 2, 0.3, 3.0),
    "two camps, more behind": Law.of(1, 2, 0.55, 3.0),
}


@kernel
def _given_gap(law: Law, gap: float, blur: float) -> tuple[float, float, float]:
    """The gap's density, and the mean and mean square of gap − u, by Gauss-Legendre quadrature."""
    nearest = min(max(gap, 0.0), law.end)
    outside = (gap - nearest) ** 2
    reach = math.sqrt(REACH**2 * blur + outside)
    low, high = max(gap - reach, 0.0), min(gap + reach, law.end)
    total = first = second = 0.0
    for node in range(len(NODES)):
        u = low + (high - low) * (NODES[node] + 1) / 2
        rest = gap - u
        weight = NODE_WEIGHTS[node] * u ** (law.shape - 1)
        weight *= math.exp((outside - rest * rest) / (2 * blur) - u**law.power)
        total, first, second = total + weight, first + weight * rest, second + weight * rest * rest
    height = math.exp(law.log_height - outside / (2 * blur)) / (ROOT_TWO_PI * math.sqrt(blur))
    density, first, second = height * total * (high - low) / 2, first / total, second / total
    if not law.laggards:
        return density, first, second
    variance, beyond = blur + law.lag_variance, gap - law.lag
    lagging = law.laggards * math.exp(-0.5 * beyond**2 / variance) / math.sqrt(variance)
    density += lagging / ROOT_TWO_PI
    chance, rest = lagging / ROOT_TWO_PI / (density + 1e-300), beyond * blur / variance
    square = rest * rest + blur * law.lag_variance / variance
    return density, first + chance * (rest - first), second + chance * (square - second)


@kernel
def _as_outlier(gap: float) -> float:
    density = math.exp(-0.5 * (gap / OUTLIER_WIDTH) ** 2) / (OUTLIER_WIDTH * ROOT_TWO_PI)
    return OUTLIER_SHARE * density + 1e-300


@kernel
def fit_law(law: Law, angle: float, gaps: Floats, doubts: Floats) -> tuple[float, ...]:
    """By Laplace's approximation: the log evidence, the shift, the scale and the shift's variance.

    `gaps` is (rows,), with mean 0 and variance 1, and `doubts` has the variances of the frontier's
    errors. Noise has sin²(`angle`) of the variance that those leave.
    """
    noise = (law.deviation * math.tan(angle)) ** 2
    scale = math.sqrt(max(1 - doubts.mean(), 0.3)) * math.cos(angle) / law.deviation
    shift = law.mean * scale
    best = evidence = -np.inf
    shift_step = scale_step = shift_variance = 0.0
    for _ in range(MOST_STEPS):
        new_shift, new_scale = shift + shift_step, scale * math.exp(scale_step)
        # Slopes and information in the shift, counted in scales, and in the log of the scale.
        likelihood = by_shift = by_scale = across = 0.0
        of_shift, of_scale = 1e-9, 1.0
        for row in range(len(gaps)):
            gap, doubt = (gaps[row] + new_shift) / new_scale, doubts[row] / new_scale**2
            blur = noise + doubt
            density, rest, square = _given_gap(law, gap, blur)
            usual = density * (1 - OUTLIER_SHARE) / new_scale
            either = usual + _as_outlier(gaps[row])
            trust = usual / either
            slope = -trust * rest / blur
            stretch = -slope * gap - trust * (1 + (square / blur - 1) * doubt / blur)
            curvature = trust * max(1 - (square - rest * rest) / blur, 0.0) / blur
            likelihood += math.log(either)
            by_shift, by_scale = by_shift + slope, by_scale + stretch
            # Squared slopes miss a sharp edge that no row is at, and curvatures a straight tail.
            of_shift += (slope * slope + curvature) / 2
            across += (slope * stretch - curvature * gap) / 2
            of_scale += (stretch * stretch + curvature * gap * gap + trust) / 2
        if not likelihood > best:
            shift_step, scale_step = shift_step / 3, scale_step / 3
            continue
        determinant = of_shift * of_scale - across * across
        best, shift, scale = likelihood, new_shift, new_scale
        evidence = likelihood - math.log(determinant / scale**2) / 2
        shift_variance = of_scale / determinant * scale**2
        shift_step = (of_scale * by_shift - across * by_scale) / determinant
        scale_step = (of_shift * by_scale - across * by_shift) / determinant
        if shift_step * by_shift + scale_step * by_scale < LEAST_GAIN:
            break
        shortening = max(1.0, abs(scale_step) / LONGEST_STEP)
        shift_step, scale_step = shift_step * scale / shortening, scale_step / shortening
    return evidence, shift, scale, shift_variance


@kernel
def given_gaps(
    law: Law, angle: float, shift: float, scale: float, gaps: Floats, doubts: Floats, found: Floats
) -> float:
    """Their log-likelihood. `found` is (3, rows), and gets the mean and variance of u, and the
    chance of an outlier."""
    noise, likelihood = (law.deviation * math.tan(angle)) ** 2, 0.0
    for row in range(len(gaps)):
        gap, blur = (gaps[row] + shift) / scale, noise + doubts[row] / scale**2
        density, rest, square = _given_gap(law, gap, blur)
        rare = _as_outlier(gaps[row])
        either = rare + density * (1 - OUTLIER_SHARE) / scale
        chance = rare / either
        # Of an outlier's further gap, any part is as likely to be inefficiency as any other.
        behind = max(rest, 0.0)
        variance = max(square - rest * rest, 0.0) + chance * (1 / 3 - chance / 4) * behind**2
        found[0, row] = (gap - rest + chance * behind / 2) * scale
        found[1, row], found[2, row] = variance * scale**2, chance
        likelihood += math.log(either)
    return likelihood
