"""Intervals for ranks, from what is believed of each unit's inefficiency. Rank 1 has the least."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.stochastic.belief import Belief
from frontrank.frontiers.stochastic.rows import by_blocks

DRAWS = 1000
# Among more units, the others' chance ups and downs cancel, and a rank follows from the unit's own.
MOST_DRAWN_UNITS = 400
POOL = 20_000


def ranks_from_draws(draws: Floats, confidence: float) -> Ints:
    """(2, units): the best and the worst rank, from (draws, units) without ties."""
    ranks = np.empty(draws.shape, np.int32)
    np.put_along_axis(ranks, draws.argsort(axis=1), np.arange(1, draws.shape[1] + 1), axis=1)
    tail = int(len(draws) * (1 - confidence) / 2)
    return np.sort(np.ascontiguousarray(ranks.T))[:, [tail, -1 - tail]].T.astype(np.int64)


def ranks_from_belief(
    belief: Belief, confidence: float, rng: np.random.Generator, n_jobs: int | None = 1
) -> Ints:
    """(2, units). Draws are dealt by value, so neither the rows' order nor twins matter."""
    units = belief.rates.shape[1]
    if units <= MOST_DRAWN_UNITS:
        keys = belief.weights @ belief.rates
        order = np.argsort(keys)
        ranks = ranks_from_draws(belief.take(order).draws(DRAWS, rng), confidence)
        return ranks[:, np.searchsorted(keys[order], keys)]
    # The split moves all units together, so one part will do: the median, by its weight.
    part = [np.searchsorted(belief.weights.cumsum(), 0.5)]
    one = Belief(np.ones(1), belief.precisions[part], belief.rates[part])
    one = one.take(order := np.argsort(one.rates[0]))
    pool = np.sort(one.draws(-(-POOL // units), rng), axis=None)
    tails = (1 + confidence) / 2, (1 - confidence) / 2

    def places(block: slice) -> Ints:  # In that order, the searches stay in the cache.
        return np.searchsorted(pool, [*map(one.take(block).exceeded_with, tails)])

    below = np.empty((2, units))
    below[:, order] = by_blocks(places, below.shape, n_jobs) * (units / len(pool))
    return np.array([np.floor(below[0]), np.ceil(below[1]) + 1]).clip(1, units).astype(np.int64)
