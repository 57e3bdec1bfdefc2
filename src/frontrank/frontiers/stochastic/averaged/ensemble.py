"""Fit every form of frontier, and average them by how well they predict rows left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.stochastic.averaged.fit import Fit
from frontrank.frontiers.stochastic.averaged.posterior import POOLED, Variant, fit_form
from frontrank.frontiers.stochastic.averaged.recipes import (
    LAWS,
    MUCH_NOISE,
    RECIPES,
    Trial,
    cobb_douglas,
    under_each_law,
)
from frontrank.frontiers.stochastic.averaged.sample import Sample
from frontrank.frontiers.stochastic.averaged.walks import Walks

# Past this many rows, forms are tried on a part of the table, and the finalists fitted to all.
TRIAL_ROWS, FINALISTS = 2000, 4
# In a shorter table, so many forms are refitted with further spreads.
SHORT_FINALISTS = 6
# Up to this many rows in all, a batch of four laws costs hardly more than one of two.
EVERY_LAW_ROWS = 120
# Weights are exp(score / TEMPERATURE): a little flatter than Bayes', since scores are noisy.
TEMPERATURE = 1.5
LEAST_WEIGHT = 3e-3
# The standard errors by which size, and any one input, must show that it changes the errors' scale.
SIZE_EVIDENCE, INPUT_EVIDENCE = 2.0, 3.0
MOST_SPREADING_INPUTS = 2
# In a smaller table, threads spend longer waiting for Python's lock than they gain.
LEAST_THREADED_CELLS = 2000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Fits to one sample. Its last spreads are `size` if `size_spreads`, after any inputs."""

    fits: list[Fit]
    walks: Walks
    size_spreads: bool = False

    @cached_property
    def scores(self) -> Floats:
        repetition = max(self.fits, key=Fit.score).repetition
        return np.array([fit.score(repetition) for fit in self.fits])

    @cached_property
    def weights(self) -> Floats:
        return self.tempered(1.0)

    def tempered(self, flattening: float) -> Floats:
        weights = np.exp((self.scores - self.scores.max()) / (TEMPERATURE * flattening))
        return weights / weights.sum()

    @property
    def best(self) -> Fit:
        return self.fits[int(self.scores.argmax())]

    def alike(self, samples: Sequence[Sample], rows: Ints) -> list[Sample]:
        """These rows of samples that differ only in their targets. Size is among their spreads, if
        it is among ours."""
        shared = samples[0]
        shared = shared.with_spreads(shared.size[:, None]) if self.size_spreads else shared
        shared = shared.take(rows)
        return [replace(shared, target=each.target[rows]) for each in samples]

    def finalists(self, count: int) -> list[Fit]:
        """The best fit of each of the best forms."""
        best: dict[str, Fit] = {}
        for place in descending(self.scores).tolist():
            best.setdefault(self.fits[place].candidate.name, self.fits[place])
        return [*best.values()][:count]

    def predict(self, logs: Floats, shifts: Floats) -> tuple[Floats, Floats]:
        """The averaged frontier and its standard deviation at each row."""
        kept = np.flatnonzero(self.weights > LEAST_WEIGHT)
        weights = self.weights[kept] / self.weights[kept].sum()
        means, variances = np.stack([self.fits[k].predict(logs, shifts) for k in kept], axis=1)
        mean = weights @ means
        return mean, np.sqrt(weights @ (variances + (means - mean) ** 2))


def fit_ensemble(sample: Sample, rng: np.random.Generator, n_jobs: int | None) -> Ensemble:
    """The fits' sample may have further spreads: size and inputs, where the data asks for them."""
    n_jobs = n_jobs if sample.logs.size >= LEAST_THREADED_CELLS else 1
    walks, rows = Walks(sample.logs), sample.some_rows(TRIAL_ROWS, rng)
    is_whole = len(rows) == len(sample)
    tried = Ensemble(_try_forms(sample if is_whole else sample.take(rows), walks, n_jobs), walks)
    if not is_whole:
        tried = _refitted(tried, sample, n_jobs)
    further, size_spreads = _further_spreads(tried.best)
    if not further.size:
        return tried
    return replace(
        _refitted(tried, sample.with_spreads(further), n_jobs), size_spreads=size_spreads
    )


