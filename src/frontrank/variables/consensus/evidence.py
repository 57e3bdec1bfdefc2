"""Test whether each input raises the frontier, given everything else.

The best form is refitted without the input, and its residuals are set against the input's own part.
The test holds if either that frontier or the prediction of the input is right.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.stochastic.averaged.distance import Distance
from frontrank.frontiers.stochastic.averaged.ensemble import Ensemble, descending
from frontrank.frontiers.stochastic.averaged.errors import ErrorLaw, Gaps
from frontrank.frontiers.stochastic.averaged.fit import Fit
from frontrank.frontiers.stochastic.averaged.posterior import Variant, fit_form
from frontrank.frontiers.stochastic.averaged.projection import extended, orthonormal, unexplained
from frontrank.frontiers.stochastic.averaged.recipes import MUCH_NOISE
from frontrank.frontiers.stochastic.averaged.sample import Sample
from frontrank.variables.consensus.controls import bent, controls
from frontrank.variables.consensus.decoys import Decoys

# One tail of a two-sided test at 5%, which leaves room for the test's approximations.
LEVEL = 0.025
HINT_LEVEL, HINT_SHARE = 0.1, 0.1
MOST_TESTED_ROWS = 10_000
# The leading inputs get a refit each. The others share as many again, which leave several out.
OWN_REFITS = 8
# With a hint this strong that an input narrows the gaps, it must also pass with that allowed for.
NARROWING_LEVEL = 0.15
# If few units are near the frontier, the laws take part of the mean gap for a lower frontier. So an
# input that is shown to narrow the gaps must pass even if their mean is so many times the fitted.
MOST_MEAN_GAP = 2.0
# Without noise, a few units on the frontier would carry the whole test.
LEAST_NOISE = 0.25


@dataclass(frozen=True, eq=False)
class Evidence:
    """One entry an input. The p-values are that it `raises` or `lowers` the frontier, and that it
    raises mean output. `follows_mix` is the part of its own variation that the mix explains."""

    raises: Floats
    lowers: Floats
    raises_mean: Floats
    follows_mix: Floats


def is_sizeable(shares: Floats) -> Flags:
    """With very many units, the slightest misfit is significant. That is not to matter."""
    return shares >= min(0.01, 0.2 / len(shares))


def gather_evidence(
    distances: Sequence[Distance],
    rows: Ints,
    ensemble: Ensemble,
    distinct: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> list[Evidence]:
    """On these `rows` of `distances` that differ only in their targets, with the ensemble's best
    form. So many of the table's rows are `distinct`."""
    samples = ensemble.alike([each.sample for each in distances], rows)
    sample, mix, blocks = samples[0], distances[0].mix, distances[0].blocks
    order = descending(ensemble.best.importance())
    with_all, baselines = _refits(ensemble.best, samples, order, n_jobs)
    decoys, whitening = Decoys(sample, rng), _Whitening(sample, with_all[0])
    # Left out, an input that holds some units back would seem to narrow their gaps.
    widening = [whitening.backward(fit.by_row(Gaps.widening)) for fit in with_all]
    beside_mix = np.delete(sample.shifts, blocks["mix"], axis=1)
    order, units = order[np.ptp(sample.logs, axis=0)[order] > 0], sample.unit_count

    def test(column: int) -> Floats:
        tested, without = sample.logs[:, column], baselines[column]
        others, frontier = sample.logs[:, order[order != column]], without[0].heights(sample.logs)
        known = controls(tested, others, frontier, units, distinct)
        bends = bent(tested, sample.shifts[:, blocks["context"]], units)
        basis = whitening.basis(known, beside_mix, bends)
        own, follows_mix = whitening.forward(tested), 0.0
        if mix is not None:
            before = unexplained(own, basis).var()
            shares = bent(tested, mix.shares[rows], units)
            basis = whitening.basis(known, sample.shifts, bends, shares)
            follows_mix = 1 - unexplained(own, basis).var() / (before + 1e-300)
        measures = attrgetter("slope"), Gaps.rise, _least_rise
        slopes = [fit.by_row(each) for each in measures for fit in without]
        residuals = np.array([*map(whitening.backward, slopes), *widening])
        above, below = decoys.tails(own, residuals, basis).reshape(2, 4, -1)
        raises, lowers = _p_value(above, below), _p_value(below, above)
        return np.array([raises, lowers, above[0], np.full(len(without), follows_mix)])

    found = np.array(run_tasks(test, range(len(baselines)), n_jobs, "Testing each column"))
    return [Evidence(*each) for each in found.transpose(2, 1, 0)]


