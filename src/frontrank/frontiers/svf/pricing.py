"""Solve on the few sets whose sum is near 0 or above, and check all others at the end.

A set with a negative sum has no weight. So duals that are optimal on a subtree, and that give every
set outside it a negative sum, are optimal on the whole tree.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.bits import (
    ONE,
    Indices,
    Words,
    add_bit,
    has_bit,
    positive_bits,
)
from frontrank.frontiers.svf.compiling import allocating_step, step
from frontrank.frontiers.svf.merging import SetTree, bare_tree
from frontrank.frontiers.svf.set_passes import node_at
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import bit_count, load

# The solver takes the whole tree up to this many nodes times values of ε, or sets for each cell.
FEW_NODES, FEW_SETS = 500_000, 4
# A set is near while its sum is less than this under 0. Each unit that pays the penalty adds −1.
NEAR = 1.5
# Far from the optimum, many sets are positive that never will be again. About this many may join.
MOST_JOINING = 2000
# Far more than the rounding error of a sum, as a share of its terms' sizes.
ROUNDING = 1e-11


class Prices(NamedTuple):
    """The whole tree, as of the last pass over it."""

    duals: Floats  # (cells,)
    sums: Floats  # (64·node words,)
    headroom: Floats  # (1,): every set outside the subtree is at least this far under 0
    near: Words  # (margins, node words): the sets that each ε has needed lately
    held: Words  # (node words,): the subtree's nodes
    renumbered: Indices  # (nodes,): their numbers in it


@allocating_step
def first_prices(tree: SetTree, n_cells: int, n_margins: int) -> Prices:
    n_words = len(tree.is_set)
    return Prices(
        np.zeros(n_cells),
        np.zeros(64 * n_words),
        np.zeros(1),
        np.zeros((n_margins, n_words), np.uint64),
        np.zeros(n_words, np.uint64),
        np.zeros(len(tree.parent), np.uint32),
    )


@allocating_step
def near_subtree(tree: SetTree, prices: Prices) -> SetTree:
    """The near sets with their ancestors, and the set of all units, which can lift any frontier."""
    if _is_taken_whole(tree, prices):
        return tree
    part = bare_tree(_hold_near_sets(tree, prices), tree.node_of_set[:0], tree.members)
    _copy_held(tree, prices, part)
    return part


@step
def _is_taken_whole(tree: SetTree, prices: Prices) -> bool:
    is_small = len(tree.parent) * len(prices.near) <= FEW_NODES
    return is_small or len(tree.node_of_set) <= FEW_SETS * len(prices.duals)


@step
def _hold_near_sets(tree: SetTree, prices: Prices) -> int:
    """Returns the number of nodes that takes."""
    _, _, headroom, near, held, _ = prices
    add_bit(near[0], tree.node_of_set[1])
    headroom[0], n_nodes = 0.0, 0
    for word in range(len(held)):
        held[word] = bits = np.uint64(0)
        for column in range(len(near)):
            bits |= near[column, word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            while node and not has_bit(held, node):
                add_bit(held, node)
                node, n_nodes = np.uint64(tree.parent[node]), n_nodes + 1
    return n_nodes


@step
def _copy_held(tree: SetTree, prices: Prices, part: SetTree) -> None:
    renumbered, own = prices.renumbered, np.uint64(0)
    for word in range(len(prices.held)):
        bits = prices.held[word]
        while bits:
            node, bits, own = node_at(word, bits), bits & (bits - ONE), own + ONE
            renumbered[node] = own
            part.parent[own], part.member[own] = renumbered[tree.parent[node]], tree.member[node]
            if has_bit(tree.is_set, node):
                add_bit(part.is_set, own)
                part.multiplicity[own] = tree.multiplicity[node]
                part.set_of_node[own] = tree.set_of_node[node]


@step
def misses_a_set(tree: SetTree, prices: Prices, duals: Floats, column: int) -> bool:
    """Whether `duals` (cells, 2) may give a set outside the subtree a positive sum.

    Also notes which sets are near for the ε in this `column`.
    """
    if _is_taken_whole(tree, prices):
        return False
    rise = error = 0.0
    for cell in range(len(duals)):
        dual = duals[cell, 0] + duals[cell, 1]
        rise, error = rise + max(dual - prices.duals[cell], 0.0), error + ROUNDING * abs(dual)
    if rise + error < prices.headroom[0]:
        return False
    sum_all(tree, prices, duals)
    sums, near, held = prices.sums, prices.near[column], prices.held
    lowest = highest = bar = -NEAR - error
    worst = np.uint64(0)
    for word in range(len(near)):
        bits = _sets_above(tree, sums, word, lowest) & ~held[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            if sums[node] > highest:
                highest, worst = sums[node], node
    prices.headroom[0], is_missed = -highest - error, highest > -error
    for _ in range(10 if is_missed else 0):
        n_joining = 0
        for word in range(len(near)):
            n_joining += bit_count(_sets_above(tree, sums, word, bar) & ~held[word])
        if n_joining <= MOST_JOINING:
            break
        bar += (highest - bar) / 4
    for word in range(len(near)):
        # No set goes until the solve is over, or it could come round in a circle.
        near[word] = (near[word] if is_missed else np.uint64(0)) | (
            _sets_above(tree, sums, word, bar) | _sets_above(tree, sums, word, lowest) & held[word]
        )
    add_bit(near, worst)
    return is_missed


@step
def sum_all(tree: SetTree, prices: Prices, duals: Floats) -> None:
    """One float a sum is enough here, as the subtree gets every set whose sign is in doubt."""
    plain, sums = prices.duals, prices.sums
    for cell in range(len(plain)):
        plain[cell] = duals[cell, 0] + duals[cell, 1]
    for node in range(ONE, np.uint64(len(tree.parent))):
        sums[node] = sums[tree.parent[node]] + plain[tree.member[node]]


@step
def _sets_above(tree: SetTree, sums: Floats, word: int, bound: float) -> np.uint64:
    bits = np.uint64(0)
    for bit in range(0, 64, LINE):
        bits |= positive_bits(load(sums, 64 * word + bit) - bound) << np.uint64(bit)
    return bits & tree.is_set[word]
