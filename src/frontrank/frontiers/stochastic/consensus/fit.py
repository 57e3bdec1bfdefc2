"""From the averaged frontiers to what is believed of each row's inefficiency."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.parallel import run_steps
from frontrank.data.shapes import standardised
from frontrank.frontiers.stochastic.averaged.distance import Distance
from frontrank.frontiers.stochastic.averaged.ensemble import LEAST_WEIGHT, Ensemble, fit_ensemble
from frontrank.frontiers.stochastic.averaged.fit import Fit as FormFit
from frontrank.frontiers.stochastic.belief import Belief, chance_that_all_lasts
from frontrank.frontiers.stochastic.consensus.splits import MOST_WEIGHED_ROWS, Splits, split
from frontrank.frontiers.stochastic.consensus.wrinkles import with_wrinkles, wrinkles
from frontrank.frontiers.stochastic.even_steps import lattice
from frontrank.frontiers.stochastic.swings import same_slopes

ACCOUNTS, ACCOUNTS_OF_MANY_ROWS = 48, 12
ALL_PASSES = 0.8  # the most that is believed beforehand that no inefficiency lasts
# Swings help to place the frontier if Hausman's test has a p-value above this.
NO_HINT = 0.1


@dataclass(frozen=True, eq=False)
class Fit:
    """`levels` has the rows' own errors and, in a panel, the lasting ones, at each row.

    They are in logs of the bounded amounts, and their accounts add up in order.
    """

    distance: Distance
    ensemble: Ensemble
    swings: Floats
    levels: list[Splits]
    n_jobs: int | None

    @classmethod
    def of(
        cls, distance: Distance, rng: np.random.Generator, units_recur: bool, n_jobs: int | None
    ) -> Self:
        sample, swings = distance.sample, _swings(distance)
        if _swings_tell(distance):
            swings = swings[:, :0]
        shifted = replace(sample, shifts=np.hstack([sample.shifts, swings]))
        steps = [
            lambda: fit_ensemble(shifted, rng, n_jobs),
            lambda: wrinkles(shifted, distance.mix, units_recur),
        ]
        ensemble, terms = run_steps(steps, len(sample), n_jobs)
        if terms is not None:
            ensemble = with_wrinkles(ensemble, terms)
        count = ACCOUNTS if len(sample) <= MOST_WEIGHED_ROWS else ACCOUNTS_OF_MANY_ROWS
        rows = _Gaps.of(ensemble, 0, swings, distance.spread)
        if (units := sample.units) is None:
            return cls(distance, ensemble, swings, [rows.split(count, n_jobs)], n_jobs)
        lasting = _Gaps.of(ensemble, 1, units.means(swings), distance.spread)
        levels = _split_panel(rows, lasting, units.codes, count, n_jobs)
        return cls(distance, ensemble, swings, levels, n_jobs)

    @cached_property
    def belief(self) -> Belief:
        totals = sum(level.means.mean(axis=1) for level in self.levels)
        _, first, counts = np.unique(totals, return_index=True, return_counts=True)

        def moments(rows: slice) -> Floats:
            return np.sum(
                [(each.means[first, rows], each.doubts[first, rows]) for each in self.levels],
                axis=0,
            )

        return Belief.matching(moments, counts / counts.sum(), len(self.swings), self.n_jobs)

    @cached_property
    def inefficiency(self) -> Floats:
        return np.sum([level.means.mean(axis=0) for level in self.levels], axis=0)

    @cached_property
    def efficiency(self) -> Floats:
        return self.belief.efficiency(self.n_jobs)

    @cached_property
    def residuals(self) -> Floats:
        """How far each row lies beyond the frontier, whose height leaves the noise a mean of 0."""
        sample, swings = self.distance.sample, self.swings
        fits, weights = _heeded(self.ensemble)
        heights = [
            fit.design(sample.logs, fit.sample.shifts) @ fit.coefficients - _swung(fit, swings)
            for fit in fits
        ]
        beyond = (sample.target - weights @ heights) * self.distance.spread
        return beyond - (beyond + self.inefficiency).mean()

    @property
    def variances(self) -> Floats:
        """(2, accounts): those of inefficiency and of noise, at a typical row."""
        return np.sum([level.variances for level in self.levels], axis=0)

    @property
    def noise_shares(self) -> Floats:
        """(accounts,), of the variance about the frontier."""
        return self.variances[1] / self.variances.sum(axis=0)


def _swings(distance: Distance) -> Floats:
    """(rows, columns): in a panel, how far each driver and the mix are from the unit's mean.

    A farm does not shrink with a bad harvest. Such swings would flatten the frontier, and size
    would pass for lasting inefficiency. As shifts they leave the frontier to the differences
    between units (Mundlak's device), and what they explain goes back into the gaps.
    """
    sample = distance.sample
    if (units := sample.units) is None:
        return sample.logs[:, :0]
    columns = np.hstack([standardised(sample.logs)[0], sample.shifts[:, distance.blocks["mix"]]])
    return columns - units.means(columns)[units.codes]


def _swings_tell(distance: Distance) -> bool:
    """Whether nothing hints that they mislead. A few units' means alone place a frontier badly."""
    sample, mix = distance.sample, distance.blocks["mix"]
    if not sample.units:
        return True
    columns = np.column_stack([sample.target, sample.logs, sample.shifts[:, mix]])
    test = same_slopes(columns, np.delete(sample.shifts, mix, axis=1), sample.units)
    return test is not None and test.p_value > NO_HINT


def _heeded(ensemble: Ensemble) -> tuple[list[FormFit], Floats]:
    kept = np.flatnonzero(ensemble.weights >= min(LEAST_WEIGHT, ensemble.weights.max()))
    return [ensemble.fits[k] for k in kept], ensemble.weights[kept] / ensemble.weights[kept].sum()


def _swung(fit: FormFit, swings: Floats) -> Floats:
    return swings @ fit.coefficients[len(fit.coefficients) - swings.shape[1] :]


class _Gaps(NamedTuple):
    """One level's gaps and their error variances, in logs over each row's `sizes`."""

    means: Floats
    doubts: Floats
    sizes: Floats

    @classmethod
    def of(cls, ensemble: Ensemble, level: int, swings: Floats, spread: float) -> Self:
        """Each gap is to the frontiers of the other rows, so that none flatters itself."""
        fits, weights = _heeded(ensemble)
        gaps, doubts, scales = np.stack([fit.gaps[level][:3] for fit in fits], axis=1)
        gaps -= [_swung(fit, swings) for fit in fits]
        sizes = weights @ (scales / np.exp(np.log(scales).mean(axis=1, keepdims=True)))
        # Each fit's law sets its own height, which is learnt afresh.
        gaps = gaps / sizes - (gaps / sizes).mean(axis=1, keepdims=True)
        mean = weights @ gaps
        doubt = weights @ (doubts / sizes**2 + (gaps - mean) ** 2)
        return cls(mean * spread, doubt * spread**2, sizes)

    @property
    def variance(self) -> float:
        return max(float(self.means.var() - self.doubts.mean()), 1e-18)

    def split(self, count: int, n_jobs: int | None, absence: float = 0.0) -> Splits:
        found = split(self.means, self.doubts, count, absence, n_jobs)
        found.means[:] *= self.sizes
        found.doubts[:] *= self.sizes**2
        return found


def _split_panel(
    rows: _Gaps, units: _Gaps, codes: Ints, count: int, n_jobs: int | None
) -> list[Splits]:
    """Inefficiency may all last, or all pass. The more that the gaps do either, the likelier."""
    lasts = units.variance / (units.variance + rows.variance)
    passing = rows.split(count, n_jobs, chance_that_all_lasts(lasts))
    means, doubts, variances, laws, outliers = units.split(
        count, n_jobs, ALL_PASSES * (1 - lasts) ** 4
    )
    order = lattice(count)
    means, doubts = (each[order][:, codes] for each in (means, doubts))
    return [passing, Splits(means, doubts, variances[:, order], laws, outliers[codes])]
