"""Choose a few that stand for many, without drawing lots."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.stochastic.averaged.walks import GOLDEN_RATIO


def equally_likely(weights: Floats, count: int) -> Ints:
    """So many places among the weights, at even steps of their sum."""
    return np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) / count * weights.sum())


def lattice(count: int) -> Ints:
    """An order that pairs two independent lists of equally likely accounts."""
    return np.argsort(np.arange(count) * GOLDEN_RATIO % 1)


def evenly(values: Floats, most: int) -> Ints:
    """At most so many rows, at even steps of rank: they keep the shape better than a lot would."""
    count = min(most, len(values))
    ranks = (np.arange(count) + 0.5) * len(values) / count
    return np.argsort(values, kind="stable")[ranks.astype(int)]
