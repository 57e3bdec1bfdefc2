"""Turn scores into ranks in which only the data decides, never position or rounding error."""

import numpy as np
from numpy.typing import ArrayLike

from frontrank.core.arrays import Ints


def competition_ranks(*criteria: ArrayLike, tolerance: float = 1e-9) -> Ints:
    """Rank 1 for the largest value. Later criteria settle ties; what stays tied shares a rank.

    Values are tied if they differ by at most `tolerance`, relative to the larger of their own size
    and 1. So pass criteria that are free of units.
    """
    levels, *later = (_levels(criterion, tolerance) for criterion in criteria)
    for finer in later:
        levels = np.unique(levels * len(finer) + finer, return_inverse=True)[1]
    sizes = np.bincount(levels)
    return (np.cumsum(sizes) - sizes + 1)[levels]


def _levels(criterion: ArrayLike, tolerance: float) -> Ints:
    """Number the distinct values from the largest down."""
    values = np.asarray(criterion, dtype=float)
    order = np.argsort(-values)
    falling = values[order]
    tied = np.isclose(falling[:-1], falling[1:], rtol=tolerance, atol=tolerance, equal_nan=True)
    levels = np.zeros(len(values), dtype=np.int64)
    levels[order[1:]] = np.cumsum(~tied)
    return levels
