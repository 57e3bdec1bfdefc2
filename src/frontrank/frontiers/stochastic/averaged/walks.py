"""Where forms are measured: at the units, and on walks from one unit's inputs to another's."""

from collections.abc import Callable

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.core.caching import cached_property
from frontrank.frontiers.stochastic.averaged.scales import mean_gap

MOST_WALKS, MOST_TYPICAL_ROWS = 768, 400
GOLDEN_RATIO = (1 + 5**0.5) / 2
# Slopes are taken over so many mean gaps either way, which spreads a step over its neighbours.
SLOPE_REACH = 0.1


class Walks:
    """`logs` is (rows, inputs). `gaps` has the length of each walk in each input, and `points` one
    place on its way. The walks are a lattice that covers the pairs of rows evenly."""

    def __init__(self, logs: Floats) -> None:
        self.logs, self.mean_gaps = logs, mean_gap(logs)
        self._rising = np.sort(logs, axis=0)
        if len(logs) * (len(logs) - 1) <= 2 * MOST_WALKS:
            first, second = (np.resize(each, MOST_WALKS) for each in np.triu_indices(len(logs), 1))
        else:
            steps = np.arange(MOST_WALKS) + 0.5
            first, second = (
                len(logs) * np.array([steps / MOST_WALKS, steps * GOLDEN_RATIO % 1])
            ).astype(int)
        strides = logs[second] - logs[first]
        self.points = logs[first] + np.arange(MOST_WALKS)[:, None] * 2**0.5 % 1 * strides
        # A column that is nearly constant may be equal within every pair.
        gaps = np.abs(strides) + 1e-12 * self.mean_gaps
        self.gaps = gaps * self.mean_gaps / gaps.mean(axis=0)

    def knots(self, pieces: int) -> Floats:
        """Values, of shape (pieces + 1, inputs), that cut each input into equally many rows."""
        return self._rising[
            np.rint(np.arange(pieces + 1) * (len(self.logs) - 1) / pieces).astype(int)
        ]

    @cached_property
    def typical(self) -> Floats:
        """The rows, or an even choice of them."""
        step = -(-len(self.logs) // MOST_TYPICAL_ROWS)
        return self.logs[step // 2 :: step]

    def mean_slopes(self, function: Callable[[Floats], Floats], uses: Flags) -> Floats:
        """Of each column of `function(logs)` in each input that it `uses`, at the typical rows."""
        slopes, reach = np.zeros(uses.shape), SLOPE_REACH * self.mean_gaps
        # Inputs that share no column with another can all move at once.
        is_shared = uses[uses.sum(axis=1) > 1].any(axis=0)
        for moving in [~is_shared, *np.eye(len(reach), dtype=bool)[is_shared]]:
            up, down = (
                np.clip(self.typical + way * moving * reach, *self.knots(1)) for way in (1, -1)
            )
            rises = (function(up) - function(down)).sum(axis=0)
            slopes[:, moving] = uses[:, moving] * rises[:, None] / (up - down).sum(axis=0)[moving]
        return slopes
