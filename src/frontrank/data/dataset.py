"""The one description of a problem: checked arrays, one row an observation, by role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.messages import listing
from frontrank.data.shapes import canonical_rows, standardised


@dataclass(frozen=True, eq=False)
class Dataset:
    """Finite numbers under the user's names. `as_dataset` and `read_dataset` check and make one.

    Attributes
    ----------
    inputs, outputs : arrays of shape (rows, inputs) and (rows, outputs)
    input_names, output_names : tuples of str
    units : Index
        The unit of each row. In a panel it repeats.
    periods, groups : Categorical or None
        The period of each row, with the earliest as the first category, and its group.
    bad, context : dicts of arrays of shape (rows,)
        Undesirable outputs, and circumstances that are no inputs.
    prices : dict of arrays of shape (rows,)
        By the name of the priced column.
    fixed : tuple of str
        The inputs and outputs that units cannot change.
    notes : tuple of str
        What was assumed about the rows. Results repeat it among their findings.

    Examples
    --------
    >>> states = fr.load_example()
    >>> data = fr.as_dataset(states[["employment", "water"]], states["gross_product"])
    >>> len(data.take([0, 1])), data.with_inputs([1]).input_names
    (2, ('water',))
    """

    inputs: Floats
    outputs: Floats
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    units: pd.Index
    periods: pd.Categorical | None = None
    groups: pd.Categorical | None = None
    bad: Mapping[str, Floats] = field(default_factory=dict)
    context: Mapping[str, Floats] = field(default_factory=dict)
    prices: Mapping[str, Floats] = field(default_factory=dict)
    fixed: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of_arrays(cls, inputs: Floats, outputs: Floats) -> Self:
        """For arrays of our own making, which need no check."""
        names = (
            tuple(f"{letter}{column + 1}" for column in range(values.shape[1]))
            for letter, values in (("x", inputs), ("y", outputs))
        )
        return cls(inputs, outputs, next(names), next(names), pd.RangeIndex(len(inputs)))

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def cell_count(self) -> int:
        return self.inputs.size + self.outputs.size

    def take(self, rows: Sequence[int] | Ints | Flags) -> Self:
        def of_each(columns: Mapping[str, Floats]) -> dict[str, Floats]:
            return {name: values[rows] for name, values in columns.items()}

        return replace(
            self,
            inputs=self.inputs[rows],
            outputs=self.outputs[rows],
            units=self.units[rows],
            periods=None if self.periods is None else self.periods[rows],
            groups=None if self.groups is None else self.groups[rows],
            bad=of_each(self.bad),
            context=of_each(self.context),
            prices=of_each(self.prices),
        )

    def amounts(self, rows: Ints) -> Self:
        """As `take`, and quicker, with only the numbers that a technical score needs."""
        bad = {name: values[rows] for name, values in self.bad.items()}
        sides = self.inputs[rows], self.outputs[rows], self.input_names, self.output_names
        return type(self)(*sides, pd.RangeIndex(len(rows)), bad=bad, fixed=self.fixed)

    def rows_by_period(self) -> dict[Any, Ints]:
        """From the earliest period on. A cross-section has the one period None."""
        if self.periods is None:
            return {None: np.arange(len(self))}
        return rows_by_label(self.periods, np.arange(len(self)))

    def canonical_rows(self) -> Ints:
        """An order that the values set, for any work in which the user's order might show."""
        codes = [each.codes for each in (self.periods, self.groups) if each is not None]
        further = [*self.bad.values(), *self.context.values(), *self.prices.values(), *codes]
        return canonical_rows(self.outputs, self.inputs, *(each[:, None] for each in further))

    def unit_means(self) -> Self:
        """A panel as a cross-section: each unit's mean over its periods, and its latest group."""
        if self.periods is None:
            return self
        by_time = self.take(np.argsort(self.periods.codes, kind="stable"))
        codes, _ = pd.factorize(by_time.units)
        counts = np.bincount(codes)

        def mean(values: Floats) -> Floats:
            return np.bincount(codes, values) / counts

        def of_each(columns: Mapping[str, Floats]) -> dict[str, Floats]:
            return {name: mean(values) for name, values in columns.items()}

        return replace(
            by_time.take(np.argsort(codes, kind="stable")[counts.cumsum() - 1]),
            inputs=np.column_stack([*map(mean, by_time.inputs.T)]),
            outputs=np.column_stack([*map(mean, by_time.outputs.T)]),
            periods=None,
            bad=of_each(by_time.bad),
            context=of_each(by_time.context),
            prices=of_each(by_time.prices),
        )

    def with_inputs(self, columns: Sequence[int] | Ints) -> Self:
        names = tuple(self.input_names[column] for column in columns)
        dropped = set(self.input_names) - set(names)
        return replace(
            self,
            inputs=np.ascontiguousarray(self.inputs[:, columns]),
            input_names=names,
            prices={name: each for name, each in self.prices.items() if name not in dropped},
            fixed=tuple(name for name in self.fixed if name not in dropped),
        )

    def with_inputs_named(self, names: Sequence[str]) -> Self:
        return self.with_inputs([self.input_names.index(name) for name in names])

    def with_values(self, values: Floats) -> Self:
        inputs, outputs, bad = (
            values[:, each] for each in (self.is_input, self.is_output, self.is_bad)
        )
        return replace(
            self, inputs=inputs, outputs=outputs, bad=dict(zip(self.bad, bad.T, strict=True))
        )

    def without(self, roles: Sequence[str]) -> Self:
        """With no columns in these of the roles "bad", "context" and "group"."""
        return replace(
            self,
            bad={} if "bad" in roles else self.bad,
            context={} if "context" in roles else self.context,
            groups=None if "group" in roles else self.groups,
        )

    def with_scaled_outputs(self) -> Self:
        """Outputs in standard deviations, so that euros and millions of euros give one answer."""
        return replace(self, outputs=self.outputs / self.output_spread)

    @property
    def output_spread(self) -> Floats:
        """Each output's standard deviation; for a constant output, its size (or 1 if it is 0)."""
        spread, size = standardised(self.outputs)[1], np.abs(self.outputs).max(axis=0)
        return np.select([spread > 0, size > 0], [spread, size], 1.0)

    @property
    def variable_names(self) -> tuple[str, ...]:
        return self.input_names + self.output_names + tuple(self.bad)

    @property
    def values(self) -> Floats:
        """(rows, variables), in the order of `variable_names`, as are the flags below."""
        return np.column_stack([self.inputs, self.outputs, *self.bad.values()])

    @cached_property
    def usage(self) -> Floats:
        """The values with the good outputs negated, so that less is better in every column."""
        return np.ascontiguousarray(self.values * self.signs)

    @property
    def signs(self) -> Floats:
        return np.where(self.is_output, -1.0, 1.0)

    @property
    def is_input(self) -> Flags:
        return self._sides == 0

    @property
    def is_output(self) -> Flags:
        """Marks the good ones."""
        return self._sides == 1

    @property
    def is_bad(self) -> Flags:
        return self._sides == 2

    @cached_property
    def _sides(self) -> Ints:
        return np.array(
            [0] * len(self.input_names) + [1] * len(self.output_names) + [2] * len(self.bad)
        )

    @property
    def is_fixed(self) -> Flags:
        return np.array([name in self.fixed for name in self.variable_names])

    @property
    def makes_from_nothing(self) -> Flags:
        """Marks the rows with some output, and neither an input nor a bad output."""
        uses_nothing = ~self.usage[:, ~self.is_output].any(axis=1)
        return np.asarray(uses_nothing & (self.outputs > 0).any(axis=1))

    @property
    def roles(self) -> set[str]:
        """The optional roles that some column has."""
        columns = {"period": self.periods, "group": self.groups, "bad": self.bad}
        columns |= {"context": self.context, "prices": self.prices, "fixed": self.fixed}
        return {role for role, given in columns.items() if given is not None and len(given)}

    def labels(self, rows: Any = slice(None)) -> dict[str, Any]:
        """The leading columns of a table of units: `unit` and, in a panel, `period`."""
        if self.periods is None:
            return {"unit": self.units[rows]}
        return {
            "unit": self.units[rows],
            "period": self.periods.categories[self.periods.codes[rows]],
        }

    @cached_property
    def row_names(self) -> pd.Index:
        """Each row as a sentence names it."""
        if self.periods is None:
            return self.units
        unit, period = (names.astype("str") for names in self.labels().values())
        return unit + " (" + period + ")"

    def describe_rows(self, marked: Any) -> str:
        """The marked rows for a sentence. A panel's go by unit, the most often marked first."""
        marked = np.asarray(marked)
        if self.periods is None:
            return listing(self.units[marked])
        rows = pd.Series(self.row_names[marked]).groupby(self.units[marked], sort=False)
        counts = rows.agg(["first", "size"]).sort_values("size", ascending=False, kind="stable")
        return listing(
            f"{unit} ({size} periods)" if size > 1 else first
            for unit, first, size in counts.itertuples()
        )

    def describe_cells(self, marked: Flags, names: Sequence[str]) -> str:
        """Such as "column 'profit' (rows A and B)", or nothing if no cell is marked."""
        return listing(
            f"column {name!r} (row{'s' * (int(rows.sum()) > 1)} {self.describe_rows(rows)})"
            for name, rows in zip(names, marked.T, strict=True)
            if rows.any()
        )


def rows_by_label(labels: pd.Categorical, order: Ints) -> dict[Any, Ints]:
    """For each label that occurs, from the first category on, its rows in this `order`."""
    order = order[np.argsort(labels.codes[order], kind="stable")]
    codes, starts = np.unique(labels.codes[order], return_index=True)
    parts = np.split(order, starts)[1:]
    return {labels.categories[code]: rows for code, rows in zip(codes, parts, strict=True)}
