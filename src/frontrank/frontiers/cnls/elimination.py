"""Newton's system for a working set of Afriat inequalities, solved unit by unit.

A unit's slopes occur in its own rows only, so they are eliminated block by block. So is its level,
unless another unit's row is coupled to it. One dense system in the other levels remains: the Schur
complement.

With w slopes a unit, and w + 1 padded to p:

    x, vector, combined   (units + units·w,)      the levels, then each unit's slopes
    prices, scaling       (rows,)                 without the bounds on x

A unit's block has a column for each slope, for its level, and for each coupled neighbour's level.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.vectors import kernel, step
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


class Blocks(NamedTuple):
    """Each unit's Cholesky factor: upper triangular, with reciprocals on the diagonal."""

    factors: Floats  # one block after another, each (w + 1, its columns padded)
    starts: Ints  # (units + 1,): in `factors`
    firsts: Ints  # (units + 1,): in the next two, where each unit comes before its coupled rows
    coupled: Ints  # (units + rows,): which of the unit's rows that is
    targets: Ints  # (units + rows,): the place of its level in the Schur complement, or −1
    places: Ints  # (units,): the same by unit
    plain: Floats  # (units·p,): scratch, a unit's rows in its slopes and level
    scaled: Floats  # (units·p,): the same times their scaling
    line: Floats  # (w + 1 + units, padded): scratch, one value for each column


@kernel
def fill_rows(rows: Rows, x: Floats, slopes: Floats, result: Floats) -> None:
    """Gx, bounds first. `slopes` (p,) is scratch that ends in zeros."""
    n_units = len(rows.origins)
    width, inequalities = len(x) // n_units - 1, result[len(x) :]
    _copy(x, result, len(x))
    for unit in range(n_units):
        _copy(x[n_units + unit * width :], slopes, width)
        level = x[unit]
        for row in _rows_of(rows, unit):
            rises = lanes(0.0)
            for start in range(0, width, LINE):
                rises = rises + _offsets(rows, unit, row, start) * load(slopes, start)
            neighbour = x[_index(rows.neighbours[row])]
            inequalities[row] = total(rises) + rows.own[row] * level - rows.other[row] * neighbour


@kernel
def add_transposed(rows: Rows, prices: Floats, slopes: Floats, combined: Floats) -> None:
    """Add Gᵀ·prices to `combined`. `slopes` (p,) is scratch."""
    n_units = len(rows.origins)
    width = len(combined) // n_units - 1
    for unit in range(n_units):
        for start in range(0, width, LINE):
            sums = lanes(0.0)
            for row in _rows_of(rows, unit):
                sums = sums + _offsets(rows, unit, row, start) * prices[row]
            store(slopes, start, sums)
        paid, own_slopes = 0.0, combined[n_units + unit * width :]
        for row in _rows_of(rows, unit):
            paid += prices[row] * rows.own[row]
            combined[_index(rows.neighbours[row])] -= prices[row] * rows.other[row]
        combined[unit] += paid
        for column in range(width):
            own_slopes[column] += slopes[column]


@kernel
def couple(rows: Rows, scaling: Floats, width: int, weakest: float, blocks: Blocks) -> int:
    """Lay out the blocks, and return the number of levels in the Schur complement.

    A row whose scaling is at most `weakest` takes its neighbour's level for fixed, which hardly
    changes the direction. At 0, the Schur complement has every level.
    """
    places, firsts, count = blocks.places, blocks.firsts, 0
    for unit in range(len(places)):
        places[unit] = not weakest
    for unit in range(len(places)):
        blocks.targets[count] = unit
        count += 1
        for row in _rows_of(rows, unit):
            blocks.coupled[count] = np.int64(row) - rows.starts[unit]
            blocks.targets[count] = rows.neighbours[row]
            is_coupled = scaling[row] * rows.other[row] ** 2 > weakest
            places[_index(rows.neighbours[row])] |= is_coupled
            count += is_coupled
        firsts[unit + 1], columns = count, width + count - firsts[unit]
        blocks.starts[unit + 1] = blocks.starts[unit] + (width + 1) * (columns + -columns % LINE)
    n_dense = 0
    for unit in range(len(places)):
        places[unit], n_dense = (n_dense if places[unit] else -1), n_dense + places[unit]
    for each in range(count):
        blocks.targets[each] = places[blocks.targets[each]]
    return n_dense


