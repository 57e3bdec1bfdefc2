"""A working set of Afriat inequalities, and its products with vectors.

With w slopes a unit, and w + 1 padded to p:

    x, combined   (units + units·w,)      the levels, then each unit's slopes
    prices        (rows,)                 the bounds on x, then the inequalities
"""

from typing import Any, NamedTuple

from frontrank.core.arrays import Floats, Ints
from frontrank.solvers.interior.compiling import index, kernel, step
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, store, total


class Rows(NamedTuple):
    """own · level_h − other · level_k + (table[entry] − origins[h]) · β_h, for a neighbour k."""

    starts: Ints  # (units + 1,): each unit's first row
    neighbours: Ints  # (rows,), as are the next three
    entries: Ints
    own: Floats
    other: Floats
    table: Floats  # (any, p)
    origins: Floats  # (units, p)


@kernel
def fill_rows(rows: Rows, x: Floats, slopes: Floats, result: Floats) -> None:
    """Gx, bounds first. `slopes` (p,) is scratch that ends in zeros."""
    n_units = len(rows.origins)
    width, inequalities = len(x) // n_units - 1, result[len(x) :]
    _copy(x, result, len(x))
    for unit in range(n_units):
        _copy(x[n_units + unit * width :], slopes, width)
        level = x[unit]
        for row in rows_of(rows, unit):
            rises = lanes(0.0)
            for start in range(0, width, LINE):
                rises = rises + offsets(rows, unit, row, start) * load(slopes, start)
            neighbour = x[index(rows.neighbours[row])]
            inequalities[row] = total(rises) + rows.own[row] * level - rows.other[row] * neighbour


@kernel
def fill_transposed(rows: Rows, prices: Floats, slopes: Floats, combined: Floats) -> None:
    """Gᵀ·prices. `slopes` (p,) is scratch."""
    n_units = len(rows.origins)
    _copy(prices, combined, len(combined))
    width, prices = len(combined) // n_units - 1, prices[len(combined) :]
    for unit in range(n_units):
        for start in range(0, width, LINE):
            sums = lanes(0.0)
            for row in rows_of(rows, unit):
                sums = sums + offsets(rows, unit, row, start) * prices[row]
            store(slopes, start, sums)
        paid, own_slopes = 0.0, combined[n_units + unit * width :]
        for row in rows_of(rows, unit):
            paid += prices[row] * rows.own[row]
            combined[index(rows.neighbours[row])] -= prices[row] * rows.other[row]
        combined[unit] += paid
        for column in range(width):
            own_slopes[column] += slopes[column]


@step
def rows_of(rows: Rows, unit: int) -> range:
    return range(index(rows.starts[unit]), index(rows.starts[unit + 1]))


@step
def offsets(rows: Rows, unit: int, row: int, start: int) -> Any:
    """Subtracted before any product, so that equal inputs give exactly 0 at any slope."""
    size = rows.table.shape[1]
    return load(rows.table, rows.entries[row] * size + start) - load(
        rows.origins, unit * size + start
    )


@step
def _copy(source: Floats, target: Floats, count: int) -> None:
    for place in range(count):
        target[place] = source[place]
