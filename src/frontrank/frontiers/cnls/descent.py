"""The optimum of the program over cuts, with units that act alike pooled into one.

In skewed data, thousands of small units lie under one plane, and change cuts at the same caps. An
active-set method would sort through all those kinks at every step.

A pool's units have as many cuts each, and the same one in the lead. Its k-th cut is the sum of
theirs, weighted by u, their shortfalls scaled to length 1. Its square then has the same gradient as
their squares together, and the same kinks if they share theirs. After each descent over the pools,
units with another highest cut than their pool's split off, until the gradients agree.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.descent_steps import (
    IMPATIENT,
    JAMMED,
    WRONG_SIGN,
    Rivals,
    take_lead,
    take_steps,
)
from frontrank.frontiers.cnls.vectors import add_row, kernel
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import if_above, load, store

__all__ = ["JAMMED", "Rivals", "descend"]

# Pools take several descents, and pay only once this many cuts are in the way, times 10 + w.
PATIENCE = 400.0
MOST_POOLINGS = 30
LANES = np.arange(float(LINE))
LEVEL = 1e-10  # cuts that differ by this share count as equally high


class Members(NamedTuple):
    """The units that have rivals."""

    starts: Ints  # (members + 1,): of their cuts, which follow each other
    places: Ints  # (members,): where their pool's cuts start
    weights: Floats  # (members,): u


def descend(rivals: Rivals, count: int, charges: Floats, caps: Floats) -> int:
    """Move `caps` to the optimum over the first `count` rivals. Returns the ties, or `JAMMED`."""
    width = len(rivals.hessian)
    if (n_ties := take_steps(rivals, count, charges, caps, PATIENCE * (10 + width))) != IMPATIENT:
        return n_ties
    starts = np.flatnonzero(np.diff(rivals.owners[:count], prepend=-1, append=-1))
    sizes = np.diff(starts)
    # At first, a pool for each number of cuts: 1 + 2 + … places lie before it.
    members = Members(starts, sizes * (sizes - 1) // 2, np.empty(len(sizes)))
    pools = Rivals.of(max(count, sizes.max() ** 2), len(sizes), width)
    for _ in range(MOST_POOLINGS):
        n_cuts, before = _pool(rivals, members, pools), caps.copy()
        n_ties = take_steps(pools, n_cuts, charges, caps, np.inf)
        if n_ties == JAMMED:
            return JAMMED
        _follow(rivals, members, pools, caps - before)
        if (np.abs(rivals.gradient - pools.gradient) <= 10 * WRONG_SIGN * charges).all():
            return _share_ties(rivals, members, pools, n_ties)
    return take_steps(rivals, count, charges, caps, np.inf)


@kernel
def _pool(rivals: Rivals, members: Members, pools: Rivals) -> int:
    """Split the pools by their units' leaders, and sum them up. Returns the number of cuts."""
    starts, places, weights = members
    # Scratch until the descent: the new place of those whom an old cut leads, and Σ e² by place.
    heirs, squares, n_pools, n_cuts = pools.queue, pools.times, 0, 0
    for member in range(len(places)):
        places[member] += rivals.leaders[rivals.owners[starts[member]]] - starts[member]
        heirs[places[member]] = -1
    for member in range(len(places)):
        start, old = starts[member], places[member]
        leader = rivals.leaders[rivals.owners[start]]
        if heirs[old] < 0:
            heirs[old], squares[n_cuts] = n_cuts, 0.0
            pools.leaders[n_pools] = n_cuts + leader - start
            for _ in range(start, starts[member + 1]):
                pools.owners[n_cuts], pools.values[n_cuts] = n_pools, 0.0
                n_cuts += 1
            n_pools += 1
        places[member], weights[member] = heirs[old], max(rivals.values[leader], 1e-14)
        squares[places[member]] += weights[member] ** 2
    for row in range(len(rivals.hessian)):
        for cut in range(n_cuts):
            pools.rates[row, cut] = 0.0
        for column in range(len(rivals.gradient)):
            pools.hessian[row, column] = rivals.hessian[row, column]
            pools.gradient[column] = rivals.gradient[column]
    for member in range(len(places)):
        weights[member] /= np.sqrt(squares[places[member]])
        for cut in range(starts[member], starts[member + 1], LINE):
            place = places[member] + cut - starts[member]
            shares = if_above(
                float(starts[member + 1] - cut) - load(LANES, 0), 0.0, weights[member]
            )
            store(
                pools.values, place, load(pools.values, place) + shares * load(rivals.values, cut)
            )
            for row in range(len(rivals.hessian)):
                sums = pools.rates[row]
                store(sums, place, load(sums, place) + shares * load(rivals.rates[row], cut))
    return n_cuts


@kernel
def _follow(rivals: Rivals, members: Members, pools: Rivals, moves: Floats) -> None:
    """Move the rivals as the pools did. Each unit takes its pool's leader, if none is higher."""
    starts, places, values = members.starts, members.places, rivals.values
    for column in range(len(rivals.hessian)):
        move, rates = moves[column], rivals.rates[column]
        add_row(rivals.hessian, column, move, rivals.gradient)
        for cut in range(starts[-1] if move else 0):
            values[cut] -= move * rates[cut]
    for member in range(len(places)):
        start, place = starts[member], places[member]
        best = start + pools.leaders[pools.owners[place]] - place
        record = values[best]
        for cut in range(start, starts[member + 1]):
            if values[cut] > record + LEVEL * abs(record):
                best, record = cut, values[cut]
        if best != rivals.leaders[rivals.owners[start]]:
            take_lead(rivals, best)


@kernel
def _share_ties(rivals: Rivals, members: Members, pools: Rivals, n_ties: int) -> int:
    """A pool's tie is one of each of its units, which share its price by their weights."""
    count = 0
    for tie in range(n_ties):
        cut = pools.ties[tie]
        for member, place in enumerate(members.places):
            if pools.owners[place] == pools.owners[cut]:
                rivals.ties[count] = members.starts[member] + cut - place
                rivals.prices[count] = members.weights[member] * pools.prices[tie]
                count += 1
    return count