@kernel
def eliminate(rows: Rows, diagonal: Floats, scaling: Floats, blocks: Blocks, schur: Floats) -> None:
    """Factorise each block, and add what is left of it to the lower triangle of `schur`.

    `diagonal` (len(x),) is the system without the inequalities.
    """
    n_units, line = len(rows.origins), blocks.line
    width = len(diagonal) // n_units - 1
    for unit in range(n_units):
        factor, length, n_pivots, targets = _block(blocks, unit, width)
        _write_block(rows, diagonal, scaling, blocks, unit, factor, length)
        # Each pivot's row is taken from all later ones at once: those do not wait on each other.
        for row in range(n_pivots):
            own = factor[row * length :]
            reciprocal = 1.0 / sqrt(max(own[row], line[row]))
            for start in range(row - row % LINE, length, LINE):
                entries = load(own, start) * reciprocal
                store(own, start, entries)
                for later in range(row + 1, min(width + 1, start + LINE)):
                    place = later * length + start
                    store(factor, place, load(factor, place) - entries * own[_index(later)])
            own[row] = reciprocal

        for row in range(n_pivots, width + len(targets)):
            for start in range(row - row % LINE, length, LINE):
                if row == width:
                    store(line, start, load(factor, row * length + start))
                else:
                    store(line, start, 0.0 - _combined(factor, length, row, start, n_pivots))
            target = targets[row - width]
            if row > width:
                own_row = rows.starts[unit] + blocks.coupled[blocks.firsts[unit] + row - width]
                schur[target, target] += scaling[own_row] * rows.other[own_row] ** 2
            for column in range(row, width + len(targets)):
                other = targets[_index(column - width)]
                cell = _index(max(target, other)), _index(min(target, other))
                schur[cell] += line[_index(column)]


@step
def _rows_of(rows: Rows, unit: int) -> range:
    return range(_index(rows.starts[unit]), _index(rows.starts[unit + 1]))


@step
def _offsets(rows: Rows, unit: int, row: int, start: int) -> Any:
    """Subtracted before any product, so that equal inputs give exactly 0 at any slope."""
    size = rows.table.shape[1]
    return load(rows.table, rows.entries[row] * size + start) - load(
        rows.origins, unit * size + start
    )


@step
def _block(blocks: Blocks, unit: int, width: int) -> tuple[Floats, int, int, Ints]:
    """A unit's factor, the length of its rows, its number of pivots, and its targets."""
    targets = blocks.targets[blocks.firsts[unit] : blocks.firsts[unit + 1]]
    factor = blocks.factors[blocks.starts[unit] : blocks.starts[unit + 1]]
    columns = width + len(targets)
    return factor, columns + -columns % LINE, width + (targets[0] < 0), targets


@step
def _write_block(
    rows: Rows,
    diagonal: Floats,
    scaling: Floats,
    blocks: Blocks,
    unit: int,
    factor: Floats,
    length: int,
) -> None:
    """Give `factor` the rows of a unit's slopes and level, and `line` their least pivots."""
    (n_units, size), first = rows.origins.shape, rows.starts[unit]
    width, count = len(diagonal) // n_units - 1, rows.starts[unit + 1] - first
    plain, scaled = blocks.plain, blocks.scaled
    for each in range(count):
        weight = scaling[_index(first + each)]
        for start in range(0, size, LINE):
            offsets = _offsets(rows, unit, _index(first + each), start)
            store(plain, each * size + start, offsets)
            store(scaled, each * size + start, offsets * weight)
        plain[_index(each * size + width)] = rows.own[_index(first + each)]
        scaled[_index(each * size + width)] = rows.own[_index(first + each)] * weight
    # Four rows at a time share each load. Any past the last go first to its place.
    for row in range(0, width + 1, 4):
        for start in range(row - row % LINE, size, LINE):
            a = b = c = d = lanes(0.0)
            for each in range(count):
                entries, at = load(plain, each * size + start), each * size + row
                a, b = a + entries * scaled[_index(at)], b + entries * scaled[_index(at + 1)]
                c, d = c + entries * scaled[_index(at + 2)], d + entries * scaled[_index(at + 3)]
            store(factor, min(row + 3, width) * length + start, d)
            store(factor, min(row + 2, width) * length + start, c)
            store(factor, min(row + 1, width) * length + start, b)
            store(factor, row * length + start, a)
    for row in range(width + 1):
        if length > size:
            store(factor, (row + 1) * length - LINE, 0.0)
        place = _index(row * length + row)
        factor[place] += diagonal[_index(n_units + unit * width + row if row < width else unit)]
        blocks.line[row] = max(1e-15 * factor[place], 1e-30)
    for column in range(1, blocks.firsts[unit + 1] - blocks.firsts[unit]):
        each = blocks.coupled[blocks.firsts[unit] + column]
        share = -rows.other[first + each]
        for row in range(width + 1):
            factor[_index(row * length + width + column)] = (
                share * scaled[_index(each * size + row)]
            )


