"""Newton's system for a working set of Afriat inequalities, solved unit by unit.

A unit's slopes occur in its own rows only, so they are eliminated block by block. One sparse system
in the levels remains: the Schur complement.

A unit's block has a column for each of its w slopes, and one for each of its members: its own
level, and each coupled neighbour's. Blocks are too small to fill vector instructions, so a batch of
`LINE` units is taken at once, and every entry is a line with one lane for each.

`diagonal` and `vector` are laid out as x, and `scaling` (rows,) is without the bounds on x.
"""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function

from frontrank.core.arrays import Floats, Ints
from frontrank.solvers.interior.compiling import index, stage, step
from frontrank.solvers.interior.inequalities import Rows, offsets, rows_of
from frontrank.solvers.interior.sparse_cholesky import Cells
from frontrank.solvers.simplex.basis import LINE, aligned
from frontrank.solvers.simplex.lanes import instruction, lanes, load, store

SPAN = 4  # entries of a row that are summed side by side


class Blocks(NamedTuple):
    """`factors` has each batch's upper triangle, as (columns, columns + SPAN − 1, LINE).

    The slopes' rows are its Cholesky factor, with reciprocals on the diagonal. The members' rows
    are what is left for the Schur complement.
    """

    firsts: Ints  # (units + 1,): in `members`
    members: Ints  # (up to units + rows,)
    sequence: Ints  # (rows,): each unit's rows, the coupled ones first
    units: Ints  # (units,): batch by batch
    n_members: Ints  # (batches,): the most of any of its units
    starts: Ints  # (batches,): in `factors`
    factors: Floats
    sorting: Ints  # scratch, as is `line`
    line: Floats

    @classmethod
    def of(cls, n_units: int, width: int, most_rows: int) -> "Blocks":
        most, batches = n_units * (most_rows + 2), -(-n_units // LINE)
        return cls(
            firsts=np.zeros(n_units + 1, np.int64),
            members=np.empty(most, np.int64),
            sequence=np.empty(most, np.int64),
            units=np.arange(n_units),
            n_members=np.empty(batches, np.int64),
            starts=np.empty(batches, np.int64),
            factors=aligned(1),
            sorting=np.empty(n_units + most_rows + 3, np.int64),
            line=aligned((most_rows + 2) * (width + 1 + LINE) * LINE),
        )


@stage
def couple(rows: Rows, scaling: Floats, weakest: float, blocks: Blocks) -> None:
    """A row whose scaling is at most `weakest` takes its neighbour's level for fixed.

    That hardly changes the direction, and leaves the Schur complement sparser.
    """
    firsts, members, sequence = blocks.firsts, blocks.members, blocks.sequence
    for unit in range(len(blocks.units)):
        count, front, back = firsts[unit] + 1, rows.starts[unit], rows.starts[unit + 1] - 1
        members[count - 1] = unit
        for row in rows_of(rows, unit):
            is_coupled = scaling[row] * rows.other[row] ** 2 > weakest
            members[index(count)] = rows.neighbours[row]
            sequence[index(front)] = sequence[index(back)] = row
            count, front, back = count + is_coupled, front + is_coupled, back - (not is_coupled)
        firsts[unit + 1] = count


@stage
def form_batches(row_starts: Ints, width: int, blocks: Blocks) -> int:
    """Put like units together, and return the floats that their factors need."""
    units, by_rows = blocks.units, blocks.sorting[: len(blocks.units)]
    for unit in range(len(units)):
        units[unit] = unit
    _sort_by_length(row_starts, units, by_rows, blocks.sorting[len(units) :])
    _sort_by_length(blocks.firsts, by_rows, units, blocks.sorting[len(units) :])
    room = 0
    for batch in range(len(blocks.starts)):
        largest = units[min((batch + 1) * LINE, len(units)) - 1]
        blocks.starts[batch], blocks.n_members[batch] = room, _members(blocks, largest)[1]
        _, _, end, length = _batch(blocks, batch, width)
        room += end * length
    return room


@stage
def _sort_by_length(starts: Ints, units: Ints, result: Ints, places: Ints) -> None:
    """A counting sort, which keeps the order of equals."""
    for length in range(len(places)):
        places[length] = 0
    for unit in units:
        places[starts[unit + 1] - starts[unit] + 1] += 1
    for length in range(1, len(places)):
        places[length] += places[length - 1]
    for unit in units:
        length = starts[unit + 1] - starts[unit]
        result[places[length]] = unit
        places[length] += 1


@stage
def eliminate(rows: Rows, diagonal: Floats, scaling: Floats, blocks: Blocks) -> None:
    """Factorise each block. `diagonal` is the system without the inequalities."""
    n_units, size = rows.origins.shape
    width = len(diagonal) // n_units - 1
    for batch in range(len(blocks.starts)):
        units, factor, end, length = _batch(blocks, batch, width)
        shares, scaled = blocks.line[: (end - width) * LINE], blocks.line[(end - width) * LINE :]
        n_rows = _gather_rows(rows, scaling, blocks, units, width, shares, scaled)
        for row in range(width + 1):
            for column in range(row, width + 1, SPAN):
                sums = _products(scaled, size * LINE, n_rows, row, column)
                for each in range(SPAN):
                    store(factor, row * length + (column + each) * LINE, sums[each])
            for member in range(1, end - width):
                entry = load(scaled, ((member - 1) * size + row) * LINE)
                place = row * length + (width + member) * LINE
                store(factor, place, entry * load(shares, member * LINE))
        for lane, unit in enumerate(units):
            for row in range(width + 1):
                own = n_units + unit * width + row if row < width else unit
                factor[index(row * (length + LINE) + lane)] += diagonal[index(own)]
        for row in range(end):
            corner = row * (length + LINE)
            if row > width:
                for place in range(corner, row * length + end * LINE, LINE):
                    store(factor, place, 0.0)
                share = load(shares, (row - width) * LINE)
                store(factor, corner, share * share)
            least_pivot = load(factor, corner) * 1e-15 + 1e-30
            for column in range(row, end, SPAN):
                sums = _products(factor, length, min(row, width), row, column)
                for each in range(SPAN):
                    place = row * length + (column + each) * LINE
                    store(factor, place, load(factor, place) - sums[each])
            if row < width:
                reciprocal = 1.0 / _root(load(factor, corner), least_pivot)
                store(factor, corner, reciprocal)
                for place in range(corner + LINE, row * length + end * LINE, LINE):
                    store(factor, place, load(factor, place) * reciprocal)


@stage
def add_rests(blocks: Blocks, width: int, schur: Cells) -> None:
    """Add what is left of each block to the Schur complement."""
    for batch in range(len(blocks.starts) - 1, -1, -1):  # The last are still in the cache.
        units, factor, _, length = _batch(blocks, batch, width)
        for lane, unit in enumerate(units):
            members, count = _members(blocks, unit)
            for row in range(count):
                own, at = index(members[row]), (width + row) * length + width * LINE + lane
                own_column, own_row = schur.columns[own], schur.rows[own]
                for column in range(row, count):
                    other = index(members[index(column)])
                    cell = max(own_column, schur.columns[other]) + min(own_row, schur.rows[other])
                    schur.values[index(cell)] += factor[index(at + column * LINE)]


@stage
def reduce_rhs(blocks: Blocks, vector: Floats) -> None:
    """Forward substitution in each block, which leaves the levels the Schur complement's side."""
    n_units, line = len(blocks.units), blocks.line
    width = len(vector) // n_units - 1
    for batch in range(len(blocks.starts)):
        units, factor, end, length = _batch(blocks, batch, width)
        _read_slopes(vector[n_units:], units, width, end, line)
        for row in range(width):
            solved = load(line, row * LINE) * load(factor, row * (length + LINE))
            store(line, row * LINE, solved)
            for at in range((row + 1) * LINE, end * LINE, LINE):
                store(line, at, load(line, at) - load(factor, row * length + at) * solved)
        _write_slopes(line, units, width, vector[n_units:])
        for lane, unit in enumerate(units):
            for column, member in enumerate(_members(blocks, unit)[0]):
                vector[index(member)] += line[index((width + column) * LINE + lane)]


@stage
def recover(blocks: Blocks, vector: Floats) -> None:
    """Back substitution in each block, from the solved levels."""
    n_units, line = len(blocks.units), blocks.line
    width = len(vector) // n_units - 1
    for batch in range(len(blocks.starts) - 1, -1, -1):  # The last are still in the cache.
        units, factor, end, length = _batch(blocks, batch, width)
        _read_slopes(vector[n_units:], units, width, end, line)
        for lane, unit in enumerate(units):
            for column, member in enumerate(_members(blocks, unit)[0]):
                line[index((width + column) * LINE + lane)] = vector[index(member)]
        for row in range(width - 1, -1, -1):
            rest = load(line, row * LINE)
            for at in range((end - 1) * LINE, row * LINE, -LINE):
                rest = rest - load(factor, row * length + at) * load(line, at)
            store(line, row * LINE, rest * load(factor, row * (length + LINE)))
        _write_slopes(line, units, width, vector[n_units:])


@step
def _batch(blocks: Blocks, batch: int, width: int) -> tuple[Ints, Floats, int, int]:
    """Its units, its factor, its number of columns, and the floats in a row of the factor."""
    end, units = width + blocks.n_members[batch], blocks.units[batch * LINE :][:LINE]
    return units, blocks.factors[blocks.starts[batch] :], end, (end + SPAN - 1) * LINE


@step
def _members(blocks: Blocks, unit: int) -> tuple[Ints, int]:
    members = blocks.members[blocks.firsts[unit] : blocks.firsts[unit + 1]]
    return members, len(members)


@step
def _gather_rows(
    rows: Rows,
    scaling: Floats,
    blocks: Blocks,
    units: Ints,
    width: int,
    shares: Floats,
    scaled: Floats,
) -> int:
    """Write a batch's rows times the root of their scaling, and return their number.

    `scaled` (rows, p, LINE) is for the slopes and the level, and `shares` (members, LINE) for the
    neighbours' levels. Where a unit has fewer, they get zeros.
    """
    size, n_rows = rows.origins.shape[1], 0
    for unit in units:
        n_rows = max(n_rows, rows.starts[unit + 1] - rows.starts[unit])
    for lane in range(LINE):
        unit = units[min(lane, len(units) - 1)]
        first, n_members = rows.starts[unit], _members(blocks, unit)[1]
        count = (rows.starts[unit + 1] - first) * (lane < len(units))
        for each in range(n_rows):
            row = blocks.sequence[index(first + each)] if each < count else 0
            root = sqrt(scaling[index(row)]) if each < count else 0.0
            for start in range(0, size, LINE):
                place = (each * size + start + lane) * LINE
                store(scaled, place, offsets(rows, unit, row, start) * root)
            scaled[index(place + (width & LINE - 1))] = rows.own[index(row)] * root
            if (each + 1) * LINE < len(shares):
                share = -rows.other[index(row)] * root if each + 1 < n_members else 0.0
                shares[index((each + 1) * LINE + lane)] = share
    for start in range(0, n_rows * size * LINE, LINE * LINE):
        _transpose(scaled, start)
    return n_rows


@step
def _products(matrix: Floats, length: int, count: int, left: int, right: int) -> Any:
    """Σ matrix[i, left] · matrix[i, right : right + SPAN] over i < count."""
    a = b = c = d = lanes(0.0)
    for row in range(count):
        entry, at = load(matrix, row * length + left * LINE), row * length + right * LINE
        a, b = a + entry * load(matrix, at), b + entry * load(matrix, at + LINE)
        c, d = c + entry * load(matrix, at + 2 * LINE), d + entry * load(matrix, at + 3 * LINE)
    return a, b, c, d


@step
def _read_slopes(slopes: Floats, units: Ints, width: int, end: int, line: Floats) -> None:
    """Zeros follow, up to the `end` of the block."""
    for column in range(end):
        store(line, column * LINE, 0.0)
    for lane, unit in enumerate(units):
        for slope in range(width):
            line[index(slope * LINE + lane)] = slopes[index(unit * width + slope)]


@step
def _write_slopes(line: Floats, units: Ints, width: int, slopes: Floats) -> None:
    for lane, unit in enumerate(units):
        for slope in range(width):
            slopes[index(unit * width + slope)] = line[index(slope * LINE + lane)]


@instruction()
def _root(builder: Any, values: Any, least: Any) -> Any:
    """Of the larger of the two."""
    kind = ir.FunctionType(values.type, [values.type])
    root = get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LINE}f64")
    return builder.call(
        root, [builder.select(builder.fcmp_ordered(">", values, least), values, least)]
    )


@instruction(types.none)
def _transpose(builder: Any, floats: Any, start: Any) -> None:
    """The square of `LINE` lines from `start`. Three perfect shuffles do that."""
    first = builder.bitcast(
        builder.gep(floats, [start]), ir.VectorType(ir.DoubleType(), LINE).as_pointer()
    )
    addresses = [builder.gep(first, [start.type(row)]) for row in range(LINE)]
    lines, half = [builder.load(address, align=1) for address in addresses], LINE // 2
    mixes = [
        ir.VectorType(ir.IntType(32), LINE)(
            [side + lane // 2 + lane % 2 * LINE for lane in range(LINE)]
        )
        for side in (0, half)
    ]
    for _ in range(3):
        pairs = zip(lines[:half], lines[half:], strict=True)
        lines = [builder.shuffle_vector(*pair, mix) for pair in pairs for mix in mixes]
    for address, line in zip(addresses, lines, strict=True):
        builder.store(line, address, align=1)
