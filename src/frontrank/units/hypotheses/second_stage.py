"""Simar and Wilson's (2007) second stage: Shephard's distance is a truncated regression on context.

Both procedures correct DEA's scores, and draw the coefficients that may have led to them.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.units.hypotheses.tested import p_value
from frontrank.units.hypotheses.truncated import Truncated
from frontrank.units.inference.calibration import WORLDS
from frontrank.units.inference.laws import Lasting
from frontrank.units.inference.rescoring import Batch, in_batches, owners_of
from frontrank.units.inference.simulation import Frontiers, Simulation
from frontrank.units.inference.smoothed import moved_radially

CITATION = (
    "Simar and Wilson (2007). Estimation and inference in two-stage, semi-parametric "
    "models of production processes. Journal of Econometrics 136, 31-64."
)
FIRST_LOOP = 100  # replicates, as published
DEEPEST, TINY = 30.0, 1e-9
QUANTILES = 100  # that stand for a law
WIDENINGS = np.linspace(-3, 3, 61)  # logarithms of factors on the variance


class Problem(NamedTuple):
    frontiers: Frontiers
    design: Floats  # (rows, terms): ones, then the standardised context
    observed: Floats  # (rows,): the depths
    replicates: int
    rng: np.random.Generator
    n_jobs: int | None

    @property
    def usable(self) -> Flags:
        return np.isfinite(self.observed)


class Estimates(NamedTuple):
    """Coefficients are those of the design, with σ last. Each draw may be the truth."""

    coefficients: Floats  # (terms + 1,)
    draws: Floats  # (replicates, terms + 1)
    effects: Floats  # (terms - 1,): on the mean distance
    effect_draws: Floats  # (replicates, terms - 1): with the signs of the slopes' draws
    # The same but for the doubt about their scale, which would widen them in step with an effect.
    pivots: Floats
    corrected: Floats  # (rows,): the depths without their bias
    is_bounded: bool  # whether σ came near its limit


def plain_fit(problem: Problem) -> tuple[Truncated, Floats, Floats]:
    """The regression on the units inside the frontier, as scored: model, parameters, excesses."""
    inside = problem.usable & (problem.observed > 0)
    excesses = np.expm1(problem.observed[None, inside])
    model = Truncated.for_excesses(problem.design[inside], excesses)
    return model, model.fitted(excesses), excesses


def as_published(problem: Problem) -> Estimates:
    """Their Algorithm 2. In a panel, a unit's draws go together as its residuals do."""
    frontiers, design, observed, replicates, rng, n_jobs = problem
    usable, (plain, first_fit, _) = problem.usable, plain_fit(problem)
    distances = np.exp(observed[usable])
    residuals = distances - design[usable] @ np.linalg.lstsq(design[usable], distances)[0]
    lasting = Lasting(_renumbered(owners_of(frontiers.data)[usable]), residuals)
    model = plain._replace(design=design[usable])

    def rescored(batch: Batch) -> Floats:
        gains = np.ones((batch.replicates, len(observed)))
        levels = lasting.levels(batch.replicates, batch.rng)
        gains[:, usable] = distances / (1 + model.draws(first_fit, levels))
        tables = moved_radially(frontiers.rescorers[0], frontiers.data, gains)
        return np.exp(frontiers.depths(tables, of_real_units=True)[:, usable])

    found = np.vstack(in_batches(rescored, FIRST_LOOP, len(observed), rng, n_jobs))
    excesses = 2 * distances - found.mean(axis=0) - 1
    fit = model.fitted(excesses[None], first_fit)

    def refitted(batch: Batch) -> Floats:
        drawn = model.draws(fit, lasting.levels(batch.replicates, batch.rng))
        return model.coefficients(model.fitted(drawn, fit))

    estimate = model.coefficients(fit)[0]
    draws = 2 * estimate - np.vstack(in_batches(refitted, replicates, len(observed), rng, n_jobs))
    corrected = observed.copy()
    corrected[usable] = np.log1p(excesses)
    effects = fit[0, 1:-1] * model.variances(fit)
    effect_draws = draws[:, 1:-1] * fit[0, -1] * model.variances(fit)
    is_bounded = model.is_stretched(estimate[-1])
    return Estimates(estimate, draws, effects, effect_draws, effect_draws, corrected, is_bounded)


