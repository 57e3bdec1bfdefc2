"""Keep a panel's passing swings from bending the frontier.

Cost does not fall in a mild winter, nor a farm shrink with a bad harvest. A fit that trusts such
swings finds that the drivers hardly matter, and credits steadier columns or lasting errors with the
differences in size. Slopes of their own for the swings leave the frontier to the differences
between units (Mundlak's device).
"""

import numpy as np
from scipy.special import fdtrc

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.averaged.projection import orthonormal, unexplained
from frontrank.frontiers.stochastic.averaged.sample import Units
from frontrank.frontiers.stochastic.regression import Test, least_squares

LEAST_SPARE_UNITS, LEAST_SPARE_ROWS = 2, 6
LEAST_DEVIATION = 1e-7


def swings(columns: Floats, shifts: Floats, units: Units) -> Floats:
    """The (rows, columns) less each unit's means, and less what the `shifts` explain of the rest:
    what all units do in a period is growth, and no swing."""
    both, count = np.hstack([columns, shifts]), columns.shape[1]
    both = _without_rounding(both - units.means(both)[units.codes])
    return _without_rounding(unexplained(both[:, :count].T, orthonormal(both[:, count:])).T)


def _without_rounding(columns: Floats) -> Floats:
    """That is all that is left of a column that never changes within a unit, or only with time."""
    return columns * (columns.std(axis=0) > 1e-9)


def same_slopes(columns: Floats, shifts: Floats, units: Units) -> Test | None:
    """Hausman's test that the first column follows the others' swings as it does their means.

    It is Chow's test between the two regressions, each scaled to errors of variance 1.
    """
    means = units.means(columns)
    parts = (means - means.mean(axis=0)).T, swings(columns, shifts, units).T
    across, within = fits = [least_squares(part[0], part[1:]) for part in parts]
    spare = across.freedom - 1, within.freedom - len(units) - shifts.shape[1]
    if spare[0] < LEAST_SPARE_UNITS or spare[1] < LEAST_SPARE_ROWS:
        return None
    squares = np.array([fit.residuals @ fit.residuals for fit in fits])
    deviations = np.maximum(np.sqrt(squares / spare), LEAST_DEVIATION)
    both = np.hstack([part / each for part, each in zip(parts, deviations, strict=True)])
    rest, freedom = least_squares(both[0], both[1:])
    if (added := freedom - across.freedom - within.freedom) < 1:
        return None
    statistic = max(float(rest @ rest - squares @ deviations**-2), 0.0) / added
    return Test("Hausman", statistic, float(fdtrc(added, spare[0], statistic)))
