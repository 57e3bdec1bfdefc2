"""What a frontier is fitted to, whichever side of the table it bounds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.caching import cached_property


class Units:
    """The unit of each row, where units have several. `codes` count from 0."""

    def __init__(self, labels: Ints) -> None:
        self.codes = np.unique(labels, return_inverse=True)[1]
        self.sizes = np.bincount(self.codes)
        self._order = np.argsort(self.codes, kind="stable")
        self._starts = self.sizes.cumsum() - self.sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def sums(self, values: Floats, axis: int = -1) -> Floats:
        return np.add.reduceat(values.take(self._order, axis), self._starts, axis)

    def means(self, columns: Floats) -> Floats:
        """From (rows, columns) to (units, columns)."""
        return self.sums(columns, 0) / self.sizes[:, None]


@dataclass(frozen=True, eq=False)
class Sample:
    """target = frontier(logs) + shifts · their coefficients − inefficiency + noise.

    `target` is (rows,), with mean 0 and standard deviation 1. The rest are (rows, columns) and
    centred. The frontier rises in each of the `logs`. The `shifts` may move it either way, and are
    scaled so that each coefficient is standard normal before the data is seen. The log of the
    errors' scale is linear in the `spreads`, which have a standard deviation of about 1.
    """

    target: Floats
    logs: Floats
    shifts: Floats
    spreads: Floats
    units: Units | None = None

    @classmethod
    def plain(cls, target: Floats, logs: Floats) -> Self:
        return cls(target, logs, logs[:, :0], logs[:, :0])

    def __len__(self) -> int:
        return len(self.target)

    @property
    def unit_count(self) -> int:
        return len(self.units or self)

    @cached_property
    def size(self) -> Floats:
        """What the `logs` have in common, with a standard deviation of 1."""
        standard = self.logs / np.maximum(self.logs.std(axis=0), 1e-12)
        common = standard @ np.maximum(standard.T @ standard.sum(axis=1), 1e-9)
        return common / max(common.std(), 1e-12)

    @cached_property
    def error_sizes(self) -> tuple[float, float]:
        """A first guess at the standard deviations of the rows' own errors and of lasting ones."""
        design = np.column_stack([np.ones(len(self)), self.logs, self.shifts])
        gram = design.T @ design + 0.1 * np.eye(design.shape[1])
        rest = self.target - design @ np.linalg.solve(gram, self.target @ design)
        lasting = (
            (self.units.sums(rest) / self.units.sizes)[self.units.codes] if self.units else 0 * rest
        )
        doubt = design.shape[1] / (4 * len(self) + design.shape[1]) / 4
        return float(np.sqrt((rest - lasting).var() + doubt)), float(np.sqrt(lasting.var() + doubt))

    def take(self, rows: Ints) -> Self:
        """`rows` rise, as those of `some_rows` do."""
        if len(rows) == len(self):
            return self
        columns = self.target[rows], self.logs[rows], self.shifts[rows], self.spreads[rows]
        return type(self)(*columns, Units(self.units.codes[rows]) if self.units else None)

    def some_rows(self, most: int, rng: np.random.Generator) -> Ints:
        """About `most` rows by lot, as whole units, or all if there are no more."""
        if len(self) <= most:
            return np.arange(len(self))
        codes = self.units.codes if self.units else np.arange(len(self))
        count = min(max(most * self.unit_count // len(self), 50), self.unit_count)
        return np.flatnonzero(np.isin(codes, rng.choice(self.unit_count, count, replace=False)))

    def with_spreads(self, columns: Floats) -> Self:
        return replace(self, spreads=np.hstack([self.spreads, columns]))
