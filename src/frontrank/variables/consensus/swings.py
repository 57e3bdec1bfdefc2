"""Whether the ranking sets a panel's swings aside.

Swings that do tell are the best evidence of what matters, and these frontiers bend. So it takes
stronger grounds than SFA's test that all slopes are the same: a frontier that is clearly flatter.
"""

from dataclasses import replace

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.data.shapes import standardised
from frontrank.frontiers.stochastic.averaged.distance import Distance
from frontrank.frontiers.stochastic.averaged.projection import orthonormal, unexplained
from frontrank.frontiers.stochastic.averaged.sample import Sample
from frontrank.frontiers.stochastic.swings import swings

# The slope within units must fall short of that across them by so many standard errors, and by at
# least this part.
EVIDENCE, SHORTFALL = 3.0, 0.15
LEAST_SPARE_UNITS = 5


def without_swings(distance: Distance) -> Distance:
    """Swings get slopes of their own, which leaves the frontier to the differences between units
    (Mundlak's device)."""
    sample = distance.sample
    shifts = np.hstack([sample.shifts, _swings(sample)[:, 1:]])
    return replace(distance, sample=replace(sample, shifts=shifts))


def swings_mislead(distance: Distance) -> bool:
    """Hausman's test of whether units' swings follow the frontier that fits across them."""
    sample = distance.sample
    if (units := sample.units) is None:
        return False
    steady = units.means(np.delete(sample.shifts, distance.blocks["time"], axis=1))
    controls = orthonormal(np.column_stack([np.ones(len(units)), steady]))
    if (spare := len(units) - controls.shape[1] - sample.logs.shape[1]) < LEAST_SPARE_UNITS:
        return False
    across, within = unexplained(units.means(_columns(sample)).T, controls).T, _swings(sample)
    solver = np.linalg.pinv(across[:, 1:], 1e-6)
    slopes = solver @ across[:, 0]
    expected = within[:, 1:] @ slopes
    if (size := expected @ expected) < 1e-12:
        return False
    rest = within[:, 0] - within[:, 1:] @ np.linalg.lstsq(within[:, 1:], within[:, 0])[0]
    pulls = np.r_[
        units.sums(expected * rest),
        expected @ within[:, 1:] @ solver * (across[:, 0] - across[:, 1:] @ slopes),
    ]
    error = np.linalg.norm(pulls) / size * np.sqrt(len(units) / spare)
    return bool(1 - expected @ within[:, 0] / size > max(EVIDENCE * error, SHORTFALL))


def _columns(sample: Sample) -> Floats:
    """(rows, 1 + drivers), the target first."""
    return np.column_stack([sample.target, standardised(sample.logs)[0]])


def _swings(sample: Sample) -> Floats:
    assert sample.units
    return swings(_columns(sample), sample.shifts, sample.units)
