"""A world: a true frontier, and a law by which the units of a table fall short of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.data.dataset import Dataset
from frontrank.frontiers.surfaces.geometry import FARTHEST, NEAREST, crossings
from frontrank.units.inference.coordinates import Coordinates
from frontrank.units.inference.laws import Lasting, Law
from frontrank.units.inference.rescoring import Rescorer, owners_of


def residuals_along(
    speeds: Floats, surface: Floats, coordinates: Coordinates, values: Floats, cohorts: Ints
) -> tuple[Floats, Floats]:
    """How far the rows lie inside a surface on a path, less their cohort's mean; and those means.

    A row that cannot be placed counts as average.
    """
    rates = np.tile(coordinates.path(speeds), (len(values), 1))
    found = crossings(surface, coordinates.points(values), coordinates.split, rates, True)
    is_met = np.isfinite(found) & coordinates.is_placed(values)
    found = np.where(is_met, found, 0.0).clip(NEAREST, FARTHEST)
    means = np.bincount(cohorts, found) / np.bincount(cohorts, is_met).clip(1)
    return (found - means[cohorts]) * is_met, means


@dataclass(frozen=True, eq=False)
class World:
    """It keeps each unit of the table on its path, and draws anew how far along it the unit is."""

    points: Dataset
    coordinates: Coordinates
    surface: Floats
    speeds: Floats  # (variables,): the path
    residuals: Floats  # (points,): along the path to the surface, less `offset`
    offset: float  # their mean
    law: Law
    mean: float  # of inefficiency, along the path

    @cached_property
    def lasting(self) -> Lasting:
        return Lasting(owners_of(self.points), self.residuals)

    def drawn(self, replicates: int, rng: np.random.Generator) -> Floats:
        """Tables (replicates, points, variables)."""
        return self.tables(self.inefficiency(self.lasting.levels(replicates, rng)))

    def inefficiency(self, levels: Floats) -> Floats:
        return self.mean * self.law.quantile(levels)

    def tables(self, inefficiency: Floats) -> Floats:
        """(replicates, points, variables), from an `inefficiency` (replicates, points)."""
        gains = self.residuals + self.mean - inefficiency
        return self.coordinates.moved(self.points.values, self.speeds, gains)


def true_depths_in(
    worlds: Sequence[World], rescorer: Rescorer, data: Dataset, inside: float = 0.0
) -> Floats:
    """(worlds, units), or NaN: to the true frontiers, or so many mean inefficiencies `inside`.

    The worlds are those of one table, and the units may be any.
    """
    rays, coordinates = rescorer.rays(data), worlds[0].coordinates
    points, rates = coordinates.points(data.values), coordinates.rates(rays)
    shifts = np.array([(1 - inside) * world.mean - world.offset for world in worlds])
    paths = shifts[:, None] * coordinates.path(np.array([world.speeds for world in worlds]))
    return np.array(
        [
            crossings(world.surface, points - path, coordinates.split, rates, bool(rays.own_step))
            for world, path in zip(worlds, paths, strict=True)
        ]
    )


def truths(worlds: Sequence[World], rescorer: Rescorer, data: Dataset) -> tuple[Floats, Floats]:
    """(worlds, units): the true depths, and the depth that mean inefficiency amounts to."""
    true, typical = (true_depths_in(worlds, rescorer, data, inside) for inside in (0.0, 1.0))
    paces = worlds[0].coordinates.paces(rescorer.rays(data))
    plain = np.array([world.mean for world in worlds])[:, None] / paces
    return true, plain * np.nan_to_num((true - typical) / plain, nan=1.0).clip(0.2, 5.0)
