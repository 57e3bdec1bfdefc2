"""Work on a part of a long table's rows."""

import numpy as np

from frontrank.core.arrays import Floats, Ints


def evenly(values: Floats, most: int) -> Ints:
    """At most so many rows, at even steps of rank: they keep the shape better than a lot would."""
    count = min(most, len(values))
    ranks = (np.arange(count) + 0.5) * len(values) / count
    return np.argsort(values, kind="stable")[ranks.astype(int)]
