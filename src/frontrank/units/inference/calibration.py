"""Find worlds that could have made a table.

A world made from DEA's own frontier and scores is too kind to DEA. So the frontiers are surfaces
fitted around the table, and each law is scaled until DEA finds in its world what it found in the
table. The worlds differ as much as the table leaves open, and are all equally likely.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.special import logsumexp, softmax

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.parallel import run_tasks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.surfaces.fitting import Envelope
from frontrank.frontiers.surfaces.forms import FORMS, surfaces_from
from frontrank.units.inference.coordinates import Coordinates, paths_of
from frontrank.units.inference.laws import LAWS, Law
from frontrank.units.inference.rescoring import SOLVES_PER_TASK, Rescorer, owners_of, require_inside
from frontrank.units.inference.world import World, residuals_along, true_depths_in

WORLDS = 32
TRIALS = 6  # tables for each pair of a path and a law
MOST_FITTED = 500  # units
# No form is the truth, and no law either, so the evidence for each is taken at a discount.
TRUST_IN_FITS, TRUST_IN_MARKS, TRUST_IN_PATHS = 0.6, 0.7, 0.7
DEGREES_OF_FREEDOM = 10
OWN_PATH_ODDS = 2.0
# A fitted surface takes up this share of an effect that goes with size; and of luck, so that a link
# which is there by chance has this spread.
ABSORBED, CHANCE_LINK = 0.6, 0.55
UNITS_PER_VARIABLE = 2  # with so many, a surface can tell shortfalls where DEA sees none
FEW_INSIDE = 2
GROWTH = 1.3  # about the power of mean inefficiency by which DEA's mean depth grows


def plausible_worlds(
    rescorer: Rescorer,
    rng: np.random.Generator,
    n_jobs: int | None = 1,
    design: Floats | None = None,
) -> list[World]:
    """`WORLDS` of them, for the rescorer's returns to scale and its points, which `use_inputs`.

    Draws are dealt by position, so give the points in their canonical order. A test gives
    the `design` (points, terms) of all that may affect inefficiency, a column of ones included.
    """
    observed = rescorer.observed(rescorer.points)
    if is_small(rescorer.points):
        require_inside(observed)
    frontiers, laws = _Frontiers(rescorer, rng), list(LAWS.values())
    cells = [(path, law) for path in range(len(frontiers.speeds)) for law in laws]
    tried = [frontiers.likely(path, TRIALS, law, rng) for path, law in cells]
    trials = [world for worlds in tried for world in worlds]
    # Where few units are inside, DEA's mean depth says less of the scale than the residuals do.
    slight = FEW_INSIDE * np.median([world.mean for world in trials]) / len(observed)
    target = _Target(rescorer, frontiers.coordinates, observed, float(slight), n_jobs)
    trials, marks = target.matched(trials, rng)
    means = np.reshape([world.mean for world in trials], (len(cells), TRIALS))
    likelihoods = target.likelihoods(marks.reshape(len(cells), TRIALS, -1)) ** TRUST_IN_MARKS
    chances = likelihoods.reshape(-1, len(laws)) * [law.chance for law in laws]
    if design is None:
        of_paths = (frontiers.path_chances * chances.sum(axis=1)) ** TRUST_IN_PATHS
        of_paths[0] *= OWN_PATH_ODDS
    else:
        links = np.array([_link(worlds, rescorer, design) for worlds in tried[:: len(laws)]])
        of_paths = softmax(-((links / CHANCE_LINK) ** 2) / 2)
    chances *= (of_paths / chances.sum(axis=1))[:, None]
    chosen = rng.permutation(_in_proportion(chances.ravel(), WORLDS, rng))
    drawn = frontiers.redrawn([cells[cell] for cell in chosen], rng)
    starts = np.median(means, axis=1)[chosen]
    return target.matched([replace(w, mean=m) for w, m in zip(drawn, starts, strict=True)], rng)[0]


def is_small(points: Dataset) -> bool:
    """Whether worlds can be found only if some of the points are inside DEA's frontier."""
    return len(points) < UNITS_PER_VARIABLE * (len(points.variable_names) + 1)


def use_inputs(data: Dataset) -> Flags:
    """Marks the rows that use anything. The others can be part of no true technology."""
    return np.asarray(data.values[:, ~data.is_output].any(axis=1))


