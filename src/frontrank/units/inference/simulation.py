"""Whole tables, panels included, as they would be in the worlds that could have made them."""

from collections.abc import Sequence

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.caching import cached_property
from frontrank.units.inference.calibration import WORLDS, plausible_worlds
from frontrank.units.inference.laws import Lasting
from frontrank.units.inference.rescoring import Batch, Rescorer, at_frontier_of, owners_of
from frontrank.units.inference.world import World, truths
from frontrank.units.scoring import Scores, in_turn
from frontrank.units.technologies.technology import Span


class Frontiers:
    """The frontiers of some scores, whose data is its own reference and in canonical order.

    With only some of its `spans`, the other rows have a depth of NaN.
    """

    def __init__(self, scores: Scores, spans: Sequence[Span] | None = None) -> None:
        self.data, self.spans = scores.reference, spans or scores.spans
        self.rescorers = [Rescorer(scores.model, span.frontier.points) for span in self.spans]
        scored_rows = np.concatenate([span.rows for span in self.spans])
        self.is_scored = np.isin(np.arange(len(self.data)), scored_rows)

    def depths(self, tables: Floats, rts: str | None = None, of_real_units: bool = False) -> Floats:
        """(replicates, rows): against each of the `tables`, its own rows or the real ones."""
        depths = np.full(tables.shape[:2], np.nan)
        for span, rescorer in zip(self.spans, self.rescorers, strict=True):
            scored = span.data if of_real_units else tables[:, span.rows]
            under = rescorer.under(rts) if rts else rescorer
            depths[:, span.rows] = under.depths(tables[:, span.known], scored)
        return depths

    def observed(self) -> Floats:
        return self.depths(self.data.values[None])[0]


class Simulation:
    """`WORLDS` worlds for each frontier. A row follows those of the frontier that it is scored on.

    In a panel, a unit's inefficiency lasts from period to period as it does in the data. `design`
    (rows, terms) has what may affect inefficiency in the table. In the worlds, nothing does.
    """

    def __init__(
        self, frontiers: Frontiers, design: Floats, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        def worlds_of(place: int) -> list[World]:
            span, rescorer = frontiers.spans[place], frontiers.rescorers[place]
            with at_frontier_of(span, frontiers.spans):
                worlds = plausible_worlds(rescorer, rng, n_jobs, design[span.known])
            # Units fall short on the same path in all periods, so like worlds go together.
            return sorted(worlds, key=lambda world: world.speeds.tolist())

        self.frontiers, self._parts = frontiers, []
        residuals = np.zeros((WORLDS, len(design)))
        found = in_turn(worlds_of, range(len(frontiers.spans)))
        for span, rescorer, worlds in zip(frontiers.spans, frontiers.rescorers, found, strict=True):
            own = np.flatnonzero(np.isin(span.known, span.rows))
            self._parts.append((span, rescorer, own, worlds))
            residuals[:, span.rows] = [world.residuals[own] for world in worlds]
        self._lasting = [Lasting(owners_of(frontiers.data), each) for each in residuals]

    def drawn(self, batch: Batch) -> Floats:
        """Tables (replicates, rows, variables)."""
        return self.tables(batch.world, self.levels(batch))

    def levels(self, batch: Batch) -> Floats:
        """(replicates, rows): each row's place in its law of inefficiency, from 0 to 1."""
        return self._lasting[batch.world].levels(batch.replicates, batch.rng)

    def tables(self, number: int, levels: Floats) -> Floats:
        tables = np.tile(self.frontiers.data.values, (len(levels), 1, 1))
        for span, _, own, worlds in self._parts:
            world = worlds[number]
            tables[:, span.rows] = world.tables(world.inefficiency(levels[:, span.known]))[:, own]
        return tables

    def true_depths(self, number: int, levels: Floats) -> Floats:
        """About those of the `tables`. Off the measure's path, a typical unit stands for all."""
        depths = np.zeros_like(levels)
        for (span, *_, worlds), typical in zip(self._parts, self._typical_depths, strict=True):
            quantiles = worlds[number].law.quantile(levels[:, span.rows])
            depths[:, span.rows] = typical[number] * quantiles
        return depths

    @cached_property
    def _typical_depths(self) -> list[Floats]:
        """For each frontier, (worlds,)."""
        return [
            np.median(truths(worlds, rescorer, rescorer.points)[1], axis=1)
            for _, rescorer, _, worlds in self._parts
        ]
