"""Partial pricing: pivot among a few recently useful columns, and price all only for the proof."""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.solvers.simplex.basis import (
    LINE,
    Basis,
    Objective,
    aligned,
    count_below,
    inner_kernel,
    price,
)
from frontrank.solvers.simplex.pivoting import (
    FAILED,
    OPTIMAL,
    PIVOT_TOLERANCE,
    dual_tolerance,
    optimise,
)
from frontrank.solvers.simplex.screen import Screen, Tiles, screen_for, screened

POOL_SIZE = 192  # at least: with many rows or very many columns, more spare more pricing
CANDIDATES = 32  # columns that join the pool after each pricing
ROUNDS = 500
TIED = 10  # in dual tolerances: a column with less reduced cost may enter in a second phase


class Pool(NamedTuple):
    """Copies of some columns. The first `kept` columns never leave their own places."""

    columns: Floats  # (rows, pool)
    barred: Flags  # (pool,)
    origins: Ints  # (pool,): the column at each place
    places: Ints  # (width,): each column's place, or -1
    in_use: Flags  # (pool,): whether the place was wanted since the hand last passed
    hand: Ints  # (1,): where the search for a place to reuse goes on
    kept: int
    reduced_costs: Floats  # (width,)
    candidates: Ints  # (CANDIDATES,): scratch
    screen: Screen
    is_screened: Flags  # (1,): whether the screen cleared all others, so that they are not priced


def first_pool(columns: Floats, barred: Flags, kept: int, tiles: Tiles) -> Pool:
    rows, width = columns.shape
    size = min(width, max(POOL_SIZE, 8 * rows, LINE * min(width // 1024, 128)))
    places = np.arange(width)
    origins = places[:size].copy()
    places[size:] = -1
    copies = aligned(rows, size)
    copies[:] = columns[:, :size]
    return Pool(
        columns=copies,
        barred=barred[:size].copy(),
        origins=origins,
        places=places,
        in_use=np.zeros(size, bool),
        hand=np.array([kept]),
        kept=kept,
        reduced_costs=aligned(width),
        candidates=np.empty(CANDIDATES, np.int64),
        screen=screen_for(tiles, CANDIDATES),
        is_screened=np.zeros(1, bool),
    )


@inner_kernel
def optimise_over_all(
    basis: Basis, objective: Objective, pool: Pool, columns: Floats, barred: Flags
) -> tuple[int, int]:
    """As `optimise`, with the reduced costs of all columns left in `pool.reduced_costs`.

    If `pool.is_screened`, only those of the pool are known, and the others are clearly positive.
    Before and after, the basic columns are numbered as in `columns`.
    """
    basic, reduced_costs, candidates = basis.basic, pool.reduced_costs, pool.candidates
    for position in range(1, len(basic)):
        basic[position] = _admit(pool, columns, barred, basic[position], basic, position)
    status, all_pivots = FAILED, 0
    pool.is_screened[0] = False
    for _ in range(ROUNDS):
        status, pivots = optimise(basis, objective, pool.columns, pool.barred)
        all_pivots += pivots
        if status == FAILED or len(pool.origins) == len(reduced_costs):
            break
        costs, bound = objective.costs, -dual_tolerance(basis, objective.scale)
        count = -1
        if status != OPTIMAL:
            costs, bound = costs[:0], -PIVOT_TOLERANCE
        elif len(pool.screen.tiles.entries):
            count = screened(
                pool.screen, columns, basis.duals, -TIED * bound, pool.places, barred, candidates
            )
            if count == 0:
                pool.is_screened[0] = True
                break
        if count < 0:
            price(basis.duals, costs, columns, reduced_costs, basis.nonzero)
            if count_below(reduced_costs, bound, barred) == 0:
                break
            count = _lowest(reduced_costs, bound, barred, candidates)
        status = FAILED
        for rank in range(count):
            _admit(pool, columns, barred, candidates[rank], basic, len(basic))
    for position in range(1, len(basic)):
        pool.in_use[basic[position]] = True
        basic[position] = pool.origins[basic[position]]
    return status, all_pivots


@inner_kernel
def set_barred(pool: Pool, barred: Flags, chosen: Ints, value: np.bool_) -> None:
    for column in chosen:
        barred[column] = value
        if pool.places[column] >= 0:
            pool.barred[pool.places[column]] = value


@inner_kernel
def _admit(
    pool: Pool, columns: Floats, barred: Flags, column: int, basic: Ints, placed: int
) -> int:
    """The column's place. If it has none, it takes an idle one, never of `basic[1:placed]`."""
    while pool.places[column] < 0:
        place = pool.hand[0]
        pool.hand[0] = place + 1 if place + 1 < len(pool.origins) else pool.kept
        idle, pool.in_use[place] = not pool.in_use[place], False
        for position in range(1, placed):
            idle &= basic[position] != place
        if idle:
            pool.places[pool.origins[place]] = -1
            pool.origins[place], pool.places[column] = column, place
            pool.barred[place] = barred[column]
            for row in range(len(columns)):
                pool.columns[row, place] = columns[row, column]
    return pool.places[column]


@inner_kernel
def _lowest(reduced_costs: Floats, bound: float, barred: Flags, chosen: Ints) -> int:
    """Fill `chosen` with the columns farthest under the bound, and return how many."""
    count = 0
    for column in range(len(reduced_costs)):
        if reduced_costs[column] < bound and not barred[column]:
            count = min(count + 1, len(chosen))
            rank = count - 1
            while rank > 0 and reduced_costs[chosen[rank - 1]] > reduced_costs[column]:
                chosen[rank] = chosen[rank - 1]
                rank -= 1
            chosen[rank] = column
            if count == len(chosen):
                bound = reduced_costs[chosen[-1]]
    return count
