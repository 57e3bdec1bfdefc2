"""What a unit's rows have in common, where the model takes each row on its own."""

from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.frontiers.stochastic.regression import least_squares


class Likeness(NamedTuple):
    owners: Ints  # (rows,): each row's unit, from 0
    shares: Floats  # (units,): the part of its total that is taken from each of its rows
    n_jobs: int | None

    @classmethod
    def of(cls, columns: Floats, owners: Ints, n_jobs: int | None) -> Self:
        """By Swamy and Arora's two regressions of the first of the (columns, rows) on the rest."""
        sizes = np.bincount(owners)
        means = np.array([np.bincount(owners, each) for each in columns]) / sizes
        deviations = cls(owners, 1 / sizes, n_jobs).without(columns)
        across, within = (least_squares(each[0], each[1:], n_jobs) for each in (means, deviations))
        of_means = float(across.residuals @ across.residuals) / max(across.freedom, 1)
        passing = float(within.residuals @ within.residuals) / max(within.freedom - len(sizes), 1)
        lasting_over_passing = max(of_means / max(passing, 1e-12) - float(np.mean(1 / sizes)), 0.0)
        return cls(owners, (1 - (1 + lasting_over_passing * sizes) ** -0.5) / sizes, n_jobs)

    def without(self, columns: Floats) -> Floats:
        """The (columns, rows), changed so that a regression's errors are independent."""
        found = np.empty_like(columns)

        def fill(place: int) -> None:
            shared = np.bincount(self.owners, columns[place]) * self.shares
            np.subtract(columns[place], shared.take(self.owners), out=found[place])

        run_tasks(fill, range(len(columns)), jobs_for(len(self.owners), self.n_jobs))
        return found
