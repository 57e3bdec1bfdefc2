"""The dual's sums, gradient and Hessian, from passes over the tree of sets.

Mostly, few sets have a positive sum. So one pass down the whole tree finds them, and all further
work is on those alone.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.bits import (
    ONE,
    Indices,
    Words,
    add_bit,
    add_pairs,
    add_where,
    has_bit,
    highest_bit,
    pair_totals,
    positive_bits,
    where_bits,
)
from frontrank.frontiers.svf.compiling import allocating_step, step, whole
from frontrank.frontiers.svf.factor import aligned_rows
from frontrank.frontiers.svf.merging import SetTree
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, lowest_bit, store, total

# Keeping the whole Hessian costs about nodes · cells. Beyond this, a row is made when it is needed.
MOST_KEPT = 20_000_000


class Point(NamedTuple):
    """Duals and their sums, each as a coarse and a fine part."""

    duals: Floats  # (cells, 2)
    sums: Floats  # (64·node words, 2): Σ b over each node's members
    positive: Words  # (node words,): the sets whose sum is positive


class Derivatives(NamedTuple):
    """At the iterate. The Hessian is Σ multiplicity·1ₛ1ₛᵀ over the positive sets S."""

    fitted: Floats  # (cells and more,): the frontier in units of C, which is the gradient
    members: Words  # (sets, words)
    listed: Indices  # (2, nodes): the positive sets up to a 0, and scratch
    amounts: Floats  # (3, nodes): their multiplicities, and scratch
    by_cell: Floats  # (cells and more,): scratch
    included: Words  # (node words,): the sets that the Hessian holds
    # These are empty unless the Hessian is kept.
    half_hessian: Floats  # (cells, width): off the diagonal, add its transpose
    cells_of_node: Words  # (nodes, words)
    carried: Floats  # (nodes,): what a subtree passes up; 0 between passes
    is_due: Words  # (node words,): the nodes that have curvature to pass up


@allocating_step
def origin(tree: SetTree, n_cells: int) -> Point:
    n_words = len(tree.is_set)
    return Point(np.zeros((n_cells, 2)), np.zeros((64 * n_words, 2)), np.zeros(n_words, np.uint64))


@step
def sum_at(point: Point, node: int | np.uint64) -> float:
    return point.sums[node, 0] + point.sums[node, 1]


@step
def sum_of_members(members: Words, by_cell: Floats, n_cells: int) -> float:
    sums = lanes(0.0)
    for start in range(0, n_cells, LINE):
        sums = sums + where_bits(members[start >> 6] >> np.uint64(start & 63), load(by_cell, start))
    return total(sums)


@step
def sum_sets(tree: SetTree, point: Point) -> None:
    """Fill in the rest of `point` from its duals."""
    duals, sums, positive = point
    for line in range(len(tree.parent) // LINE):
        for lane in range(LINE):
            node = np.uint64(1 + LINE * line + lane)
            add_pairs(sums, node, tree.parent[node], duals, tree.member[node])
    for word in range(len(positive)):
        bits = np.uint64(0)
        for bit in range(0, 64, LINE):
            bits |= positive_bits(pair_totals(sums, 64 * word + bit)) << np.uint64(bit)
        positive[word] = bits & tree.is_set[word]


@step
def node_at(word: int, bits: np.uint64) -> np.uint64:
    """The first of the nodes in a word's `bits`."""
    return np.uint64(64 * word + lowest_bit(bits))