@step
def _combined(factor: Floats, length: int, column: int, start: int, count: int) -> Any:
    """Σ factor[i, column] · factor[i, start : start + LINE] over i < count."""
    even = odd = lanes(0.0)
    for pair in range(count // 2):
        at = 2 * pair * length
        even = even + load(factor, at + start) * factor[_index(at + column)]
        odd = odd + load(factor, at + length + start) * factor[_index(at + length + column)]
    if count % 2:
        at = (count - 1) * length
        even = even + load(factor, at + start) * factor[_index(at + column)]
    return even + odd


@kernel
def reduce_rhs(blocks: Blocks, vector: Floats, dense: Floats) -> None:
    """Forward substitution in each block. The Schur complement's share is added to `dense`."""
    n_units, line = len(blocks.places), blocks.line
    width = len(vector) // n_units - 1
    for unit in range(n_units):
        factor, length, n_pivots, targets = _block(blocks, unit, width)
        slopes = vector[n_units + unit * width :]
        for start in range(0, length, LINE):
            store(line, start, 0.0)
        for row in range(n_pivots):
            given = slopes[row] if row < width else vector[unit]
            solved = (given + line[row]) * factor[_index(row * length + row)]
            for start in range(row - row % LINE, length, LINE):
                store(line, start, load(line, start) - load(factor, row * length + start) * solved)
            if row < width:
                slopes[row] = solved
            else:
                vector[unit] = solved
        if n_pivots == width:
            line[width] += vector[unit]
        for each in range(n_pivots - width, len(targets)):
            dense[_index(targets[_index(each)])] += line[_index(width + each)]


@kernel
def recover(blocks: Blocks, vector: Floats, dense: Floats) -> None:
    """Back substitution in each block, from the solved levels in `dense`."""
    n_units, line, rests = len(blocks.places), blocks.line, blocks.plain
    width = len(vector) // n_units - 1
    for unit in range(n_units):
        factor, length, n_pivots, targets = _block(blocks, unit, width)
        slopes = vector[n_units + unit * width :]
        for start in range(0, length, LINE):
            store(line, start, 0.0)
        for each in range(n_pivots - width, len(targets)):
            line[_index(width + each)] = dense[_index(targets[_index(each)])]
        for row in range(n_pivots):
            known = lanes(0.0)
            for start in range(n_pivots - n_pivots % LINE, length, LINE):
                known = known + load(factor, row * length + start) * load(line, start)
            rests[row] = (slopes[row] if row < width else vector[unit]) - total(known)
        for row in range(n_pivots - 1, -1, -1):
            solved = line[_index(row)] = rests[_index(row)] * factor[_index(row * length + row)]
            for earlier in range(row):
                rests[earlier] -= factor[_index(earlier * length + row)] * solved
        _copy(line, slopes, width)
        vector[unit] = line[width]


@step
def _copy(source: Floats, target: Floats, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


@step
def _index(place: int) -> Any:
    """Unsigned, which spares numba's test for an index from the end."""
    return np.uint64(place)
