"""Cross-efficiency: every unit rates every unit, with weights under which it does best itself.

Where it has several such weights, it takes those under which the others together do best, or worst
(Doyle and Green's third form).
"""

from typing import NamedTuple, cast

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.kernels import vector_kernel
from frontrank.core.parallel import run_tasks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.hulls.program import Rays
from frontrank.solvers.simplex.pivoting import OPTIMAL
from frontrank.units.measures.radial import Radial
from frontrank.units.model import Model
from frontrank.units.scoring import comparisons, for_each_frontier

MOST_LISTED = 100_000  # ratings; past that, only their means are kept
TILE = 200  # so many units by so many raters stay in the processor's cache
NEGLIGIBLE = 1e-9  # a weight's share of all that a rater's weights are worth


class Pairs(NamedTuple):
    unit: Ints
    rater: Ints
    rating: Floats


def cross_ratings(
    data: Dataset, model: Model, goal: str, n_jobs: int | None
) -> tuple[Floats, Pairs | None]:
    """Each row's mean rating by the rows that set its frontier; and every rating, if few."""
    spans = [*comparisons(data, data, model, details=True)]
    is_listed = sum(len(rows) * len(raters) for rows, raters in spans) <= MOST_LISTED
    sizes = np.append(np.abs(data.usage).mean(axis=0), 1.0)
    sizes[sizes == 0] = 1.0
    amounts = np.column_stack([data.usage, np.ones(len(data))]) / sizes
    means = np.empty(len(data))

    def rate(span: tuple[Ints, Ints]) -> tuple[Ints, Ints, Floats]:
        rows, raters = span
        planes = _planes(data.take(raters), model, goal, n_jobs) * sizes
        planes /= np.abs(planes).sum(axis=1, keepdims=True)
        planes *= np.abs(planes) > NEGLIGIBLE
        has_plane = np.isfinite(planes).all(axis=1)
        planes, raters = planes[has_plane], raters[has_plane]
        means[rows] = _mean_ratings(amounts[rows], planes, n_jobs)
        rows = rows if is_listed else rows[:0]
        ratings = _ratings(amounts[rows], planes).ravel()
        return rows.repeat(len(raters)), np.tile(raters, len(rows)), ratings

    listed = for_each_frontier(rate, spans, len(data), n_jobs)
    if not is_listed:
        return means, None
    unit, rater, rating = map(np.concatenate, zip(*listed, strict=True))
    order = np.argsort(unit * len(data) + rater)
    return means, Pairs(unit[order], rater[order], rating[order])


def _planes(raters: Dataset, model: Model, goal: str, n_jobs: int | None) -> Floats:
    """Each rater's multipliers and intercept, up to a factor; NaN for one without a score."""
    measure, follow = cast(Radial, model.measure), model.technology.follow
    rays, hull = measure.rays(raters, raters), measure.hull(raters)
    own = follow(rays, hull, None, False, n_jobs)
    planes, scored = cast(Floats, own.prices), np.flatnonzero(own.status == OPTIMAL)
    if len(scored) < 2:
        return planes
    points = raters.usage[scored]
    targets = rays.starts[scored] - own.steps[scored, None] * rays.directions[scored]
    others = (raters.usage.sum(axis=0) - points) / (len(raters) - 1)
    # A ray from the others' mean is stopped first by the plane that rates it best. One from that
    # mean's mirror image in the target is stopped first by the plane that rates it worst.
    starts = others if goal == "benevolent" else 2 * targets - others
    # A direction in every column keeps every weight finite.
    directions = np.abs(np.where(others != 0, others, points))
    chosen = follow(Rays(starts, directions, through=targets), hull, None, False, n_jobs)
    is_solved = chosen.status == OPTIMAL
    planes[scored[is_solved]] = cast(Floats, chosen.prices)[is_solved]
    return planes


def _mean_ratings(amounts: Floats, planes: Floats, n_jobs: int | None) -> Floats:
    # Raters on one facet of the frontier share its plane.
    _, first, counts = np.unique(planes.round(12), axis=0, return_index=True, return_counts=True)
    weights, votes = _weights(planes[first]), counts.astype(float)

    def means(start: int) -> Floats:
        made, used = _sides(amounts[start : start + TILE])
        totals, voters = np.zeros((2, len(made)))
        _add_ratings(made, used, *weights, votes, totals, voters)
        return np.divide(totals, voters, out=np.full_like(totals, np.nan), where=voters > 0)

    label = "Rating units" if len(amounts) * len(first) > 1e8 else None
    return np.concatenate(run_tasks(means, range(0, len(amounts), TILE), n_jobs, label)).clip(max=1)


def _sides(amounts: Floats) -> tuple[Floats, Floats]:
    """What each unit makes, and what it uses. Both end with a 1, for the intercept."""
    made = np.maximum(-amounts, 0.0)
    made[:, -1] = 1.0
    return made, np.maximum(amounts, 0.0)


def _weights(planes: Floats) -> tuple[Floats, Floats]:
    """For the two sides. The intercept joins that on which it is positive: no rating is below 0."""
    on_made = planes.copy()
    on_made[:, -1] = np.maximum(-planes[:, -1], 0.0)
    return on_made, np.maximum(planes, 0.0, order="C")


def _ratings(amounts: Floats, planes: Floats) -> Floats:
    """(units, raters): the worth of what is made over that of what is used; NaN for 0 over 0."""
    (made, used), (on_made, on_used) = _sides(amounts), _weights(planes)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (made @ on_made.T / (used @ on_used.T)).clip(max=1.0)


@vector_kernel
def _add_ratings(
    made: Floats,
    used: Floats,
    on_made: Floats,
    on_used: Floats,
    votes: Floats,
    totals: Floats,
    voters: Floats,
) -> None:
    """Sum up each unit's `_ratings` and those who give one, with only a tile in memory."""
    for first in range(0, len(votes), TILE):
        tile = slice(first, first + TILE)
        gains, costs, tile_votes = made @ on_made[tile].T, used @ on_used[tile].T, votes[tile]
        for unit in range(len(made)):
            total = count = 0.0
            for rater in range(len(tile_votes)):
                rating = gains[unit, rater] / costs[unit, rater]
                vote = tile_votes[rater] * (not np.isnan(rating))
                total, count = total + vote * (rating if rating < 1 else 1.0), count + vote
            totals[unit] += total
            voters[unit] += count
