"""Draws of the units' true depths, from the errors that DEA makes in worlds like the table.

Scored without itself, a unit has the depth `true depth − gap`, where the gap lies between the true
frontier and that of the other units. The two terms are independent, the worlds give the law of
each, and Bayes's rule then gives that of the true depth.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.data.dataset import Dataset
from frontrank.units.inference.calibration import plausible_worlds, use_inputs
from frontrank.units.inference.rescoring import Batch, Rescorer, in_batches, owners_of
from frontrank.units.inference.world import World, truths

DRAWS_AT_ONCE = 500_000
# A real frontier is no world's. So each replicate's gaps are scaled at random, now and then far
# down, since DEA errs much less where a frontier is flat.
MISFIT, FLATNESS, FLATNESS_SHAPE, RAISE = 0.08, 0.16, 0.3, 0.03
STRAGGLERS, STRAGGLERS_REACH = 0.05, 1.5  # keep a law from ruling out a unit that is far inside
# How far a unit lies beyond the others' frontier says much of its depth, if the world is right.
TRUST_IN_LEAD = 0.8


class _Replicates(NamedTuple):
    """Each is (replicates,)."""

    worlds: Ints
    factors: Floats  # on the gaps
    offsets: Floats
    strides: Floats

    def uniforms(self, keys: Ints) -> Floats:
        """(units, replicates), independent in pairs. A unit's own depend on its key alone."""
        return _fraction(self.offsets + keys[:, None] * self.strides)


