"""What a measure offers, and what all measures share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.data.dataset import Dataset
from frontrank.frontiers.hulls.program import Hull
from frontrank.frontiers.hulls.projection import ON_FRONTIER, Projection
from frontrank.solvers.simplex.pivoting import INFEASIBLE
from frontrank.units.addition import Addition
from frontrank.units.technologies.technology import Frontier, Technology


class Details(NamedTuple):
    """One row a unit, with NaN for one without a score. Variables go by `variable_names`."""

    peers: Ints  # (units, places): rows of the frontier's points, where the weight is above 0
    weights: Floats  # (units, places)
    targets: Floats  # (units, variables)
    slacks: Floats  # (units, variables)
    multipliers: Floats | None  # (units, variables + 1), the intercept last
    abated: Floats | None = None  # (units, places): the part of each weight that makes nothing


class Distances(NamedTuple):
    scores: Floats
    outcomes: Ints  # the solver's status for each unit
    details: Details | None
    parts: Mapping[str, Floats] = {}  # further columns, such as those that a score splits into


class Wording(NamedTuple):
    name: str
    axis: str  # what a score means, under a chart
    infeasible: str  # why a unit is; {others} stands for the units that it is compared with
    undefined: str = "nothing can change"


@dataclass(frozen=True, eq=False)
class Yardstick:
    """What some measures take from the columns as a whole. Each has the shape (variables,)."""

    usage: Floats  # (units, variables)

    @cached_property
    def mean_sizes(self) -> Floats:
        return np.abs(self.usage).mean(axis=0)

    @cached_property
    def best(self) -> Floats:
        return self.usage.min(axis=0)

    @cached_property
    def ranges(self) -> Floats:
        return np.ptp(self.usage, axis=0)

    @cached_property
    def least_sizes(self) -> Floats:
        """Other than zero; 1 for a column of zeros."""
        least = np.abs(self.usage).min(axis=0, where=self.usage != 0, initial=np.inf)
        return np.where(least < np.inf, least, 1.0)


@dataclass(frozen=True)
class Measure(ABC):
    """Its fields are the options that its line in `MEASURES` names.

    Scores against different frontiers can be compared only if they share a `yardstick`. Without
    one, each frontier's own points serve.
    """

    orientation: str = "input"
    yardstick: Yardstick | None = field(default=None, compare=False, kw_only=True)

    frontier_score: ClassVar[float] = 1.0
    is_ratio: ClassVar[bool] = True  # so that two scores are compared by division
    asks_goals: ClassVar[bool] = False  # and not only rays, which every technology follows
    takes_prices: ClassVar[bool] = False

    @abstractmethod
    def distances(
        self,
        data: Dataset,
        frontier: Frontier,
        left_out: Ints | None,
        details: bool,
        n_jobs: int | None,
    ) -> Distances:
        """`left_out` has, for each row of `data`, the frontier's point that it may not use."""

    @abstractmethod
    def check(self, data: Dataset) -> None:
        """Refuse units, scored or of the reference, on which this measure has no meaning."""

    def check_scored(self, data: Dataset, technology: Technology) -> None:  # noqa: B027
        """Refuse what concerns only the scored units, or the technology."""

    @property
    def falls_inside(self) -> bool:
        """Whether a unit inside the frontier scores less than one on it."""
        return self.frontier_score == 1 and self.orientation != "output"

    def shortfall(self, scores: Floats) -> Floats:
        """Positive inside the frontier, zero on it and negative beyond."""
        return self.frontier_score - scores if self.falls_inside else scores - self.frontier_score

    def gap(self, own: Floats, common: Floats) -> Floats:
        """How far a group's frontier lags: a ratio of at most 1, or a difference of at least 0."""
        own, common = (np.where(np.isfinite(each), each, np.nan) for each in (own, common))
        is_same = np.isclose(own, common, rtol=ON_FRONTIER, atol=0)
        if not self.is_ratio:
            return np.where(is_same, 0.0, self.shortfall(common) - self.shortfall(own))
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.where(is_same, 1.0, common / own if self.falls_inside else own / common)
        return np.where(np.isfinite(ratios), ratios, np.nan)

    def reaches(self, data: Dataset, frontier: Frontier, n_jobs: int | None) -> Flags:
        """Which rows lie on or beyond the frontier."""
        found = self.distances(data, frontier, None, False, n_jobs)
        return (found.outcomes == INFEASIBLE) | (self.shortfall(found.scores) <= 0)

    @abstractmethod
    def wording(self, data: Dataset) -> Wording: ...

    @abstractmethod
    def gain(self, score: float, data: Dataset) -> str:
        """Completes 'A unit with this score could …'."""

    def addition(self, data: Dataset, found: Distances) -> Addition:
        """What else there is to say of these scores."""
        return Addition()

    def settings(self) -> dict[str, Any]:
        return {}

    def citations(self, data: Dataset) -> list[str]:
        return []

    def _yardstick(self, reference: Dataset) -> Yardstick:
        return self.yardstick or Yardstick(reference.usage)


def refuse_negatives(cells: str, reason: str) -> None:
    if cells:
        raise DataError(
            phrase(
                "There are negative values in {cells}, and they have no meaning under {reason}. "
                "Use {model='dea'}, {orientation='directional'} and {rts='vrs'}, which serve "
                "negative data.",
                cells=cells,
                reason=reason,
            )
        )


def negative_cells(data: Dataset, columns: Flags) -> str:
    return data.describe_cells((data.values < 0) & columns, data.variable_names)


def require_free(moving: Flags, orientation: str) -> None:
    if moving.any():
        return
    if orientation not in ("input", "output"):
        raise DataError("Every column is fixed, so there is nothing to change. Free one.")
    raise DataError(
        phrase(
            "Every {side} is fixed, so {orientation=} has nothing to change. "
            "Free one, or choose the other orientation.",
            side=orientation,
            orientation=orientation,
        )
    )


def mixtures(hull: Hull, found: Projection) -> Floats:
    """What each unit's peers use up together, after any trade-offs."""
    mixed = np.zeros_like(found.slacks)
    for peers, weights in zip(found.peers.T, found.weights.T, strict=True):
        mixed += weights[:, None] * hull.points.take(peers, axis=0)
    if hull.extras is not None and found.extras is not None:
        mixed += found.extras @ hull.extras
    return mixed


def details_of(data: Dataset, hull: Hull, found: Projection, reached: Floats) -> Details:
    """`reached` is what each unit uses up before its slacks are taken off."""
    # What a unit cannot change is no slack of its own.
    slacks = found.slacks * ~data.is_fixed
    # Subtracting a large slack would lose the digits of a small target.
    targets = np.where(np.abs(slacks) > 0, mixtures(hull, found), reached - slacks)
    return Details(found.peers, found.weights, targets * data.signs, slacks, found.prices)