@step
def find_gradient(tree: SetTree, point: Point, derivatives: Derivatives) -> None:
    """A cell's frontier is the weight of the sets that hold it."""
    sets, count = derivatives.listed[0], np.uint64(0)
    multiplicities, weights = derivatives.amounts[0], derivatives.amounts[1]
    for word in range(len(point.positive)):
        bits = point.positive[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            sets[count], multiplicities[count] = tree.set_of_node[node], tree.multiplicity[node]
            weights[count] = tree.multiplicity[node] * sum_at(point, node)
            count += ONE
    sets[count] = 0
    _add_by_member(tree.members, sets, weights, count, len(point.duals), derivatives.fitted)


@step
def _add_by_member(
    members: Words, sets: Indices, amounts: Floats, count: np.uint64, n_cells: int, sums: Floats
) -> None:
    """For each cell, the `amounts` of those among the first `count` of `sets` that hold it."""
    # Four lines at a time stay in registers, and do not wait for each other.
    for start in range(0, n_cells, 4 * LINE):
        first = second = third = fourth = lanes(0.0)
        for each in range(count):
            bits, amount = members[sets[each], start >> 6] >> np.uint64(start & 63), amounts[each]
            first = add_where(bits, first, amount)
            second = add_where(bits >> np.uint64(LINE), second, amount)
            third = add_where(bits >> np.uint64(2 * LINE), third, amount)
            fourth = add_where(bits >> np.uint64(3 * LINE), fourth, amount)
        store(sums, start, first)
        store(sums, start + LINE, second)
        store(sums, start + 2 * LINE, third)
        store(sums, start + 3 * LINE, fourth)


@step
def hessian_row(derivatives: Derivatives, cells: Indices, own: int, row: Floats, size: int) -> None:
    """Fill `row` with the entries between `cells[own]` and the first `size` of `cells`."""
    _, members, listed, amounts, by_cell, _, half_hessian, _, _, _ = derivatives
    cell = cells[own]
    if len(half_hessian):
        for place in range(size):
            row[place] = half_hessian[cell, cells[place]] + half_hessian[cells[place], cell]
        row[own] = half_hessian[cell, cell]
        return
    each = count = np.uint64(0)
    while listed[0, each]:
        listed[1, count], amounts[2, count] = listed[0, each], amounts[0, each]
        each, count = each + ONE, count + np.uint64(has_bit(members[listed[0, each]], cell))
    _add_by_member(members, listed[1], amounts[2], count, len(cells), by_cell)
    for place in range(size):
        row[place] = by_cell[cells[place]]


@step
def update_hessian(tree: SetTree, positive: Words, derivatives: Derivatives) -> bool:
    """Make the Hessian that of the `positive` sets. Returns whether it changed.

    The sets in a node's subtree all hold its cell together with each of its members. So the
    Hessian changes by one row for each node over a flipped set, not by one block a set.
    """
    _, _, _, _, _, included, half_hessian, cells_of_node, carried, is_due = derivatives
    has_changed = False
    for word in range(len(included) - 1, -1, -1):
        due = bits = included[word] ^ positive[word]
        included[word], has_changed = positive[word], has_changed | (bits != 0)
        if not len(half_hessian):
            continue
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            is_positive = np.int64(positive[word] >> (node & np.uint64(63)) & ONE)
            carried[node] += tree.multiplicity[node] * (2 * is_positive - 1)
        due |= is_due[word]
        while due > np.uint64(word == 0):  # the root has no member
            bit = np.uint64(highest_bit(due))
            due ^= ONE << bit
            child = np.uint64(64 * word) + bit
            parent, row = np.uint64(tree.parent[child]), half_hessian[tree.member[child]]
            curvature, carried[child] = carried[child], 0.0
            carried[parent] += curvature
            own_word, own_bit = parent >> np.uint64(6), ONE << (parent & np.uint64(63))
            due |= own_bit * np.uint64(own_word == np.uint64(word))
            is_due[own_word] |= own_bit
            _add_to_row(row, cells_of_node[child], len(half_hessian), curvature)
        is_due[word] = 0
    return has_changed


@step
def _add_to_row(row: Floats, places: Words, n_places: int, amount: float) -> None:
    for word in range(len(places)):
        bits = places[word]
        if bits:
            for bit in range(0, 64, LINE):
                start = 64 * word + bit
                if start >= n_places:
                    break
                store(row, start, add_where(bits >> np.uint64(bit), load(row, start), amount))


@allocating_step
def no_derivatives(tree: SetTree, n_cells: int) -> Derivatives:
    """With no set in the Hessian yet."""
    is_kept = len(tree.parent) * n_cells <= MOST_KEPT
    n_kept, n_nodes = n_cells * is_kept, len(tree.parent) * is_kept
    cells_of_node = np.zeros((n_nodes, tree.members.shape[1]), np.uint64)
    for node in range(1, n_nodes):
        for word in range(cells_of_node.shape[1]):
            cells_of_node[node, word] = cells_of_node[tree.parent[node], word]
        add_bit(cells_of_node[node], tree.member[node])
    rows = aligned_rows(whole(2), n_cells + 4 * LINE)
    marks = np.zeros((2, len(tree.is_set)), np.uint64)
    return Derivatives(
        rows[0],
        tree.members,
        np.empty((2, len(tree.parent)), np.uint32),
        np.empty((3, len(tree.parent))),
        rows[1],
        marks[0],
        aligned_rows(n_kept, n_kept),
        cells_of_node,
        np.zeros(n_nodes),
        marks[1],
    )
