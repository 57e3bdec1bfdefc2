"""The user's table as the frontiers see it: the columns that vary, as distance functions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.messages import listing
from frontrank.data.dataset import Dataset
from frontrank.data.shapes import canonical_order, varies
from frontrank.frontiers.stochastic.averaged.circumstances import Circumstances, Context
from frontrank.frontiers.stochastic.averaged.distance import Distance
from frontrank.frontiers.stochastic.averaged.sample import Units
from frontrank.variables.consensus.swings import swings_mislead, without_swings
from frontrank.variables.sides import INPUTS, Side

MOST_CIRCUMSTANCES = 200
# Rows with identical inputs count as one unit if that leaves so many, and at most this part of all.
LEAST_REPEATED_UNITS, MOST_DISTINCT_PART = 12, 2 / 3


class Problem:
    """`data` faces the `side` that is ranked. `names` are those of its ranked columns that vary."""

    def __init__(self, data: Dataset, side: Side) -> None:
        self.data, self.side, self.varying = data, side, varies(data.inputs)
        if not self.varying.any():
            raise DataError(
                f"Every unit has the same {listing(data.input_names)}, so there is nothing to "
                f"rank. Choose {side.noun}s that vary."
            )
        self.names = np.array(data.input_names, dtype=object)[self.varying]
        self.amounts = data.inputs[:, self.varying]
        self.bounded = _varying(dict(zip(data.output_names, data.outputs.T, strict=True)))
        self.bad = _varying({**data.bad})
        self.context = {
            name: Context.of(each)
            for name, each in _varying({**data.context}).items()
            # The periods' own shifts already hold whatever all units share in a period.
            if any(np.ptp(each[rows]) for rows in data.rows_by_period().values())
        }
        self.distinct_rows = len(np.unique(self._row_marks))
        self.circumstances = self._circumstances()
        self.ignores_swings = False
        self.joint = self._distance([*self.bounded.values()], side.other, [*self.bad.values()])
        if self.joint.spread < 1e-9:
            raise DataError(
                f"Taken together, {listing(data.output_names)} come to the same for every unit, so "
                f"no {side.noun} can explain them. Rank for one {side.other} that varies."
            )
        if data.periods is not None and swings_mislead(self.joint):
            self.ignores_swings, self.joint = True, without_swings(self.joint)

    @cached_property
    def separate(self) -> dict[str, Distance]:
        """Each bounded column alone, unless that is the joint problem."""
        if not self.bounded or (len(self.bounded) == 1 and not any(self.joint.traded)):
            return {}
        first = self._distance([*self.bounded.values()][:1], self.side.other)
        return {name: first.bounding(amount) for name, amount in self.bounded.items()}

    @cached_property
    def emitted(self) -> dict[str, Distance]:
        """Each bad output, which like a cost lies above a frontier that rises in the inputs."""
        names = self.bad if self.side is INPUTS else []
        return {name: self._distance([self.bad[name]], "input") for name in names}

    @property
    def frontier_name(self) -> str:
        bounded = [*self.bounded] if len(self.bounded) == 1 else [f"{self.side.other} index"]
        return f"the {self.side.extreme} {bounded[0]}"

    @property
    def group_names(self) -> list[str]:
        codes, groups = self.circumstances.groups, self.data.groups
        return [] if codes is None or groups is None else [*groups.categories[np.unique(codes)]]

    def for_all(self, values: np.ndarray, constant: object) -> np.ndarray:
        """Widen the last axis from the columns that vary to all, filling in for constant ones."""
        widened = np.full((*values.shape[:-1], len(self.varying)), constant, dtype=values.dtype)
        widened[..., self.varying] = values
        return widened

    def _distance(
        self, bounded: list[Floats], orientation: str, bad: list[Floats] | None = None
    ) -> Distance:
        inputs, outputs = (self.amounts, np.column_stack(bounded))[
            :: 1 if orientation == "output" else -1
        ]
        distance = Distance.of(
            inputs, outputs, orientation, np.column_stack(bad) if bad else None, self.circumstances
        )
        return without_swings(distance) if self.ignores_swings else distance

    @cached_property
    def _row_marks(self) -> Floats:
        """Equal for rows with identical amounts."""
        ranks = pd.DataFrame(self.amounts).rank().to_numpy()
        return (ranks * np.cos(np.arange(1, ranks.shape[1] + 1) ** 1.5)).sum(axis=1)

    def _circumstances(self) -> Circumstances:
        data = self.data
        groups, periods = (
            None if each is None or len(np.unique(each.codes)) < 2 else each.codes
            for each in (data.groups, data.periods)
        )
        count = len(self.context) + (0 if groups is None else len(np.unique(groups)))
        if count > MOST_CIRCUMSTANCES:
            raise DataError(
                f"There are {count:,} groups and context columns, and the limit is "
                f"{MOST_CIRCUMSTANCES}. Merge small groups, or leave some columns out."
            )
        known = Circumstances([*self.context.values()], groups, periods)
        if data.periods is not None and data.units.has_duplicates:
            return replace(known, units=Units(pd.factorize(data.units)[0]))
        if LEAST_REPEATED_UNITS <= self.distinct_rows <= MOST_DISTINCT_PART * len(data):
            return replace(known, units=Units(pd.factorize(self._row_marks)[0]))
        return known


def _varying(columns: dict[str, Floats]) -> dict[str, Floats]:
    """In an order that their values set."""
    names = [name for name, values in columns.items() if varies(values)]
    if not names:
        return {}
    order = canonical_order(np.column_stack([columns[name] for name in names]))
    return {names[place]: columns[names[place]] for place in order}