def calibrated(problem: Problem, simulation: Simulation) -> Estimates:
    """From what DEA finds in worlds where no term has an effect, beside what it found in the table.

    What it finds is summed up by least squares on the depths. A replicate's luck acts on that
    summary as a small effect would, which tells how much of an effect DEA finds. So each replicate
    gives the effects that would have turned it into the table, and 0 is among them as the table is
    among the replicates.
    """
    frontiers, design, observed, replicates, rng, n_jobs = problem
    usable = problem.usable
    summary = _Summary(design[usable], _renumbered(owners_of(frontiers.data)[usable]))
    grid = np.linspace(0, 1, 2 * QUANTILES + 1)[1::2, None].repeat(len(observed), axis=1)

    def summed_up(batch: Batch) -> tuple[Floats, ...]:
        levels = simulation.levels(batch)
        found = frontiers.depths(simulation.tables(batch.world, levels))[:, usable]
        found = np.nan_to_num(found, posinf=0.0, neginf=0.0)
        depths = simulation.true_depths(batch.world, np.vstack([grid, levels]))[:, usable]
        law, true = depths[:QUANTILES], depths[QUANTILES:]
        moments = np.tile([law.mean(), law.std()], (len(true), 1))
        return moments, summary.marks(true), *summary.of(found), (true - found).sum(axis=0)

    sums = in_batches(summed_up, replicates, len(observed), rng, n_jobs, WORLDS)
    moments, true, marks, errors, gaps = map(np.vstack, zip(*sums, strict=True))
    own, own_errors = summary.of(observed[None, usable])
    found = marks[:, 1:-1]
    luck = (found - found.mean(axis=0)) / marks[:, -1:]
    shares_found = np.linalg.lstsq(true[:, 1:-1] / true[:, -1:], luck)[0]
    misses = own[:, 1:-1] - found * own_errors / errors
    pivots = misses @ np.linalg.pinv(shares_found)
    slopes = pivots * true[:, -1:] / marks[:, -1:]
    means, scatters = (moments * (own[:, [0, -1]] + TINY) / (marks[:, [0, -1]] + TINY)).T
    draws = np.column_stack([means.clip(max=DEEPEST), slopes, scatters])

    corrected = observed.copy()
    corrected[usable] += np.maximum(gaps.sum(axis=0) / replicates, 0.0)
    likely = summary.reshaped(observed[usable], np.median(draws, axis=0))
    return _on_distances(design[usable], likely, draws, pivots, corrected)


def joint_p_value(pivots: Floats) -> float:
    """For no effect of any term, by the Mahalanobis distance of 0 among their `pivots`."""
    offsets = np.vstack([np.zeros(pivots.shape[1]), pivots])
    offsets -= offsets.mean(axis=0)
    distances = (offsets @ np.linalg.pinv(offsets.T @ offsets) * offsets).sum(axis=1)
    return float(p_value((distances[1:] >= distances[0]).sum(), len(pivots)))


def _on_distances(
    design: Floats, likely: Floats, marks: Floats, pivots: Floats, corrected: Floats
) -> Estimates:
    """From draws of the true depths' `marks`, and `likely` depths that have the middle ones.

    A slope is its effect, enlarged by as much as truncation shrinks it. That depends, and far from
    linearly, on the variance beside the mean.
    """
    excesses, middle = np.expm1(likely), np.median(marks, axis=0)
    lift = np.exp(marks[:, 0] - middle[0])  # on all distances
    effects = marks[:, 1:-1] * lift[:, None] * excesses.std() / likely.std()
    scale = np.maximum(lift + (lift - 1) / excesses.mean(), TINY)  # on the mean excess
    widening = 2 * np.log(lift * marks[:, -1] / middle[-1] / scale)

    model = Truncated.for_excesses(design, excesses)
    fit = model.fitted(excesses[None])
    varied = np.tile(model.expectations(fit)[1], (len(WIDENINGS), 1))
    varied[:, -1] -= len(design) * model.variances(fit) * np.expm1(WIDENINGS) / 2
    fits = model.matching(varied, fit)
    intercept, *_, sigma = model.coefficients(fits).T
    intercept, sigma, enlargement = (
        np.interp(widening, WIDENINGS, curve)
        for curve in (intercept, sigma, sigma**2 / model.variances(fits))
    )
    draws = np.column_stack([intercept * scale, effects * enlargement[:, None], sigma * scale])
    estimate = np.median(draws, axis=0)
    is_bounded = model.is_stretched(estimate[-1])
    return Estimates(
        estimate, draws, np.median(effects, axis=0), effects, pivots, corrected, is_bounded
    )


class _Summary:
    """Least squares of depths on the design, in which a unit's rows count as one observation."""

    def __init__(self, design: Floats, owners: Ints) -> None:
        self.design, self.weights = design, np.linalg.pinv(design)
        self.order = np.argsort(owners, kind="stable")
        self.firsts = np.flatnonzero(np.diff(owners[self.order], prepend=-1))

    def marks(self, depths: Floats) -> Floats:
        """(replicates, terms + 1): the coefficients, and the scatter around them."""
        coefficients = depths @ self.weights.T
        scatter = (depths - coefficients @ self.design.T).std(axis=1)
        return np.column_stack([coefficients, scatter + 1e-3 * depths.mean() + TINY])

    def of(self, depths: Floats) -> tuple[Floats, Floats]:
        """The marks, and the slopes' standard errors."""
        marks = self.marks(depths)
        residuals = depths - marks[:, :-1] @ self.design.T
        errors = []
        for weights in self.weights[1:]:
            of_units = np.add.reduceat((residuals * weights)[:, self.order], self.firsts, axis=1)
            # A term that marks a single unit leaves no residual to measure its error by.
            least = 0.1 * marks[:, -1] ** 2 * (weights @ weights)
            errors.append(np.sqrt((of_units**2).sum(axis=1) + least))
        return marks, np.column_stack(errors)

    def reshaped(self, depths: Floats, marks: Floats) -> Floats:
        """The depths, moved and stretched to have about these marks."""
        (own,) = self.marks(depths[None])
        residuals = (depths - self.design @ own[:-1]) * marks[-1] / own[-1]
        return np.clip(self.design @ marks[:-1] + residuals, 0.0, DEEPEST)


def _renumbered(owners: Ints) -> Ints:
    return np.unique(owners, return_inverse=True)[1]
