"""Laws of inefficiency, each with a mean of 1, and how a unit's inefficiency lasts over time."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from frontrank.core.arrays import Floats, Ints
from frontrank.core.caching import cached_property

NODES = 4096
LIKE_NOISE = 1.3  # a mean square under which a law is nearly a bell
MOST_PERSISTENCE = 0.999


class Law:
    """From a density that need not be scaled, which ends at `end`. `chance` is its prior weight."""

    def __init__(self, chance: float, density: Callable[[Floats], Floats], end: float) -> None:
        self.chance = chance
        # The nodes crowd near the frontier, where a large table's errors are settled.
        edges = end * np.linspace(0, 1, NODES + 1) ** 2
        middles = (edges[1:] + edges[:-1]) / 2
        masses = density(middles) * np.diff(edges)
        masses /= masses.sum()
        edges /= masses @ middles
        self.is_like_noise = masses @ middles**2 < LIKE_NOISE * (masses @ middles) ** 2
        self._end, self._levels = edges[-1], np.append(0.0, masses.cumsum())
        self._densities = np.append(masses / np.diff(edges), 0.0)
        self._quantiles = np.interp(np.arange(NODES + 1) / (NODES + 1), self._levels, edges)

    def quantile(self, levels: Floats) -> Floats:
        return _between(self._quantiles, NODES * levels)

    def level(self, amounts: Floats) -> Floats:
        return _between(self._levels, self._places(amounts))

    def density(self, amounts: Floats) -> Floats:
        return self._densities[self._places(amounts).astype(np.int64)]

    def _places(self, amounts: Floats) -> Floats:
        """Among the nodes, for amounts that are not negative. NaN is past the end."""
        return NODES * np.sqrt(np.fmin(amounts / self._end, 1.0))


def _between(table: Floats, places: Floats) -> Floats:
    below = np.minimum(places.astype(np.int64), len(table) - 2)
    lower = table[below]
    return lower + (places - below) * (table[below + 1] - lower)


LAWS = {
    "crowded at the frontier": Law(0.08, lambda u: u**-0.25 * np.exp(-u), 12),
    "exponential": Law(0.25, lambda u: np.exp(-u), 12),
    "half-normal": Law(0.3, lambda u: np.exp(-(u**2)), 3.5),
    "nearly uniform": Law(0.1, lambda u: np.exp(-(u**5)), 1.7),
    "gamma": Law(0.12, lambda u: u * np.exp(-u), 14),
    "Rayleigh": Law(0.1, lambda u: u * np.exp(-(u**2)), 3.7),
    "bell-shaped": Law(0.05, lambda u: u**2.5 * np.exp(-(u**2)), 4),
}


class Lasting:
    """Ties the rows of each unit together: a share of their normal scores is the unit's own.

    `owners` numbers the rows' units from 0, and the share is that among the ranks of `residuals`.
    """

    def __init__(self, owners: Ints, residuals: Floats) -> None:
        self.owners, self._residuals = owners, residuals

    @cached_property
    def persistence(self) -> float:
        counts = np.bincount(self.owners)
        if counts.max() == 1:
            return 0.0
        scores = ndtri(pd.Series(self._residuals).rank().to_numpy() / (len(self.owners) + 1))
        within = scores - (np.bincount(self.owners, scores) / counts)[self.owners]
        passing = within @ within / (len(scores) - len(counts)) / (scores.var(ddof=1) or 1.0)
        return float(np.clip(1 - passing, 0.0, MOST_PERSISTENCE))

    def levels(self, replicates: int, rng: np.random.Generator) -> Floats:
        """(replicates, rows), each uniform on (0, 1)."""
        if not self.persistence:
            return rng.random((replicates, len(self.owners)))
        lasting = rng.standard_normal((replicates, self.owners.max() + 1))[:, self.owners]
        passing = rng.standard_normal(lasting.shape)
        return ndtr(self.persistence**0.5 * lasting + (1 - self.persistence) ** 0.5 * passing)