def true_depths(
    rescorer: Rescorer,
    data: Dataset,
    replicates: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[Floats, float]:
    """Joint draws (units, replicates), and the share of the worlds whose law looks like noise."""
    observed = rescorer.observed(data)
    sound = rescorer.among(use_inputs(rescorer.points))
    points = sound.points
    worlds = plausible_worlds(sound, rng, n_jobs)
    keys = _keys(data, points)
    is_member = keys < len(points)
    members, strangers, left_out = data.take(is_member), data.take(~is_member), None
    true, typical = (each.T for each in truths(worlds, sound, data))
    alone = observed.copy()
    if len(members):
        left_out = _fellows(owners_of(points))[keys[is_member]]
        alone[is_member] = sound.observed(members, left_out)

    def gaps_in(batch: Batch) -> tuple[int, Floats]:
        tables = worlds[batch.world].drawn(batch.replicates, batch.rng)
        depths = np.empty((len(data), batch.replicates))
        for rows, units, barred in (is_member, members, left_out), (~is_member, strangers, None):
            if len(units):
                depths[rows] = sound.depths(tables, units, barred).T
        with np.errstate(invalid="ignore"):
            return batch.world, np.maximum(true[:, [batch.world]] - depths, 0.0)

    found = in_batches(gaps_in, replicates, len(points), rng, n_jobs, len(worlds))
    shrinking = FLATNESS * rng.gamma(FLATNESS_SHAPE, 1 / FLATNESS_SHAPE, replicates)
    drawn = _Replicates(
        np.concatenate([np.full(gaps.shape[1], world) for world, gaps in found]),
        np.exp(rng.normal(RAISE, MISFIT, replicates) - shrinking),
        *rng.random((2, replicates)),
    )
    draws = np.hstack([gaps for _, gaps in found])
    del found
    size = max(1, DRAWS_AT_ONCE // replicates)
    for start in range(0, len(data), size):
        part = slice(start, start + size)
        known = observed[part, None], alone[part, None], is_member[part, None], typical[part]
        gaps, uniforms = draws[part] * drawn.factors, drawn.uniforms(keys[part])
        draws[part] = _posterior(gaps, *known, uniforms, drawn.worlds, worlds)
    np.minimum(draws, np.fmax(_deepest(sound, data), observed)[:, None], out=draws)
    return draws, float(np.mean([world.law.is_like_noise for world in worlds]))


def _keys(data: Dataset, points: Dataset) -> Ints:
    """Each unit's place among the points; past them, for one that is not there. Twins share one."""
    _, first, kinds = np.unique(
        np.vstack([points.values, data.values]), return_index=True, return_inverse=True, axis=0
    )
    kinds = kinds.ravel()[len(points) :]
    return np.where(first[kinds] < len(points), first[kinds], len(points) + kinds)


def _fellows(owners: Ints) -> Ints:
    """(rows, most rows of a unit): the rows of each row's unit, the last repeated to fill up."""
    counts = np.bincount(owners)
    places = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
    return np.argsort(owners, kind="stable")[(counts.cumsum() - counts)[:, None] + places][owners]


def _deepest(rescorer: Rescorer, data: Dataset) -> Floats:
    """The step of a directional ray at which a unit would use less than nothing."""
    rays, points = rescorer.rays(data), rescorer.points
    ends = ~points.is_output & (points.values >= 0).all(axis=0) & (rays.directions > 0)
    steps = np.divide(rays.points, rays.directions, np.full(ends.shape, np.inf), where=ends)
    return np.full(len(data), np.inf) if rays.own_step else steps.min(axis=1)


def _posterior(
    gaps: Floats,
    observed: Floats,
    alone: Floats,
    is_member: Flags,
    typical: Floats,
    uniforms: Floats,
    of_worlds: Ints,
    worlds: list[World],
) -> Floats:
    """Draws (units, replicates) of the true depths, from `gaps` and `uniforms` of that shape.

    `observed`, `alone` and `is_member` are (units, 1), and `typical` is (units, worlds). A gap is
    inf where a ray misses the others' frontier, and NaN where it misses the true one.
    """
    is_scored, is_met = np.isfinite(observed), np.isfinite(gaps)
    floor = np.where(is_scored, observed, 0.0)
    # The first account takes the unit's depth without itself at its word.
    exact = np.where(np.isfinite(alone), alone, -1e3) + np.where(is_met, gaps, 0.0)
    fits = is_met & (exact >= floor - 1e-8)
    exact = np.maximum(exact, floor)
    # The second knows only that the unit is among the best: its own shortfall is under the gap.
    rough, exact_weights, rough_weights = (np.empty_like(gaps) for _ in range(3))
    bounds = np.searchsorted(of_worlds, np.arange(len(worlds) + 1))
    for number, world in enumerate(worlds):
        own, size = np.s_[:, bounds[number] : bounds[number + 1]], typical[:, [number]]
        amounts = np.maximum(exact[own], 0.0) / size
        tail = STRAGGLERS * np.exp(-amounts / STRAGGLERS_REACH)
        exact_weights[own] = (world.law.density(amounts) + tail) / size
        rough_weights[own] = levels = world.law.level(gaps[own] / size)
        rough[own] = floor + size * world.law.quantile(uniforms[own] * levels)
    rough_weights[np.isnan(gaps)] *= 1e-6
    # Nothing is known of the law of a unit from elsewhere.
    exact_weights, rough_weights = (
        _shares(np.where(is_member, exact_weights, 1.0) * fits),
        _shares(rough_weights),
    )
    useful = fits.any(axis=1, keepdims=True) / (exact_weights**2).mean(axis=1, keepdims=True)
    is_inside = (alone > 0) | ~is_member
    trust = np.where(
        is_inside, np.minimum(20 * useful, 1), TRUST_IN_LEAD * np.minimum(2 * useful, 1)
    )
    is_exact = _fraction(1024 * uniforms) < trust
    draws = _resampled(
        np.where(is_exact, exact, rough), np.where(is_exact, exact_weights, rough_weights)
    )
    return np.where(is_scored, draws, observed)


def _fraction(values: Floats) -> Floats:
    return values - np.floor(values)


def _shares(weights: Floats) -> Floats:
    """Scaled to a mean of 1 in each row."""
    weights = weights + 1e-100
    return weights / weights.mean(axis=1, keepdims=True)


def _resampled(values: Floats, weights: Floats) -> Floats:
    """Equally likely values in place of weighted ones, each row in the order that it had.

    So units that err together in a replicate still do, which the ranks need.
    """
    units, count = values.shape
    order = (np.argsort(values, axis=1) + count * np.arange(units)[:, None]).ravel()
    ends = weights.ravel()[order].reshape(units, count).cumsum(axis=1)
    copies = np.diff(np.rint(ends / ends[:, -1:] * count).astype(np.int64), prepend=0)
    resampled = np.empty(values.size)
    resampled[order] = np.repeat(values.ravel()[order], copies.ravel())
    return resampled.reshape(units, count)
