"""Score units against many made-up tables. A table is the values of a reference set's rows.

Scores come as depths, which are 0 on the frontier and rise inside it: the logarithm of φ or 1/θ, or
the directional distance. A ray that never meets the frontier has -inf, and an undefined one NaN.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar, cast

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.errors import DataError, blaming
from frontrank.core.messages import phrase
from frontrank.core.parallel import run_tasks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.hulls.program import Rays
from frontrank.frontiers.hulls.projection import ON_FRONTIER
from frontrank.frontiers.hulls.replicates import replicate_steps
from frontrank.frontiers.hulls.scaling import variable_scales
from frontrank.units.measures.rays import AlongRays
from frontrank.units.model import Model
from frontrank.units.technologies.technology import Span

Outcome = TypeVar("Outcome")
SOLVES_PER_TASK = 10_000
MOST_SCORES = 50_000_000  # units times replicates, all of which the rank intervals need at once
LEAST_INSIDE = 2
LABEL = "Bootstrap"


@dataclass(frozen=True, eq=False)
class Rescorer:
    """DEA along rays, against versions of `points`."""

    model: Model
    points: Dataset

    @property
    def measure(self) -> AlongRays:
        return cast(AlongRays, self.model.measure)

    def among(self, rows: Flags) -> Self:
        """With fewer points, and the directions that all of them set."""
        model = self.model if self.measure.yardstick else self.model.anchored(self.points)
        return type(self)(model, self.points.take(rows))

    def under(self, rts: str) -> Self:
        technology = replace(self.model.technology, rts=rts)
        return replace(self, model=replace(self.model, technology=technology))

    def rays(self, data: Dataset) -> Rays:
        return self.measure.rays(data, self.points)

    def observed(self, data: Dataset, left_out: Ints | None = None) -> Floats:
        """The depths against the points as they are."""
        return self.depths(self.points.values[None], data, left_out)[0]

    def depths(
        self, tables: Floats, scored: Dataset | Floats, left_out: Ints | None = None
    ) -> Floats:
        """(replicates, units), from `tables` (replicates, points, variables).

        `scored` has real units, which may have some points `left_out` (units, several), or else
        made-up ones (replicates, units, variables).
        """
        (replicates, count, variables), technology = tables.shape, self.model.technology
        if isinstance(scored, Dataset):
            rays = self.rays(scored)
        else:
            flat = self.rays(self.points.with_values(scored.reshape(-1, variables)))
            shape = scored.shape
            rays = Rays(flat.points.reshape(shape), flat.directions.reshape(shape), flat.own_step)
        stacked = self.points.with_values(tables.reshape(-1, variables))
        hull, whole = (
            self.measure.spanned(each, technology.rts) for each in (self.points, stacked)
        )
        # A hull may hold each point in several blocks.
        blocks = whole.points.reshape(-1, replicates, count, variables)
        if left_out is not None:
            left_out = np.hstack([left_out + block * count for block in range(len(blocks))])
        versions = blocks[0] if len(blocks) == 1 else np.concatenate(list(blocks), axis=1)
        lengths = 1.0 if rays.own_step else _relative_lengths(rays, hull.points)
        rays = rays._replace(directions=rays.directions / np.expand_dims(lengths, -1))
        steps = replicate_steps(rays, hull, technology.rts, versions, left_out, technology.solver)
        if rays.own_step:
            with np.errstate(divide="ignore"):
                steps = rays.own_step * np.log(np.maximum(rays.own_step * steps, 0.0))
        steps[np.abs(steps) <= ON_FRONTIER] = 0.0
        return steps / lengths


def _relative_lengths(rays: Rays, points: Floats) -> Floats:
    """Of the directions, beside their units. Divided by these, steps are free of any scale."""
    scales = 1 / variable_scales(points, points)
    lengths, sizes = rays.directions @ scales, np.abs(rays.points) @ scales
    return np.divide(lengths, sizes, out=np.ones_like(sizes), where=lengths * sizes > 0)


class Batch(NamedTuple):
    """Some replicates of one world, with draws of their own so that threads change nothing."""

    world: int
    replicates: int
    rng: np.random.Generator


def in_batches(
    task: Callable[[Batch], Outcome],
    replicates: int,
    rows: int,
    rng: np.random.Generator,
    n_jobs: int | None,
    worlds: int = 1,
) -> Sequence[Outcome]:
    """Share the replicates evenly among the worlds, and run `task` on each batch."""
    size, counts = max(1, SOLVES_PER_TASK // rows), np.bincount(np.arange(replicates) % worlds)
    parts = [
        (world, min(size, count - start))
        for world, count in enumerate(counts.tolist())
        for start in range(0, count, size)
    ]
    seeds = rng.integers(2**63, size=len(parts))
    batches = [
        Batch(*part, np.random.default_rng(seed)) for part, seed in zip(parts, seeds, strict=True)
    ]
    return run_tasks(task, batches, n_jobs, LABEL)


def owners_of(data: Dataset) -> Ints:
    """Numbers each row's unit. Outside a panel, each row is one, whatever its name."""
    return np.arange(len(data)) if data.periods is None else pd.factorize(data.units)[0]


def count_inside(depths: Floats) -> int:
    return int(((depths > 0) & (depths < np.inf)).sum())


def require_inside(depths: Floats) -> None:
    if (inside := count_inside(depths)) < LEAST_INSIDE:
        raise DataError(
            f"The bootstrap learns from units inside the frontier, and there are {inside}. "
            + phrase("Add units, or drop variables.")
        )


def check_replicates(replicates: int, confidence: float, units: int) -> None:
    least, most = math.ceil(2 / (1 - confidence) - 1e-9), MOST_SCORES // units
    if replicates < least:
        raise DataError(
            f"A {confidence * 100:g}% interval needs at least {least:,} replicates, not "
            f"{replicates!r}. " + phrase("The usual choice is {bootstrap=2000}.")
        )
    if replicates > most:
        raise DataError(f"With {units:,} units, the bootstrap takes at most {most:,} replicates.")


def at_frontier_of(span: Span, spans: Sequence[Span]) -> AbstractContextManager[None]:
    """Where there are several frontiers, an error names the one that it is about."""
    if len(spans) == 1:
        return nullcontext()
    return blaming(f"At the frontier of {span.data.row_names[0]}")
