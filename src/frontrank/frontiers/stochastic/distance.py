"""The columns of a distance function, of which production and cost frontiers are special cases.

Noise and inefficiency multiply the scaled columns: the inputs or the outputs that units can change.
With prices, those give way to their value, cost or revenue.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.data.dataset import Dataset

TOTALS = {"input": "cost", "output": "revenue"}
LAST_YEAR = 9999  # a larger number is a code, such as 202401


@dataclass(frozen=True, eq=False)
class DistanceColumns:
    """Each array of flags is (columns,). Prices come last, and are neither inputs nor outputs."""

    orientation: str
    names: tuple[str, ...]
    values: Floats  # (rows, columns)
    is_scaled: Flags
    is_input: Flags
    is_output: Flags

    @classmethod
    def of(cls, data: Dataset, orientation: str) -> Self:
        is_scaled = (data.is_input if orientation == "input" else data.is_output) & ~data.is_fixed
        names, values = np.array(data.variable_names, object), data.values
        flags = np.array([is_scaled, data.is_input, data.is_output])
        priced = [name for name in names[is_scaled] if name in data.prices]
        if priced:
            total = sum(
                data.prices[name] * each
                for name, each in zip(priced, values.T[is_scaled], strict=True)
            )
            names = np.append(TOTALS[orientation], names[~is_scaled])
            values = np.column_stack([total, values[:, ~is_scaled]])
            flags = np.column_stack([flags[:, is_scaled.argmax()], flags[:, ~is_scaled]])
        # Prices under names of their own go with a column that already is a cost or a revenue.
        prices = priced or [name for name in data.prices if name not in data.variable_names]
        return cls(
            orientation,
            (*names, *(f"price of {name}" for name in prices)),
            np.array([*values.T, *(data.prices[name] for name in prices)]).T,
            *np.pad(flags, [(0, 0), (0, len(prices))]),
        )

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, values=np.asfortranarray(self.values[rows]))

    @cached_property
    def logs(self) -> Floats:
        """0 for a value that has none."""
        return np.log(np.where(self.values > 0, self.values, 1.0))

    @property
    def is_price(self) -> Flags:
        return ~(self.is_input | self.is_output)

    @property
    def sign(self) -> float:
        """Which way the scaled columns move as a unit does better."""
        return 1.0 if self.orientation == "output" else -1.0

    @property
    def kind(self) -> str:
        if self.is_price.any():
            return f"{TOTALS[self.orientation]} frontier"
        if self.is_scaled.sum() > 1:
            return f"{self.orientation} distance function"
        if self.orientation == "output":
            return "production frontier"
        return f"frontier of the least {self.names[self.is_scaled.argmax()]}"

    def levels(self, **factors: Floats) -> dict[str, Floats]:
        """Where one column is scaled: its actual value, and that times each factor."""
        if self.is_scaled.sum() > 1:
            return {}
        actual = self.values[:, self.is_scaled.argmax()]
        return {"actual": actual} | {name: actual * each for name, each in factors.items()}


def times(data: Dataset, fitted: Dataset) -> Floats:
    """Each row's time since the first period of the fit: in years, or else in periods."""
    if fitted.periods is None:
        return np.zeros(len(data))
    known = fitted.periods.categories
    if data.periods is not None:
        periods, first = data.periods.categories, fitted.periods.codes.min()
        if _are_years(known) and _are_years(periods):
            return periods.to_numpy(float)[data.periods.codes] - known[first]
        places = known.get_indexer(periods)[data.periods.codes]
        if places.min() >= 0:
            return places - float(first)
    raise DataError(
        "This frontier follows time, so each unit needs one of the reference's periods."
    )


def _are_years(periods: pd.Index) -> bool:
    return periods.dtype.kind in "iu" and np.abs(periods).max() <= LAST_YEAR
