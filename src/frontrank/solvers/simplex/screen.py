"""Price many columns in 16-bit integers, in one pass that stays in the processor's cache.

The error has a known bound. So the screen can prove that a reduced cost is positive, and prices
exactly the few that it cannot tell from zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.solvers.simplex.basis import aligned, inlined_kernel, inner_kernel

Shorts = NDArray[np.int16]

TILE = 256
LEAST_ENTRIES = 30_000  # fewer are priced sooner in full
LARGEST = 2**15 - 1
DOUBTS_PER_TILE = 8  # on average; with more, all are priced sooner in full


class Tiles(NamedTuple):
    """The columns, each scaled so that its largest entry is `LARGEST`. Threads may share them."""

    entries: Shorts  # (tiles, rows, TILE); no tiles if there is no screen
    least_size: float  # the smallest of those entries before scaling


class Screen(NamedTuple):
    tiles: Tiles
    duals: Shorts  # (rows,): scratch, as are the next two
    products: Shorts  # (TILE,)
    lowest: Shorts  # (candidates,)


def tiles_of(columns: Floats) -> Tiles:
    rows, width = columns.shape
    if columns.size < LEAST_ENTRIES:
        return no_tiles(rows)
    sizes = np.abs(columns).max(axis=0)
    sizes[sizes == 0] = 1.0
    rounded = np.rint(columns / sizes * LARGEST).astype(np.int16)
    padded = np.pad(rounded, ((0, 0), (0, -width % TILE)))
    entries = _shorts(padded.shape[1] // TILE, rows, TILE)
    entries[:] = padded.reshape(rows, -1, TILE).transpose(1, 0, 2)
    return Tiles(entries, float(sizes.min()))


def no_tiles(rows: int) -> Tiles:
    return Tiles(np.empty((0, rows, TILE), np.int16), 1.0)


def screen_for(tiles: Tiles, candidates: int) -> Screen:
    duals, lowest = np.empty(tiles.entries.shape[1], np.int16), np.empty(candidates, np.int16)
    return Screen(tiles, duals, _shorts(TILE) if len(tiles.entries) else duals, lowest)


def _shorts(*shape: int) -> Shorts:
    return aligned(*shape[:-1], shape[-1] // 4).view(np.int16)


@inner_kernel
def screened(
    screen: Screen,
    columns: Floats,
    duals: Floats,
    bound: float,
    places: Ints,
    barred: Flags,
    chosen: Ints,
) -> int:
    """Look among the usable columns with no place in the pool, which have no costs.

    If the product of some with the duals is under `-bound`, it fills `chosen` with the lowest and
    returns how many. It returns 0 if each product is above `bound`, and -1 if it cannot say so.
    """
    entries, products, lowest, rows = (
        screen.tiles.entries,
        screen.products,
        screen.lowest,
        len(duals),
    )
    largest = total = 0.0
    for dual in duals:
        largest, total = max(largest, abs(dual)), total + abs(dual)
    # So scaled, neither a dual nor a sum of products over 2**16 can overflow.
    factor = LARGEST / max(largest, total / 1.9)
    # The bound, and the most that rounding the entries and the duals can change such a sum.
    doubt = bound * factor / (2 * screen.tiles.least_size) + 1.5 + rows / 4
    if not (0.0 < total < np.inf and doubt < LARGEST):
        return -1
    for row in range(rows):
        screen.duals[row] = np.rint(duals[row] * factor)
    count, ceiling, doubts, is_tied = 0, np.int16(doubt), 0, False
    for tile in range(len(entries)):
        if _multiply(screen.duals, entries[tile], products) > ceiling:
            continue
        for offset in range(min(TILE, len(places) - tile * TILE)):
            column, product = tile * TILE + offset, products[offset]
            if product > ceiling or places[column] >= 0 or barred[column]:
                continue
            if product >= -doubt - rows:  # each term was rounded down
                doubts, exact = doubts + 1, 0.0
                for row in range(rows):
                    exact += duals[row] * columns[row, column]
                is_tied |= abs(exact) <= bound
                if exact >= -bound:
                    continue
            count = min(count + 1, len(chosen))
            rank = count - 1
            while rank > 0 and lowest[rank - 1] > product:
                chosen[rank], lowest[rank] = chosen[rank - 1], lowest[rank - 1]
                rank -= 1
            chosen[rank], lowest[rank] = column, product
            if count == len(chosen):
                ceiling = np.int16(lowest[-1] - 1)
        if doubts > DOUBTS_PER_TILE * len(entries):
            return count if count else -1
    return -1 if count == 0 and is_tied else count


@inlined_kernel
def _multiply(duals: Shorts, entries: Shorts, products: Shorts) -> np.int16:
    """Fill `products` with duals · entries over 2**16, and return the least."""
    for offset in range(TILE):
        products[offset] = 0
    for row in range(len(duals)):
        dual, line = np.int32(duals[row]), entries[row]
        if dual != 0:
            for offset in range(TILE):
                products[offset] += np.int16((np.int32(line[offset]) * dual) >> 16)
    least = np.int16(LARGEST)
    for offset in range(TILE):
        least = min(least, products[offset])
    return least
