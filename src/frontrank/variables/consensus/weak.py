"""Keep many idle inputs from adding up.

No slope is below 0, so each idle input gets a little, and twenty of them get much. Free in sign,
their errors cancel. So the weak inputs together keep only what their free slopes sum to.
"""

from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.variables.consensus.misfit import Misfit

# An input is weak if its free slope is under so many standard errors, and its share under this.
WEAK_ERRORS, WEAK_SHARE = 2.0, 0.1
# Fewer weak inputs than the first number gain nothing. They keep at least the part of the second.
MANY, SPARED = 5, 2


class Weak(NamedTuple):
    """`inputs` marks the weak ones if they are many, and `factors` correct the slopes of all."""

    inputs: Flags
    factors: Floats

    @classmethod
    def of(cls, misfit: Misfit, importance: Floats) -> Self:
        """`importance` is that under the averaged frontiers."""
        free, credit = misfit.importance(misfit.mean), misfit.ramps.credit
        covariance = credit.T @ misfit.covariance @ credit
        reach = WEAK_ERRORS * np.sqrt(covariance.diagonal())
        is_weak = (free < reach) & (importance < WEAK_SHARE * importance.sum())
        if is_weak.sum() < MANY:
            return cls(np.zeros_like(is_weak), np.ones(len(importance)))
        # To leave out only those that chance has lifted would make the sum too small.
        summed, least = is_weak & (free > -reach), SPARED / is_weak.sum()
        total, given = max(free[summed].sum(), 1e-12), max(importance[is_weak].sum(), 1e-12)
        total -= (1 - least) * (summed @ covariance @ summed) / total
        kept = np.clip(total / given, least, 1)
        # What the weak ones lose goes back to the inputs that they stood in for.
        shared = covariance @ is_weak
        regained = shared / (shared @ is_weak) * (kept - 1) * given / np.maximum(importance, 1e-12)
        return cls(is_weak, np.where(is_weak, kept, np.maximum(1 + regained, kept)))

    def shares(self, free: Floats) -> Floats:
        """From rows of importance that is free in sign. The weak count with their sum."""
        parts = np.maximum(free, 0)
        totals = parts @ ~self.inputs + np.maximum(free @ self.inputs, 0)
        return np.minimum(parts / np.maximum(totals, 1e-12)[:, None], 1)