class _Frontiers:
    """Each form's best surface for each path, and how likely these are."""

    def __init__(self, rescorer: Rescorer, rng: np.random.Generator) -> None:
        self.data, rts = rescorer.points, rescorer.model.technology.rts
        self.coordinates = Coordinates.of(self.data, rts)
        self.points = self.coordinates.points(self.data.values)
        self.speeds = paths_of(self.data, rescorer.rays(self.data))
        self.paths = self.coordinates.path(self.speeds)
        is_placed = self.coordinates.is_placed(self.data.values)
        if is_placed.sum() < 2:
            raise DataError("The bootstrap needs units with an input and an output above 0.")
        sample = self.points[rng.permutation(np.flatnonzero(is_placed))[:MOST_FITTED]]
        self.envelopes = [
            Envelope(form, sample, self.coordinates.split, rts) for form in FORMS.values()
        ]
        self.best = [envelope.fitted(self.paths, rng) for envelope in self.envelopes]
        evidence = np.column_stack([fits.evidence for fits in self.best])
        evidence -= len(sample) / 2 * _spreads_across(sample, self.paths)[:, None]
        evidence = TRUST_IN_FITS * evidence + np.log([form.chance for form in FORMS.values()])
        self.form_chances = softmax(evidence, axis=1)
        # The paths are compared as if all else were normal, so even a large deficit counts little.
        deficits = np.max(totals := logsumexp(evidence, axis=1)) - totals
        self.path_chances = (1 + deficits / 3) ** -3
        self._worlds: dict[tuple[int, int], World] = {}

    def likely(self, path: int, count: int, law: Law, rng: np.random.Generator) -> list[World]:
        forms = _in_proportion(self.form_chances[path], count, rng).tolist()
        for form in forms:
            if (path, form) not in self._worlds:
                self._worlds[path, form] = self._world(self.best[form].parameters[path], path, law)
        return [replace(self._worlds[path, form], law=law) for form in forms]

    def redrawn(self, cells: Sequence[tuple[int, Law]], rng: np.random.Generator) -> list[World]:
        """For each path and law, a world whose surface is drawn afresh."""
        paths, forms = np.array([path for path, _ in cells]), np.empty(len(cells), np.int64)
        for path, chances in enumerate(self.form_chances):
            forms[paths == path] = _in_proportion(chances, (paths == path).sum(), rng)
        worlds = {}
        for form in np.unique(forms):
            places = np.flatnonzero(forms == form)
            own = paths[places]
            fits = self.envelopes[form].redrawn(self.best[form].take(own), self.paths[own], rng)
            for place, parameters in zip(places.tolist(), fits.parameters, strict=True):
                worlds[place] = self._world(parameters, *cells[place])
        return [worlds[place] for place in range(len(cells))]

    def _world(self, parameters: Floats, path: int, law: Law) -> World:
        surface = surfaces_from(parameters, self.coordinates.split)[0]
        rows = self.coordinates, self.data.values, np.zeros(len(self.data), np.int64)
        residuals, (offset,) = residuals_along(self.speeds[path], surface, *rows)
        unfitted = max(1 - self.points.shape[1] / len(residuals), 0.3)
        guess = max(1.2 * residuals.std() / unfitted**0.5, 1e-6)
        place = self.data, self.coordinates, surface, self.speeds[path]
        return World(*place, residuals, offset, law, guess)


def _link(worlds: list[World], rescorer: Rescorer, design: Floats) -> float:
    """The z-score with which true depths go with size, given the design, in worlds of one path.

    Tests assume that they do not, and on a wrong path they do. Such a path mimics an effect of
    whatever goes with size, so the marks, which that effect would move, cannot judge it.
    """
    points, coordinates = rescorer.points, worlds[0].coordinates
    depths = np.nan_to_num(true_depths_in(worlds, rescorer, points)).mean(axis=0)
    residuals = np.mean([world.residuals for world in worlds], axis=0)
    aims = coordinates.points(points.values) + np.outer(
        residuals, coordinates.path(worlds[0].speeds)
    )
    sizes = sum(side.mean(axis=1) for side in np.hsplit(aims, [coordinates.split]))
    both = _standard(np.array([depths, sizes])).T
    left = both - design @ np.linalg.lstsq(design, both)[0]
    spreads = left.std(axis=0) + 1e-9
    plain, given = both.prod(axis=1).mean(), left.prod(axis=1).mean() / spreads[1] ** 2
    # An effect raises the plain slope by what the surface leaves of it, and lowers the other by
    # what it takes up. So in this mean of the two it cancels.
    slope = ABSORBED * plain + (1 - ABSORBED) * given
    return float(
        slope * spreads[1] / spreads[0] * min(owners_of(points).max() + 1, MOST_FITTED) ** 0.5
    )


def _spreads_across(points: Floats, paths: Floats) -> Floats:
    """For each path, the log determinant of the covariance of what it leaves unchanged."""
    covariance = np.cov(points.T, ddof=0) + 1e-4 * np.eye(points.shape[1])
    return np.log((paths.T * np.linalg.solve(covariance, paths.T)).sum(axis=0))


