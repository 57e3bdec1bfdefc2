"""The few units whose output lies far above what the rest predict, as after a slip of the hand.

The frontier lies over every unit, so one of these would decide the whole path.
"""

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.data.dataset import Dataset
from frontrank.data.shapes import varies
from frontrank.frontiers.stochastic.averaged.scales import LogScale
from frontrank.frontiers.svf.log_table import UNITS_PER_AXIS, rising_slopes, trend

# A stray lies this far above the trend: as a factor, and in the distances that `trend` finds usual.
LEAST_FACTOR, LEAST_REACHES = 1.8, 1.25
# And by this factor above the other units, or it would only be the end of a long tail.
LEAST_GAP = 1.35
MOST_SHARE = 0.05
# Fewer would bear a trend in one input only, and seem far from it through the others.
LEAST_UNITS = 3 * UNITS_PER_AXIS


def is_stray(data: Dataset) -> Flags:
    """Only positive outputs are judged, and only by each other."""
    found = np.zeros(len(data), dtype=bool)
    rows = np.flatnonzero(data.outputs[:, 0] > 0)
    if len(rows) < LEAST_UNITS or not varies(data.inputs[rows]).any():
        return found
    most = max(2, int(MOST_SHARE * len(rows)))
    excess, reach = _above_trend(data.inputs[rows], data.outputs[rows, 0], most)
    highest = np.argsort(-excess)[: most + 1]
    is_far = excess[highest[:-1]] > max(np.log(LEAST_FACTOR), LEAST_REACHES * reach)
    is_apart = -np.diff(excess[highest]) > np.log(LEAST_GAP)
    count = np.flatnonzero(is_far & is_apart).max(initial=-1) + 1
    found[rows[highest[:count]]] = True
    # The rest cannot speak for a column that varies in the strays alone.
    return found & np.array_equal(varies(data.values[~found]), varies(data.values))


def _above_trend(inputs: Floats, output: Floats, n_largest: int) -> tuple[Floats, float]:
    """In logs: each unit's height over the trend, and how far from it the usual ones stay."""
    columns = inputs[:, varies(inputs)].T
    logs, heights = np.column_stack([LogScale.of(x).to_logs(x) for x in columns]), np.log(output)
    # A small table bears a trend in its strongest inputs only.
    strongest = np.argsort(-rising_slopes(logs, heights) * logs.std(axis=0))
    slopes, lowest, highest = trend(logs[:, strongest[: len(logs) // UNITS_PER_AXIS - 1]], heights)
    # Returns to scale are unknown beyond the others' sizes, so there a unit may grow in proportion.
    sizes = np.median(logs, axis=1)
    beyond = np.maximum(sizes - np.sort(sizes)[-1 - n_largest], 0.0)
    expected = (lowest + highest) / 2 + beyond * max(1 - slopes.sum(), 0.0)
    return heights - expected, float(highest[0] - lowest[0]) / 2