def fit_like(
    ensemble: Ensemble,
    samples: Sequence[Sample],
    forms: int,
    pooled: float = POOLED,
    n_jobs: int | None = 1,
) -> list[Ensemble]:
    """So many of its best forms alone, for samples with its logs that differ only in their targets.

    The more that priors are `pooled`, the less they shrink weak inputs toward 0.
    """
    is_short = len(samples[0]) * len(samples) <= EVERY_LAW_ROWS

    def for_each_sample(fit: Fit) -> list[list[Fit]]:
        laws = LAWS if is_short else [*dict.fromkeys([fit.law, MUCH_NOISE])]
        fits = fit_form(
            fit.candidate, [Variant(s, law) for s in samples for law in laws], pooled, n_jobs
        )
        return [fits[first : first + len(laws)] for first in range(0, len(fits), len(laws))]

    found = run_tasks(for_each_sample, ensemble.finalists(forms), n_jobs)
    return [replace(ensemble, fits=[*chain(*each)]) for each in zip(*found, strict=True)]


def refit(fit: Fit, sample: Sample) -> list[Fit]:
    """Its form under each law, or in a long table under its own."""
    if len(sample) > TRIAL_ROWS:
        return fit_form(fit.candidate, [Variant(sample, fit.law)])
    return under_each_law(fit.candidate, sample)


def descending(values: Floats) -> Ints:
    """Positions from the largest value down, in an order that rounding error does not change."""
    return np.argsort(-values.round(9), kind="stable")


def _try_forms(sample: Sample, walks: Walks, n_jobs: int | None) -> list[Fit]:
    plain = under_each_law(cobb_douglas(walks), sample)
    best = max(plain, key=Fit.score)
    trial = Trial(
        sample, walks, descending(best.importance()), best.score() + best.candidate.handicap
    )
    others = run_tasks(lambda recipe: [*recipe(trial)], RECIPES, n_jobs, "Fitting frontiers")
    return [fit for fits in [plain, *others] for fit in fits]


def _refitted(ensemble: Ensemble, sample: Sample, n_jobs: int | None) -> Ensemble:
    finalists = ensemble.finalists(FINALISTS if len(sample) > TRIAL_ROWS else SHORT_FINALISTS)
    found = run_tasks(
        lambda fit: refit(fit, sample), finalists, n_jobs, "Refitting the best frontiers"
    )
    return Ensemble([fit for fits in found for fit in fits], ensemble.walks)


def _further_spreads(fit: Fit) -> tuple[Floats, bool]:
    """Size and inputs that are shown to go with the errors' scale, beyond the sample's spreads."""
    sample, units = fit.sample, fit.sample.units
    widening = fit.gaps[0].widening()
    if units:
        widening = widening + (fit.gaps[1].widening() / units.sizes)[units.codes]
    columns = np.column_stack(
        [sample.size, sample.logs / np.maximum(sample.logs.std(axis=0), 1e-12)]
    )
    needed = np.r_[SIZE_EVIDENCE, np.full(sample.logs.shape[1], INPUT_EVIDENCE)]
    chosen: list[int] = []
    for _ in range(1 + MOST_SPREADING_INPUTS):
        known = np.column_stack([np.ones(len(sample)), sample.spreads, columns[:, chosen]])
        both = np.column_stack([widening, columns])
        rest = both - known @ np.linalg.lstsq(known, both)[0]
        pulls = rest[:, 1:] * rest[:, :1]
        pulls = units.sums(pulls, 0) if units else pulls
        evidence = np.abs(pulls.sum(axis=0)) / np.sqrt((pulls**2).sum(axis=0) + 1e-9) / needed
        if evidence.max() < 1:
            break
        chosen.append(int(descending(evidence)[0]))
    return columns[:, sorted(chosen, reverse=True)], 0 in chosen
