"""The averaged frontiers as a model: what it takes, and what it refuses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import listing, phrase
from frontrank.core.seeds import generator
from frontrank.data.dataset import Dataset
from frontrank.data.shapes import canonical_order, varies
from frontrank.frontiers.stochastic.averaged.circumstances import (
    MOST_TIME_KNOTS,
    Circumstances,
    Context,
)
from frontrank.frontiers.stochastic.averaged.distance import Distance
from frontrank.frontiers.stochastic.averaged.sample import Units
from frontrank.frontiers.stochastic.consensus.fit import Fit
from frontrank.frontiers.stochastic.distance import DistanceColumns
from frontrank.units.addition import Addition
from frontrank.units.technologies.consensus_report import report
from frontrank.units.technologies.stochastic import (
    Stochastic,
    StochasticFrontier,
    context_of,
    refuse_idle,
)
from frontrank.units.technologies.technology import Estimates

LEAST_ROWS, SPARE_ROWS = 10, 6
MOST_CELLS = 20_000_000
LEAST_LASTING_UNITS = 5


@dataclass(frozen=True, eq=False)
class ConsensusFrontier(StochasticFrontier):
    technology: "Consensus"
    fit: Fit
    places: Ints  # of each point among the fit's rows

    @property
    def finds_inefficiency(self) -> bool:
        return True

    def estimates(self, data: Dataset, places: Ints | None) -> Estimates:
        if places is None:
            raise DataError(
                phrase(
                    "{model='consensus'} scores the units that it is fitted to, so it takes no "
                    "{reference=...}. Put all units in one table, or use {model='sfa'}."
                )
            )
        fit, rows = self.fit, self.places[places]
        columns, residuals = self.technology.columns(data, data), fit.residuals[rows]
        table = columns.levels(frontier=np.exp(-columns.sign * residuals))
        table |= {"residual": residuals, "inefficiency": fit.inefficiency[rows]}
        return Estimates(fit.efficiency[rows], table, lambda: fit.belief.take(rows))

    def report(self) -> Addition:
        columns = self.technology.columns(self.points, self.points)
        return report(self.fit, self.points, self.places, columns)


@dataclass(frozen=True)
class Consensus(Stochastic):
    name = "consensus"

    def __post_init__(self) -> None:
        if self.rts not in ("vrs", "crs"):
            raise DataError(
                phrase(
                    "{model='consensus'} learns the returns to scale, or holds them constant with "
                    "{rts='crs'}. For {rts=}, use {model='stoned'}.",
                    rts=self.rts,
                )
            )

    def check(self, data: Dataset) -> None:
        super().check(data)
        columns = self.columns(data, data)
        refuse_idle(data, columns)
        if self.rts != "crs":
            return
        if data.fixed or len(columns.names) < 3 or columns.values.min() < 0:
            raise DataError(
                phrase(
                    "With {rts='crs'}, {model='consensus'} works on ratios, so it needs three or "
                    "more columns, none negative and none fixed. Use {model='stoned'}."
                )
            )
        if (idle := ~_sides(columns)[1].any(axis=1)).any():
            side = "output" if self.orientation == "input" else "input"
            raise DataError(
                f"Every {side} is 0 for {data.describe_rows(idle)}, which leaves no size "
                + phrase("to compare under {rts='crs'}. Drop those rows, or use {rts='vrs'}.")
            )

    def fitted(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> ConsensusFrontier:
        periods = len(reference.rows_by_period()) if self.trend else 1
        terms = len(self.columns(reference, reference).names) + len(reference.context)
        _require_size(len(reference), terms + min(periods, MOST_TIME_KNOTS) - 1)
        order = reference.canonical_rows()
        distance = self._distance(reference.take(order))
        fit = Fit.of(distance, rng or generator(0), not reference.units.is_unique, n_jobs)
        return ConsensusFrontier(self, reference, fit, np.argsort(order))

    def _distance(self, data: Dataset) -> Distance:
        columns, orientation = self.columns(data, data), self.orientation
        bounded, drivers = _sides(columns)
        if self.rts == "crs":
            # Both orientations then give one score, so the side with the mix to learn can drive.
            if drivers.shape[1] == 1:
                bounded, drivers = drivers, bounded
                orientation = "input" if orientation == "output" else "output"
            size = _size(drivers)[:, None]
            bounded, drivers = bounded / size, drivers / size
        sides = [_varying(drivers), _varying(bounded)]
        if all(each.size for each in sides):
            inputs, outputs = sides[:: 1 if orientation == "output" else -1]
            distance = Distance.of(inputs, outputs, orientation, None, self._circumstances(data))
            if distance.spread > 1e-9:
                return distance
        names = np.array(columns.names, object)
        alike = listing(names[columns.is_scaled == bool(sides[0].size)])
        raise DataError(
            f"Units do not differ in {alike}{', size apart' * (self.rts == 'crs')}, so there is no "
            + phrase("frontier to learn. Use {model='dea'}.")
        )

    def _circumstances(self, data: Dataset) -> Circumstances:
        context = [*map(Context.of, _varying(context_of(data).T).T)]
        if data.periods is None or not self.follows_time(data):
            return Circumstances(context)
        units = Units(pd.factorize(data.units)[0])
        lasts = (units.sizes > 1).sum() >= LEAST_LASTING_UNITS
        return Circumstances(context, None, data.periods.codes, units if lasts else None)

    def describe(self) -> str:
        return "consensus of frontiers" + ", constant returns to scale" * (self.rts == "crs")


def _sides(columns: DistanceColumns) -> tuple[Floats, Floats]:
    """The amounts that noise and inefficiency multiply, and those that raise their frontier."""
    values, is_given = columns.values, ~(columns.is_scaled | columns.is_price)
    bounded = values[:, columns.is_scaled]
    if columns.is_price.any():
        # An index of cost over each price is cost over an index of prices.
        bounded = bounded / values[:, columns.is_price]
    # The more there is of a fixed column, the less is needed of those beside it.
    is_beside = columns.is_input if columns.orientation == "input" else columns.is_output
    fixed = [1 / each if each.min() > 0 else -each for each in values.T[is_given & is_beside]]
    return bounded, np.column_stack([values[:, is_given & ~is_beside], *fixed])


def _size(amounts: Floats) -> Floats:
    """Any index will do that doubles with all the amounts, and is never 0."""
    if (is_positive := amounts.all(axis=0)).any():
        return np.exp(np.log(amounts[:, is_positive]).mean(axis=1))
    used = amounts[:, amounts.any(axis=0)]
    return (used / used.mean(axis=0)).mean(axis=1)


def _varying(columns: Floats) -> Floats:
    """In an order that their values set."""
    kept = columns[:, varies(columns)]
    return kept[:, canonical_order(kept)]


def _require_size(rows: int, terms: int) -> None:
    if rows < (needed := max(LEAST_ROWS, terms + SPARE_ROWS)):
        raise DataError(
            f"Too few units: to tell noise from inefficiency with these columns takes {needed:,} "
            f"rows, not {rows:,}."
        )
    if rows * terms > MOST_CELLS:
        raise DataError(
            f"There are {rows:,} rows and {terms:,} columns and periods, and consensus takes "
            f"{MOST_CELLS:,} for the two multiplied. " + phrase("Use {model='sfa'}.")
        )
