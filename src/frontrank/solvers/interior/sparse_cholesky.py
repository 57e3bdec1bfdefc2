"""The Cholesky factor of a sum of small dense blocks, in tiles that skip most of its zeros.

The upper triangle is stored by strips of `STRIP` columns, each strip row by row. A tile is `TILE`
rows of a strip, and stays in registers while earlier rows are taken from it. Tiles that are 0
throughout are never touched.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

from frontrank.core.arrays import Floats, Ints
from frontrank.solvers.interior.cholesky import extend
from frontrank.solvers.interior.compiling import index, kernel, stage, step
from frontrank.solvers.interior.ordering import BITS, Graph, order_by_degree
from frontrank.solvers.simplex.basis import aligned
from frontrank.solvers.simplex.lanes import lowest_bit, total
from frontrank.solvers.simplex.strips import STRIP, less, load_strip, store_strip

TILE = 4
BAND = 128 // STRIP  # strips, whose rows stay in the cache while all later strips take them


class Cells(NamedTuple):
    """The entry of two nodes is `values[max(their columns) + min(their rows)]`."""

    values: Floats
    columns: Ints  # (nodes,), as is `rows`
    rows: Ints


class Factor(NamedTuple):
    """After the sparse nodes come those of a border. `size` counts both, padded to whole strips."""

    cells: Cells
    graph: Graph
    order: Ints  # (size,): the node at each place
    by_tile: Ints  # (size / TILE, words): the earlier rows that reach these columns, as bits
    by_strip: Ints  # (size / STRIP, words)
    corners: Floats  # (size / TILE, TILE, TILE): the diagonal blocks, as in `cholesky`
    line: Floats  # (size,): scratch

    @classmethod
    def of(cls, n_sparse: int, border: int) -> "Factor":
        size = n_sparse + border + -(n_sparse + border) % STRIP
        order, keys = np.arange(size), np.empty(n_sparse, np.int64)
        earlier, touching, (left, clique), by_tile, by_strip = (
            np.empty((count, -(-size // BITS)), np.int64)
            for count in (n_sparse, n_sparse, 2, size // TILE, size // STRIP)
        )
        return cls(
            Cells(aligned(size * (size + STRIP) // 2), *np.empty((2, n_sparse + border), np.int64)),
            Graph(order[:n_sparse], earlier, touching, left, clique, keys),
            order,
            by_tile,
            by_strip,
            np.empty((size // TILE, TILE, TILE)),
            aligned(size),
        )

    def inverse_diagonal(self) -> Floats:
        """Of the inverse matrix, at the sparse nodes."""
        upper = np.zeros((len(self.order),) * 2)
        for strip, words in enumerate(self.by_strip):
            first, end = STRIP * strip, STRIP * (strip + 1)
            rows = self.cells.values[_start(strip, 0) : _start(strip, end)].reshape(end, STRIP)
            filled = np.unpackbits(words.view(np.uint8), bitorder="little")[:first].nonzero()[0]
            upper[filled, first:end] = rows[filled]
            upper[first:end, first:end] = np.triu(rows[first:])
        np.fill_diagonal(upper, 1 / self.corners.diagonal(axis1=1, axis2=2).ravel())
        inverse = dtrtri(upper.T, lower=True, overwrite_c=True)[0]
        return np.einsum("ij,ij->j", inverse, inverse)[self.graph.order.argsort()]


@step
def lay_out(firsts: Ints, members: Ints, border: Floats, factor: Factor) -> None:
    """Make room for blocks on the nodes `members[firsts[i] : firsts[i + 1]]`, and fill it with 0.

    `border` is (its nodes, sparse nodes), and has the identity in its corner. The sparse nodes are
    then solved for their matrix less borderᵀ·border, which would be dense.
    """
    cells, graph, order, by_tile, by_strip, _, _ = factor
    sparse, earlier, values = order_by_degree(firsts, members, graph), graph.earlier, cells.values
    for place in range(len(order)):
        tile, strip, node = place // TILE, place // STRIP, order[place]
        first = 0 if len(earlier) <= node < len(cells.rows) else sparse
        for word in range(by_tile.shape[1]):
            bits = ~_before(first, word) | (earlier[node, word] if node < len(earlier) else 0)
            by_tile[tile, word] = bits | (by_tile[tile, word] if place % TILE else 0)
            by_strip[strip, word] = bits | (by_strip[strip, word] if place % STRIP else 0)
        if node < len(cells.rows):
            cells.columns[node], cells.rows[node] = _start(strip, 0) + place % STRIP, STRIP * place
    for strip in range(len(by_strip)):
        for row in range(0, STRIP * (strip + 1), TILE):
            if _is_filled(factor, strip, row):
                for cell in range(TILE * STRIP):
                    values[index(_start(strip, row) + cell)] = 0.0
    for row in range(len(border)):
        for node in range(len(earlier)):
            values[cells.columns[len(earlier) + row] + cells.rows[node]] = border[row, node]
    for place in range(len(earlier), len(order)):
        values[_start(place // STRIP, place) + place % STRIP] = 1.0


@stage
def factorise(factor: Factor) -> None:
    for top in range(0, len(factor.by_strip), BAND):
        _factorise_band(factor, top)


@step
def _factorise_band(factor: Factor, top: int) -> None:
    values = factor.cells.values
    for strip in range(top, len(factor.by_strip)):
        for row in range(STRIP * top, STRIP * min(top + BAND, strip + 1), TILE):
            if not _is_filled(factor, strip, row):
                continue
            at, own = _start(strip, row), _start(row // STRIP, 0) + row % STRIP
            a, b = load_strip(values, at), load_strip(values, at + STRIP)
            c, d = load_strip(values, at + 2 * STRIP), load_strip(values, at + 3 * STRIP)
            for word in range((row + BITS - 1) >> 6):
                bits = factor.by_tile[index(row >> 2), word] & factor.by_strip[index(strip), word]
                bits &= _before(row, word)
                shares, rows = own + STRIP * BITS * word, _start(strip, BITS * word)
                while bits:
                    above, bits = STRIP * lowest_bit(bits), bits & bits - 1
                    taken, share = load_strip(values, rows + above), shares + above
                    a = less(a, taken, values[index(share)])
                    b = less(b, taken, values[index(share + 1)])
                    c = less(c, taken, values[index(share + 2)])
                    d = less(d, taken, values[index(share + 3)])
            corner = factor.corners[row // TILE]
            if row // STRIP == strip:
                for each in range(TILE):
                    corner[each, each] = abs(values[at + row % STRIP + each * (STRIP + 1)])
                store_strip(values, at, a, 1.0)
                store_strip(values, at + STRIP, b, 1.0)
                store_strip(values, at + 2 * STRIP, c, 1.0)
                store_strip(values, at + 3 * STRIP, d, 1.0)
                for each in range(TILE):
                    least_pivot = max(1e-15 * corner[each, each], 1e-30)
                    for other in range(each + 1):
                        corner[each, other] = values[at + row % STRIP + STRIP * other + each]
                    extend(corner, each, least_pivot)
                a, b = load_strip(values, at), load_strip(values, at + STRIP)
                c, d = load_strip(values, at + 2 * STRIP), load_strip(values, at + 3 * STRIP)
            a = store_strip(values, at, a, corner[0, 0])
            b = store_strip(values, at + STRIP, less(b, a, corner[1, 0]), corner[1, 1])
            c = less(less(c, a, corner[2, 0]), b, corner[2, 1])
            c = store_strip(values, at + 2 * STRIP, c, corner[2, 2])
            d = less(less(less(d, a, corner[3, 0]), b, corner[3, 1]), c, corner[3, 2])
            store_strip(values, at + 3 * STRIP, d, corner[3, 3])


@kernel
def solve(factor: Factor, vector: Floats) -> None:
    """Overwrite `vector` (sparse nodes,) with the solution."""
    (values, _, _), _, order, _, by_strip, corners, line = factor
    for place in range(len(order)):
        line[place] = vector[order[place]] if place < len(vector) else 0.0
    for strip in range(len(by_strip)):
        first = STRIP * strip
        rests = load_strip(line, first)
        for word in range((first + BITS - 1) >> 6):
            bits = by_strip[strip, word] & _before(first, word)
            while bits:
                row, bits = BITS * word + lowest_bit(bits), bits & bits - 1
                rests = less(rests, load_strip(values, _start(strip, row)), line[index(row)])
        store_strip(line, first, rests, 1.0)
        for row in range(first, first + STRIP):
            line[index(row)] *= corners[index(row >> 2), row & 3, row & 3]
            for later in range(row + 1, first + STRIP):
                entry = values[index(_start(strip, row) + later - first)]
                line[index(later)] -= entry * line[index(row)]
    for strip in range(len(by_strip) - 1, -1, -1):
        first = STRIP * strip
        for row in range(first + STRIP - 1, first - 1, -1):
            line[index(row)] *= corners[index(row >> 2), row & 3, row & 3]
            for sooner in range(first, row):
                entry = values[index(_start(strip, sooner) + row - first)]
                line[index(sooner)] -= entry * line[index(row)]
        low, high = load_strip(line, first)
        for word in range((first + BITS - 1) >> 6):
            bits = by_strip[strip, word] & _before(first, word)
            while bits:
                row, bits = BITS * word + lowest_bit(bits), bits & bits - 1
                entries = load_strip(values, _start(strip, row))
                line[index(row)] -= total(entries[0] * low + entries[1] * high)
    for place in range(len(vector)):
        vector[order[place]] = line[place]


@step
def _start(strip: int, row: int) -> int:
    return STRIP * (STRIP // 2 * strip * (strip + 1) + row)


@step
def _before(place: int, word: int) -> int:
    """The bits of this word that stand for earlier places."""
    count = place - BITS * word
    return -1 if count >= BITS else (1 << max(count, 0)) - 1


@step
def _is_filled(factor: Factor, strip: int, row: int) -> bool:
    bits = factor.by_strip[index(strip), index(row >> 6)] >> (row & 63)
    return row >= STRIP * strip or bits & (1 << TILE) - 1 != 0