class _Target:
    """What DEA found in the table, which it should find in a world too."""

    def __init__(
        self,
        rescorer: Rescorer,
        coordinates: Coordinates,
        observed: Floats,
        slight: float,
        n_jobs: int | None,
    ) -> None:
        self.rescorer, self.coordinates, self.n_jobs = rescorer, coordinates, n_jobs
        self.slight = slight  # is added to every mean depth
        self.rows = np.flatnonzero(np.isfinite(observed))
        self.paces = coordinates.paces(rescorer.rays(rescorer.points))[self.rows]
        self.marks = self._marks(observed[None, self.rows], rescorer.points.values[None])[0]

    def matched(self, worlds: list[World], rng: np.random.Generator) -> tuple[list[World], Floats]:
        """Each world scaled so that one table of its own has the observed mean depth.

        The luck of that table stays in the scale, as the real table's luck does in ours.
        """
        draws = [world.law.quantile(world.lasting.levels(1, rng)) for world in worlds]
        size = max(1, SOLVES_PER_TASK // len(self.rows))
        parts = [slice(start, start + size) for start in range(0, len(worlds), size)]
        label = "Calibrating" if len(parts) > 2 else None
        found = run_tasks(
            lambda part: self._scaled(worlds[part], draws[part]), parts, self.n_jobs, label
        )
        scaled, marks = zip(*found, strict=True)
        return [*chain(*scaled)], np.concatenate(marks)

    def likelihoods(self, marks: Floats) -> Floats:
        """Of the observed marks but the mean, in each cell of `marks` (cells, trials, ·)."""
        cells, trials, count = marks[..., 1:].shape
        centres = marks[..., 1:].mean(axis=1)
        scatter = (marks[..., 1:] - centres[:, None]).reshape(-1, count)
        covariance = scatter.T @ scatter / (cells * (trials - 1)) * (1 + 1 / trials)
        misses = (centres - self.marks[1:]).T
        distances = (misses * np.linalg.solve(covariance + 1e-9 * np.eye(count), misses)).sum(0)
        return (1 + distances / DEGREES_OF_FREEDOM) ** (-(DEGREES_OF_FREEDOM + count) / 2)

    def _scaled(self, worlds: list[World], draws: list[Floats]) -> tuple[list[World], Floats]:
        """Two steps of the secant method, and the marks before the last."""
        growth, (steps, earlier) = np.array(GROWTH), np.zeros((2, len(worlds)))
        for is_second in (False, True):
            pairs = zip(worlds, draws, strict=True)
            tables = np.concatenate([world.tables(world.mean * draw) for world, draw in pairs])
            marks = self._marks(self.rescorer.depths(tables, tables[:, self.rows]), tables)
            misses = marks[:, 0] - self.marks[0]
            if is_second:
                growth = ((misses - earlier) / np.where(steps, steps, 1.0)).clip(0.7, 3.0)
            steps, earlier = (-misses / growth).clip(-1.0, 1.0), misses
            factors = np.exp(steps)
            worlds = [replace(w, mean=w.mean * f) for w, f in zip(worlds, factors, strict=True)]
        return worlds, marks

    def _marks(self, depths: Floats, tables: Floats) -> Floats:
        """(tables, ·): the log mean depth; the depths' shape; how they go with size; its skew."""
        depths = np.nan_to_num(depths, posinf=0.0, neginf=0.0).clip(0.0) * self.paces
        means = depths.mean(axis=1, keepdims=True) + self.slight
        shapes, split = depths / means, self.coordinates.split
        points = self.coordinates.points(tables[:, self.rows].reshape(-1, tables.shape[2]))
        used, made = (
            _standard(side.sum(axis=1).reshape(depths.shape))
            for side in (points[:, :split], points[:, split:])
        )
        sizes, standard = _standard(used + made), _standard(depths)
        marks = [
            np.log(means[:, 0]),
            np.arcsin(np.sqrt((depths > 0).mean(axis=1))),
            np.log(shapes.std(axis=1) + 0.1),
            np.sqrt(shapes).mean(axis=1),
            (standard * sizes).mean(axis=1),
            (standard * sizes**2).mean(axis=1),
            (standard**2 * sizes).mean(axis=1),
            (used * used**2).mean(axis=1),
            (made * made**2).mean(axis=1),
        ]
        return np.column_stack(marks)


def _standard(rows: Floats) -> Floats:
    return (rows - rows.mean(axis=1, keepdims=True)) / (rows.std(axis=1, keepdims=True) + 1e-9)


def _in_proportion(chances: Floats, count: int, rng: np.random.Generator) -> Ints:
    """`count` indices, each about as often as its chance says."""
    ends = chances.cumsum()
    return np.searchsorted(ends, ends[-1] * (np.arange(count) + rng.random()) / max(count, 1))
