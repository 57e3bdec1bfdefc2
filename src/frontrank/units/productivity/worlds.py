"""Panels as they could have been, in a world whose true frontiers are known.

A world of one period lends its shape and its law to all. Each period keeps its own height and its
own amount of inefficiency, and a unit's inefficiency lasts from one to the next as in the data.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from frontrank.core.arrays import Floats, Ints
from frontrank.data.dataset import Dataset
from frontrank.units.inference.calibration import GROWTH, plausible_worlds, use_inputs
from frontrank.units.inference.rescoring import Rescorer
from frontrank.units.inference.world import World, residuals_along, true_depths_in
from frontrank.units.model import Model
from frontrank.units.productivity.links import Links

SIZES = 15
POOLING = 10  # links: what the whole panel counts beside one period's own
SLIGHT = 0.1  # of the panel's mean depth: keeps a period with none inside from having no law


class PanelWorld:
    """`amounts` (periods,) is each period's mean inefficiency, over that of the `world`."""

    def __init__(self, world: World, data: Dataset, links: Links, amounts: Floats) -> None:
        self.world, self.data, self.links, self.means = world, data, links, world.mean * amounts
        self.residuals, self.offsets = residuals_along(
            world.speeds, world.surface, world.coordinates, data.values, links.time
        )
        self.persistence = self._persistence()

    def gains(self, replicates: int, rng: np.random.Generator) -> Floats:
        """(replicates, rows): the log of each made-up row's productivity over the real one's."""
        links, scores = self.links, rng.standard_normal((replicates, len(self.data)))
        for time in range(1, len(links.periods)):
            own = np.flatnonzero(links.time[links.later] == time)
            kept, later = self.persistence[own], links.later[own]
            scores[:, later] *= np.sqrt(1 - kept**2)
            scores[:, later] += kept * scores[:, links.earlier[own]]
        return self.residuals + self.means[links.time] * (1 - self.world.law.quantile(ndtr(scores)))

    def tables(self, gains: Floats) -> Floats:
        """(replicates, rows, variables)"""
        return self.world.coordinates.moved(self.data.values, self.world.speeds, gains)

    def true_depths(self, rescorer: Rescorer, known: Ints, scored: Floats) -> Floats:
        """Of `scored` (…, variables), to the highest frontier of the `known` rows' periods."""
        times = np.unique(self.links.time[known])
        top = times[(self.means - self.offsets)[times].argmax()]
        world = replace(self.world, mean=self.means[top], offset=self.offsets[top])
        units = rescorer.points.with_values(scored.reshape(-1, scored.shape[-1]))
        return true_depths_in([world], rescorer, units).reshape(scored.shape[:-1])

    def cone_depths(self, rescorer: Rescorer, known: Ints, rows: Ints) -> Floats:
        """Of real `rows` under constant returns: the deepest at any size that the panel holds."""
        data = self.data
        held = data.values[:, data.is_output == (rescorer.measure.orientation == "input")]
        sizes = held @ (1 / held.mean(axis=0).clip(1e-300))
        least, most = np.quantile(sizes[sizes > 0], [0.01, 0.99])
        tried = np.geomspace(least, most, SIZES)
        factors = tried[:, None] / np.where(sizes > 0, sizes, 1.0)[rows]
        return np.fmax.reduce(
            self.true_depths(rescorer, known, factors[..., None] * data.values[rows])
        )

    def _persistence(self) -> Floats:
        """For each link, the correlation at which inefficiency moves as the residuals do."""
        links, law = self.links, self.world.law.quantile(np.linspace(0.0005, 0.9995, 1000))
        shares = self.residuals / self.means[links.time]
        moves = (shares[links.later] - shares[links.earlier]) ** 2 / links.steps
        time = links.time[links.later]
        pooled = (np.bincount(time, moves)[time] + POOLING * moves.mean()) / (
            np.bincount(time)[time] + POOLING
        )
        return (1 - pooled / (2 * law.var())).clip(0.0, 1.0) ** links.steps


def panel_worlds(
    data: Dataset, links: Links, model: Model, rng: np.random.Generator, n_jobs: int | None
) -> list[PanelWorld]:
    """Of rows in their canonical order. The largest period nearest the middle is fitted."""
    periods = [np.flatnonzero(links.time == each) for each in range(len(links.periods))]
    depths = np.empty(len(periods))
    for time, rows in enumerate(periods):
        points = data.amounts(rows)
        depths[time] = np.nan_to_num(Rescorer(model, points).observed(points), posinf=0.0).mean()
    times = np.arange(len(periods))
    chosen = np.lexsort([np.abs(times - times.mean()), -np.bincount(links.time)])[0]
    points = data.amounts(periods[chosen])
    worlds = plausible_worlds(Rescorer(model, points.take(use_inputs(points))), rng, n_jobs)
    depths += SLIGHT * depths.mean() + 1e-12
    amounts = (depths / depths[chosen]) ** (1 / GROWTH)
    return [PanelWorld(world, data, links, amounts) for world in worlds]
