"""The dual's sums, gradient and Hessian, from passes over the tree of sets.

Mostly, few sets have a positive sum. So one pass down the whole tree finds them, and all further
work is on those alone.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import (
    ONE,
    Words,
    add_pairs,
    bit_count,
    highest_bit,
    lowest_bit,
    pair_totals,
    positive_bits,
    where_bits,
)
from frontrank.frontiers.svf.compiling import allocating_step, step
from frontrank.frontiers.svf.factor import aligned_rows
from frontrank.frontiers.svf.merging import SetTree
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, store

# Adding a word of members to a row costs as much as passing this many nodes.
NODES_PER_WORD = 3


class Point(NamedTuple):
    """Duals and their sums, each as a coarse and a fine part."""

    duals: Floats  # (cells, 2)
    sums: Floats  # (64·node words, 2): Σ b over each node's members
    positive: Words  # (node words,): the sets whose sum is positive


class Derivatives(NamedTuple):
    """At the iterate. The Hessian is Σ multiplicity·1ₛ1ₛᵀ over the positive sets S."""

    fitted: Floats  # (64·words,), by cell: the frontier in units of C, which is the gradient
    half_hessian: Floats  # (slots, width): off the diagonal, add its transpose
    slots_of_node: Words  # (nodes, words): each node's members, as a set of slots
    carried: Floats  # (nodes,): what a subtree passes up; 0 between passes
    is_due: Words  # (node words,): the nodes that have curvature to pass up
    included: Words  # (node words,): the sets that the Hessian holds


@allocating_step
def origin(tree: SetTree, n_cells: int) -> Point:
    n_words = len(tree.is_set)
    return Point(np.zeros((n_cells, 2)), np.zeros((64 * n_words, 2)), np.zeros(n_words, np.uint64))


@step
def sum_at(point: Point, node: int | np.uint64) -> float:
    return point.sums[node, 0] + point.sums[node, 1]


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
    fitted, carried, n_positive = derivatives.fitted, derivatives.carried, 0
    for start in range(0, len(fitted), LINE):
        store(fitted, start, lanes(0.0))
    for word in range(len(point.positive)):
        n_positive += bit_count(point.positive[word])
    are_few = NODES_PER_WORD * n_positive * tree.members.shape[1] < len(tree.parent)
    for word in range(len(point.positive)):
        bits = point.positive[word]
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            weight = tree.multiplicity[node] * sum_at(point, node)
            if are_few:
                _add_to_row(fitted, tree.members[tree.set_of_node[node]], len(point.duals), weight)
            else:
                carried[node] = weight
    # Those sets are the subtrees of the cell's nodes.
    for later in range(0 if are_few else len(tree.parent) - 1):
        child = np.uint64(len(tree.parent) - 1 - later)
        weight, carried[child] = carried[child], 0.0
        carried[tree.parent[child]] += weight
        fitted[tree.member[child]] += weight


@step
def update_hessian(
    tree: SetTree, positive: Words, slot_of_cell: Ints, derivatives: Derivatives
) -> bool:
    """Make the Hessian that of the `positive` sets. Returns whether it changed.

    The sets in a node's subtree all hold its cell together with each of its members. So the
    Hessian changes by one row for each node over a flipped set, not by one block a set.
    """
    _, half_hessian, slots_of_node, carried, is_due, included = derivatives
    has_changed = False
    for word in range(len(is_due) - 1, -1, -1):
        due = bits = included[word] ^ positive[word]
        included[word], has_changed = positive[word], has_changed | (bits != 0)
        while bits:
            node, bits = node_at(word, bits), bits & (bits - ONE)
            is_positive = np.int64(positive[word] >> (node & np.uint64(63)) & ONE)
            carried[node] += tree.multiplicity[node] * (2 * is_positive - 1)
        due, is_due[word] = due | is_due[word], 0
        while due > np.uint64(word == 0):  # the root has no member
            bit = np.uint64(highest_bit(due))
            due ^= ONE << bit
            child = np.uint64(64 * word) + bit
            parent, slot = np.uint64(tree.parent[child]), slot_of_cell[tree.member[child]]
            curvature, carried[child] = carried[child], 0.0
            carried[parent] += curvature
            own_word, own_bit = parent >> np.uint64(6), ONE << (parent & np.uint64(63))
            if own_word == np.uint64(word):
                due |= own_bit
            else:
                is_due[own_word] |= own_bit
            if slot >= 0:
                _add_to_row(half_hessian[slot], slots_of_node[child], len(half_hessian), curvature)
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
                store(row, start, load(row, start) + where_bits(bits >> np.uint64(bit), amount))


@allocating_step
def widened(tree: SetTree, fitted: Floats, slot_of_cell: Ints) -> Derivatives:
    """Derivatives with room for the whole working set, and no set in the Hessian yet."""
    n_slots = 0
    for slot in slot_of_cell:
        n_slots += slot >= 0
    n_words = (n_slots + 63) // 64
    slots_of_node = np.zeros((len(tree.parent), n_words), np.uint64)
    for node in range(1, len(tree.parent)):
        for word in range(n_words):
            slots_of_node[node, word] = slots_of_node[tree.parent[node], word]
        slot = slot_of_cell[tree.member[node]]
        if slot >= 0:
            slots_of_node[node, slot >> 6] |= ONE << np.uint64(slot & 63)
    marks = np.zeros((2, len(tree.is_set)), np.uint64)
    return Derivatives(
        fitted,
        aligned_rows(n_slots, n_slots),
        slots_of_node,
        np.zeros(len(tree.parent)),
        marks[0],
        marks[1],
    )
