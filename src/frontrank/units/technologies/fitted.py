"""Support Vector Frontiers as a reference set: `svf` is FDH on its points, and `csvf` is DEA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.core.parallel import stages
from frontrank.data.dataset import Dataset
from frontrank.frontiers.hulls.program import Hull, radial_rays, usage
from frontrank.frontiers.splits import folds
from frontrank.frontiers.svf.log_table import LogTable
from frontrank.frontiers.svf.options import Grid, Values
from frontrank.frontiers.svf.sloped import SlopedFrontier, tune_sloped
from frontrank.units.addition import Addition
from frontrank.units.technologies.hulls import Dea, Fdh
from frontrank.units.technologies.technology import Frontier, Reaches, Span, Technology, gathered

CITATION = (
    "Valero-Carreras, Aparicio and Guerrero (2021). Support vector frontiers: a new "
    "approach for estimating production functions through support vector machines. Omega "
    "104, 102490."
)
FOLDS = 5
MOST_VARIABLES = 40  # the cells of even the coarsest grid must be counted exactly
# In logarithms: the SVF solver's rounding error stays well below this.
SAME_HEIGHT = 1e-7
HALVINGS = 12
# The share of the plain hull's estimated bias that the frontier may make up.
MOST_LIFT = 0.6


@dataclass(frozen=True, eq=False)
class FittedFrontier(Frontier):
    settings: dict[str, Any]

    def lowered(self) -> Frontier:
        """By the margin ε, which is in logs."""
        outputs = self.points.outputs * np.exp(-self.settings["epsilon"])
        return Frontier(self.technology, replace(self.points, outputs=outputs))


@dataclass(frozen=True)
class _Fitted(Technology):
    C: Values = None
    epsilon: Values = None
    d: Values = None

    is_fitted = True

    def span(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> Frontier:
        """Each unit gives two points of the fitted frontier: with more output, and less input."""
        # Folds are dealt in turn by output, so neither chance nor the rows' order moves a score.
        ordered = reference.take(reference.canonical_rows())
        is_idle = ordered.outputs.max(axis=1) == 0
        data = ordered.take(~is_idle)
        _require_size(data)
        table = LogTable.of(data.inputs, data.outputs)
        splits = folds(np.arange(len(data)), min(FOLDS, len(data)))
        given = Grid(C=self.C, epsilon=self.epsilon, d=self.d)
        fitted = tune_sloped(table, splits, given, n_jobs)
        more = fitted.heights(table.points) - table.heights
        more[more < SAME_HEIGHT] = 0.0
        less = _input_savings(fitted, table) * (more > 0)
        moved = []
        with stages("Fitting the frontier", data.cell_count) as reach:
            for side, moves, start in [("output", more, 0), ("input", less, 45)]:
                plain = _distances(self, data, data, side, n_jobs)
                reach(start + 20)
                moved.append(
                    _moved(data, side, _restrained(self, data, side, plain, moves, n_jobs))
                )
                reach(start + 45)
        rows = np.r_[np.tile(np.flatnonzero(~is_idle), 2), np.flatnonzero(is_idle)]
        parts = *moved, ordered.take(is_idle)
        points = replace(
            ordered.take(rows),
            inputs=np.vstack([each.inputs for each in parts]),
            outputs=np.vstack([each.outputs for each in parts]),
        )
        settings = {"C": fitted.C, "epsilon": fitted.epsilon, "d": fitted.grid.d}
        return FittedFrontier(self, points, settings)

    def addition(self, spans: Sequence[Span], reaches: Reaches, n_jobs: int | None) -> Addition:
        frontiers = [cast(FittedFrontier, span.frontier) for span in spans]
        flags = [
            reaches(span.data, each.lowered(), n_jobs)
            for each, span in zip(frontiers, spans, strict=True)
        ]
        within, settings = gathered(spans, flags), frontiers[-1].settings
        C, epsilon, d = settings.values()
        finding = (
            f"The {'latest ' * (len(spans) > 1)}frontier is fitted to logarithms, with "
            f"C = {C:.3g}, ε = {epsilon:g} and d = {d}. On or beyond the frontier lowered by ε, "
            f"and so ε-efficient: {within.sum():,} of {len(within):,}."
        )
        return Addition({"epsilon_efficient": within}, [finding], settings=settings)

    def unscalable(self, data: Dataset) -> tuple[str, str]:
        if cells := data.describe_cells(data.outputs < 0, data.output_names):
            return cells, phrase("{model=}, whose frontier rises from zero", model=self.name)
        return super().unscalable(data)

    def citations(self) -> list[str]:
        return [*super().citations(), CITATION]


@dataclass(frozen=True)
class Svf(_Fitted, Fdh):
    name = "svf"


class Csvf(_Fitted, Dea):
    name = "csvf"


def _require_size(data: Dataset) -> None:
    if len(data) < 2 or len(data.variable_names) > MOST_VARIABLES:
        raise DataError(
            f"SVF scores need at least 2 units with some output, and at most "
            f"{MOST_VARIABLES} inputs and outputs, not {len(data):,} and "
            f"{len(data.variable_names)}. " + phrase("Use {model='dea'} or {model='fdh'}.")
        )


def _input_savings(fitted: SlopedFrontier, table: LogTable) -> Floats:
    """The log of a factor by which each unit's inputs can shrink before it leaves the frontier.

    No input shrinks past the least that any unit uses of it, where the fit would be a guess.
    """
    inputs = table.inputs
    least = np.where(inputs > 0, inputs, np.inf).min(axis=0)
    room = np.where(inputs > 0, inputs / least, np.inf).min(axis=1)
    inside = np.zeros(len(inputs))
    outside = np.where(np.isfinite(room) & (inputs >= 0).all(axis=1), np.log(room), 0.0)
    for _ in range(HALVINGS):
        middle = (inside + outside) / 2
        points = table.with_inputs(inputs * np.exp(-middle)[:, None])
        is_inside = fitted.heights(points) >= table.heights
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    return inside


def _restrained(
    technology: Technology,
    data: Dataset,
    side: str,
    plain: Floats,
    moves: Floats,
    n_jobs: int | None,
) -> Floats:
    """Shorten the units' `moves` (in logs) if their hull is further out than the truth can be.

    `plain` has their distances to their own hull. If a share p of them lie on it, about as many
    more lie within its bias of it. That bias shrinks as units are added, long after the grid has
    stopped growing finer.
    """
    share = np.mean(plain < SAME_HEIGHT)
    if share >= 0.5:
        return moves
    most = MOST_LIFT * np.quantile(plain, 2 * share) * (1 - share / 2)
    lift = _distances(technology, data, _moved(data, side, moves), side, n_jobs) - plain
    lift = np.where(lift > SAME_HEIGHT, lift, 0.0)
    return moves if lift.mean() <= most else plain + lift * most / lift.mean()


def _distances(
    technology: Technology, data: Dataset, points: Dataset, side: str, n_jobs: int | None
) -> Floats:
    """In logs, from each unit to the hull of `points`; 0 where there is no such distance."""
    rays = radial_rays(data.inputs, data.outputs, side)
    hull = Hull(usage(points.inputs, points.outputs))
    scores = technology.follow(rays, hull, None, False, n_jobs).scores(rays)
    return np.abs(np.log(np.where(np.isfinite(scores) & (scores > 0), scores, 1.0)))


def _moved(data: Dataset, side: str, moves: Floats) -> Dataset:
    factors = np.exp(moves)[:, None]
    if side == "output":
        return replace(data, outputs=data.outputs * factors)
    return replace(data, inputs=data.inputs / factors)