def _least_rise(gaps: Gaps) -> Floats:
    return gaps.slope + MOST_MEAN_GAP * (gaps.rise() - gaps.slope)


def _p_value(tails: Floats, other_tails: Floats) -> Floats:
    """From those of each test. The clearer it is that the gaps change, the more must pass."""
    (mean, rise, least_rise, _), (*_, narrowing) = tails, other_tails
    return np.max(
        [mean, rise * (narrowing <= NARROWING_LEVEL), least_rise * (narrowing <= LEVEL)], axis=0
    )


def _refits(
    best: Fit, samples: list[Sample], order: Ints, n_jobs: int | None
) -> tuple[list[Fit], list[list[Fit]]]:
    """A fit to each sample with all inputs, and then for each input one without it."""
    place = np.argsort(order)
    refit_of = np.minimum(place, OWN_REFITS + place % OWN_REFITS)
    left_out = [refit_of == number for number in range(-1, refit_of.max() + 1)]
    laws = _laws(best.law, samples)
    variants = [Variant(each, law, out) for out in left_out for each in samples for law in laws]
    fits = iter(fit_form(best.candidate, variants, n_jobs=n_jobs))
    with_all, *without = (
        [max(islice(fits, len(laws)), key=Fit.score) for _ in samples] for _ in left_out
    )
    return with_all, [without[number] for number in refit_of]


def _laws(best: ErrorLaw, samples: list[Sample]) -> list[ErrorLaw]:
    """What is left out looks like noise. A choice of two laws pays only where it is cheap."""
    noisy = best._replace(noise_ratio=max(best.noise_ratio, LEAST_NOISE))
    if len(samples) <= 3 and len(samples[0]) <= 1000:
        return [*dict.fromkeys([noisy, MUCH_NOISE])]
    return [noisy if len(samples) == 1 else MUCH_NOISE]


class _Whitening:
    """Weighs what differs between units against what changes within them, as the errors ask."""

    def __init__(self, sample: Sample, fit: Fit) -> None:
        self.units = sample.units
        if self.units:
            rows, lasting = (gaps.slope @ gaps.slope / len(gaps.slope) for gaps in fit.gaps)
            # A mean slope of the log density squared is an error's precision.
            self.kept = np.sqrt(np.clip(lasting / (self.units.sizes * rows + 1e-300), 1e-4, 1))

    def forward(self, values: Floats) -> Floats:
        """Shrink each unit's mean, in (rows,) or (rows, columns)."""
        return self._with_means_times(values, 1)

    def backward(self, slopes: Floats) -> Floats:
        """From slopes of the log density to residuals on the scale of `forward`."""
        return self._with_means_times(slopes, -1)

    def basis(self, first: Floats, *further: Floats) -> Floats:
        """`first` is orthonormal already."""
        if self.units:
            return orthonormal(self.forward(np.hstack([first, *further])))
        return extended(first, columns) if (columns := np.hstack(further)).size else first

    def _with_means_times(self, values: Floats, power: int) -> Floats:
        if not self.units:
            return values
        change = self.units.sums(values, 0).T / self.units.sizes * (self.kept**power - 1)
        return values + change.T[self.units.codes]
