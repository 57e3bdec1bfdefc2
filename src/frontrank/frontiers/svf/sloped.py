"""An SVF on logarithms, whose steps slope as the table does.

A flat step measures every unit in a cell against the best of them, however much larger that one
is. Here each unit first slides along the table's trend to its cell's corner, the published model is
fitted to those corners, and the frontier slides back.
"""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.splits import Split
from frontrank.frontiers.svf.frontier import SupportVectorFrontier, fit_svf
from frontrank.frontiers.svf.grid import ROUNDING
from frontrank.frontiers.svf.held_out import Fold
from frontrank.frontiers.svf.log_table import LogTable, trend
from frontrank.frontiers.svf.model import TUNING_BUDGET, merge_within
from frontrank.frontiers.svf.options import Grid
from frontrank.frontiers.svf.tuning import first_best

STEPS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
MARGINS = (0.0, 0.02, 0.1)
# As multiples of a grid's `penalty_unit`.
PENALTIES = (1.0, 10.0, 30.0, 100.0, 1000.0)
# Squared errors would favour the lowest frontier, since most units lie well under any.
QUANTILE = 0.9


@dataclass(frozen=True, eq=False)
class SlopedGrid:
    """A grid of d steps over the unit cube, and the trend within its cells.

    It goes on under the cube, for the share `below` of d steps. That makes it cheaper for the
    frontier to rise along one axis alone, as a sum of logarithms does.
    """

    d: int
    slopes: Floats  # (axes,)
    below: float = 0.5

    @property
    def knots_below(self) -> int:
        return int(self.below * self.d)

    @property
    def span(self) -> Floats:
        return np.outer([0.0, 1.0], np.ones(len(self.slopes)))

    def rise(self, points: Floats) -> Floats:
        """The trend's rise from each point's corner to the point."""
        return (points - np.floor((points + ROUNDING) * self.d) / self.d) @ self.slopes

    def at_corners(self, points: Floats, heights: Floats) -> tuple[Floats, float]:
        """The heights at the corners, over the lowest of them, and that lowest."""
        slid = heights - self.rise(points)
        return slid - slid.min(), float(slid.min())

    def penalty_unit(self, spread: float, n_units: int) -> float:
        """The C at which the penalties weigh about as much as the weights."""
        return (spread or 1.0) / n_units / (self.d + self.knots_below) ** len(self.slopes)

    def fit(
        self, points: Floats, heights: Floats, C: float, epsilon: float, solver: str = "native"
    ) -> "SlopedFrontier":
        slid, base = self.at_corners(points, heights)
        corners = fit_svf(
            points,
            slid[:, None],
            C,
            epsilon,
            self.d,
            span=self.span,
            below=self.below,
            solver=solver,
        )
        return SlopedFrontier(self, corners, base, C, epsilon)


@dataclass(frozen=True, eq=False)
class SlopedFrontier:
    grid: SlopedGrid
    corners: SupportVectorFrontier
    base: float
    C: float
    epsilon: float

    def heights(self, points: Floats) -> Floats:
        return self.base + self.corners.predict(points)[:, 0] + self.grid.rise(points)


def tune_sloped(
    table: LogTable, splits: list[Split], given: Grid, n_jobs: int | None
) -> SlopedFrontier:
    """The setting that best predicts a high quantile of the held-out units, fitted to all units."""
    points, (slopes, lowest, _) = table.points, trend(table.points, table.heights)
    heights = np.maximum(table.heights, lowest)
    if given.d is None:
        grids = [
            *takewhile(lambda each: _fits(each, points), (SlopedGrid(d, slopes) for d in STEPS))
        ]
    else:
        grids = [SlopedGrid(int(d), slopes) for d in np.unique(given.d)]
    grids = grids or [SlopedGrid(1, slopes)]
    margins = np.unique(MARGINS if given.epsilon is None else given.epsilon).astype(float)

    def penalties(grid: SlopedGrid) -> Floats:
        if given.C is None:
            return np.array(PENALTIES) * grid.penalty_unit(heights.std(), len(heights))
        return np.unique(given.C).astype(float)

    def loss(grid: SlopedGrid) -> Floats:
        slid, total = grid.at_corners(points, heights)[0], np.zeros(1)
        for train, test in splits:
            fold = Fold.of(points[train], slid[train, None], points[test], grid.span)
            over = fold.predictions([grid.d], penalties(grid), margins, below=grid.below)[0, 0]
            over -= slid[test]
            total = total + np.maximum((1 - QUANTILE) * over, -QUANTILE * over).sum(axis=2)
        return total / len(points)

    if given.d is not None:
        finest, fold = grids[-1], Fold.of(points, heights[:, None], points[:1], grids[-1].span)
        n_settings = len(splits) * len(penalties(finest)) * len(margins)
        fold.announce_wait(finest.d, n_settings, finest.below)
    best, C, epsilon = first_best(np.array(run_tasks(loss, grids, n_jobs, "Tuning SVF")), 1.0)
    setting = float(penalties(grids[best])[C]), float(margins[epsilon])
    return grids[best].fit(points, heights, *setting)


def _fits(grid: SlopedGrid, points: Floats) -> bool:
    return merge_within(TUNING_BUDGET, points, grid.span, grid.d, grid.below) is not None
