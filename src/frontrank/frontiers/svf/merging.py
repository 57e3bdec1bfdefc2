"""Merge the grid's cells by the set of units at or above them, without forming the grid.

A cell enters the model only through that set, so cells with the same set share one weight. Units
in one cell are in the same sets, so the sets' members are the occupied cells.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import ONE, Indices, Words, add_bit
from frontrank.frontiers.svf.compiling import allocating_step, inlined_step, step, whole
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import bit_count, lowest_bit

SOURCE, TARGET, FIRST, LAST = range(4)
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
HASH_SHIFT = np.uint64(32)

# One input's occupied knots from the top down (knots,), and the cells at or above (knots, words).
UpperSets = tuple[Ints, Words]


class Diagram(NamedTuple):
    """Which set each cell of the grid belongs to, decided one input at a time.

    Set 0 is empty, and set 1 holds every unit. An edge (source, target, first, last) says that a
    knot from first to last of its input narrows the source set to the target set. The edges of
    input k are rows `edge_start[k]` to `edge_start[k + 1]`.
    """

    edges: Indices  # (edges, 4)
    edge_start: Ints  # (inputs + 1,)
    multiplicity: Floats  # (sets,): the number of grid cells


class Sets(NamedTuple):
    members: Words  # (sets, words): one bit for each occupied cell
    size: Ints  # (sets,)
    subset: Ints  # (sets,): the largest proper subset that was met


class SetTree(NamedTuple):
    """Each node is its parent plus one member, so a sum over every set costs one pass.

    Parents come before children. Nodes that only bridge two sets have multiplicity 0, as have those
    that fill the last line after the root.
    """

    parent: Indices  # (nodes,)
    member: Indices  # (nodes,): an occupied cell
    multiplicity: Floats  # (nodes,)
    node_of_set: Indices  # (sets,), empty in a subtree
    set_of_node: Indices  # (nodes,)
    members: Words  # (sets, words)
    is_set: Words  # (node words,): one bit for each node


@allocating_step
def find_sets(occupied: Ints, most_sets: int) -> tuple[Diagram, Sets]:
    """The sets of the `occupied` cells (cells, inputs), by intersecting one input at a time.

    Gives up, with the empty set alone, as soon as there are more than `most_sets`.
    """
    n_cells, n_inputs = occupied.shape
    sets, n_sets = _none_and_all(n_cells, most_sets + n_cells + 2), 2
    table, edges, n_edges = np.zeros(0, np.uint32), np.empty((4096, 4), np.uint32), 0
    edge_start, multiplicity = np.zeros(n_inputs + 1, np.int64), np.zeros(2)
    multiplicity[1] = 1.0
    for axis in range(n_inputs):
        upper = _upper_sets(occupied, axis)
        source = whole(1)
        while source < len(multiplicity):
            if n_edges + len(upper[0]) > len(edges):
                edges = _enlarged(edges, 2 * (n_edges + len(upper[0])))
            while 2 * (n_sets + len(upper[0])) > len(table):
                table = _hash_table(sets.members, n_sets, max(4 * len(table), 4096))
            room = min(len(table) // 2 - len(upper[0]), most_sets + 1)
            source, n_sets, n_edges = _narrow(
                source, len(multiplicity), upper, sets, n_sets, room, table, edges, n_edges
            )
            if n_sets - 1 > most_sets:
                return Diagram(edges, edge_start, multiplicity[:1]), sets
        edge_start[axis + 1] = n_edges
        multiplicity = _count_cells(edges[edge_start[axis] : n_edges], multiplicity, n_sets)
    found = Sets(sets.members[:n_sets], sets.size[:n_sets], sets.subset[:n_sets])
    return Diagram(edges[:n_edges], edge_start, multiplicity), found


@step
def covered_cells(multiplicity: Floats) -> float:
    """The number of grid cells at or below some unit."""
    count = 0.0
    for each in multiplicity:
        count += each
    return count


@allocating_step
def _none_and_all(n_cells: int, capacity: int) -> Sets:
    """Sets 0 and 1, with room for more: the system commits those pages only as they are written."""
    members = np.empty((capacity, (n_cells + 63) // 64), np.uint64)
    counts = np.empty((2, capacity), np.int64)
    counts[0, 0], counts[0, 1], counts[1, 0], counts[1, 1] = 0, n_cells, 0, 0
    for word in range(members.shape[1]):
        members[0, word] = members[1, word] = 0
    for cell in range(n_cells):
        members[1, cell >> 6] |= ONE << np.uint64(cell & 63)
    return Sets(members, counts[0], counts[1])


@step
def _narrow(
    source: int,
    end: int,
    upper: UpperSets,
    sets: Sets,
    n_sets: int,
    room: int,
    table: Indices,
    edges: Indices,
    n_edges: int,
) -> tuple[int, int, int]:
    """Intersect the sets from `source` to `end` with each upper set, while there is room for more.

    Returns the next source, and the new numbers of sets and of edges.
    """
    (knots, at_or_above), (members, sizes, subsets) = upper, sets
    while source < end and n_sets <= room and n_edges + len(knots) <= len(edges):
        own, last_edge, size = members[source], np.uint64(n_edges), 0
        # Whether a knot adds members cannot be foreseen, so list those that do without a branch.
        for index in range(len(knots)):
            smaller_size, size = size, 0
            for word in range(len(own)):
                size += bit_count(own[word] & at_or_above[index, word])
            edges[last_edge, LAST], edges[last_edge, TARGET] = index, size
            last_edge += np.uint64(size > smaller_size)
            if size == sizes[source]:
                break
        smaller, n_smaller = np.uint32(0), np.uint32(0)
        for edge in range(np.uint64(n_edges), last_edge):
            upper_set, n_members, target = edges[edge, LAST], edges[edge, TARGET], np.uint32(source)
            if edge + ONE < last_edge:
                for word in range(len(own)):
                    members[n_sets, word] = own[word] & at_or_above[upper_set, word]
                slot = _table_slot(table, members, n_sets)
                is_new = table[slot] == 0
                target = np.uint32(n_sets) if is_new else table[slot]
                table[slot], sizes[n_sets], subsets[n_sets] = target, n_members, 0
                n_sets += is_new
                edges[edge, FIRST] = knots[edges[edge + ONE, LAST]] + 1
            else:
                edges[edge, FIRST] = 0
            known = subsets[target]
            subsets[target] = smaller if n_smaller > sizes[np.uint64(known)] else known
            edges[edge, SOURCE], edges[edge, TARGET] = source, target
            edges[edge, LAST] = knots[upper_set]
            smaller, n_smaller = target, n_members
        n_edges = whole(last_edge)
        source += 1
    return source, n_sets, n_edges


@allocating_step
def _count_cells(edges: Indices, before: Floats, n_sets: int) -> Floats:
    """Each set's multiplicity after one input's `edges`, from that of their sources `before`."""
    after = np.zeros(n_sets)
    for edge in range(len(edges)):
        n_knots = edges[edge, LAST] + 1.0 - edges[edge, FIRST]
        after[edges[edge, TARGET]] += before[edges[edge, SOURCE]] * n_knots
    return after


@allocating_step
def _upper_sets(occupied: Ints, axis: int) -> UpperSets:
    knots = np.zeros(len(occupied) + 1, np.int64)
    at_or_above = np.empty((len(knots), (len(occupied) + 63) // 64), np.uint64)
    n_knots, knot = 0, 2**62  # above every knot, so the first set is empty
    while knot >= 0:
        knots[n_knots], at_or_above[n_knots], next_below = knot, 0, -1
        for cell, own in enumerate(occupied[:, axis]):
            at_or_above[n_knots, cell >> 6] |= np.uint64(own >= knot) << np.uint64(cell & 63)
            next_below = max(next_below, own if own < knot else -1)
        n_knots, knot = n_knots + 1, next_below
    return knots[1:n_knots], at_or_above[1:n_knots]


@allocating_step
def _hash_table(members: Words, n_sets: int, size: int) -> Indices:
    """Open addressing: each of `size` slots, a power of 2, holds a set's number or 0."""
    table = np.zeros(size, np.uint32)
    for known in range(1, n_sets):
        table[_table_slot(table, members, known)] = known
    return table


@inlined_step
def _table_slot(table: Indices, members: Words, row: int) -> int:
    """Where the table holds the set in `members[row]`, or the free slot where it would."""
    digest = np.uint64(0)
    for word in range(members.shape[1]):
        digest = (digest ^ members[row, word]) * HASH_MULTIPLIER
        digest ^= digest >> HASH_SHIFT
    slot = int(np.int64((digest * HASH_MULTIPLIER) >> HASH_SHIFT)) & (len(table) - 1)
    while table[slot]:
        difference = np.uint64(0)
        for word in range(members.shape[1]):
            difference |= members[table[slot], word] ^ members[row, word]
        if not difference:
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@allocating_step
def _enlarged(edges: Indices, n_rows: int) -> Indices:
    larger = np.empty((n_rows, 4), np.uint32)
    for row in range(len(edges)):
        for column in range(4):
            larger[row, column] = edges[row, column]
    return larger


@allocating_step
def set_tree(multiplicity: Floats, sets: Sets) -> SetTree:
    """Link each of `Sets` to its largest known subset, through one node for each further member."""
    members, sizes, subsets = sets
    # Nodes are numbered by size: neighbours then never wait for each other in the processor.
    n_sets = len(multiplicity)
    next_node = np.zeros(sizes[1] + 2, np.int64)
    next_node[1] = 1
    for each in range(1, n_sets):
        for size in range(sizes[subsets[each]] + 1, sizes[each] + 1):
            next_node[size + 1] += 1
    for size in range(1, len(next_node)):
        next_node[size] += next_node[size - 1]
    tree = bare_tree(next_node[-1], np.zeros(n_sets, np.uint32), members)
    parent, member, by_node, node_of_set, set_of_node, _, is_set = tree
    for each in range(1, n_sets):
        node_of_set[each] = next_node[sizes[each]]
        set_of_node[node_of_set[each]] = each
        by_node[node_of_set[each]] = multiplicity[each]
        if multiplicity[each] > 0:
            add_bit(is_set, node_of_set[each])
        next_node[sizes[each]] += 1
    for each in range(1, n_sets):
        size, below = sizes[subsets[each]], np.int64(node_of_set[subsets[each]])
        for word in range(members.shape[1]):
            extra = members[each, word] & ~members[subsets[each], word]
            while extra:
                size += 1
                node = np.int64(node_of_set[each])
                if size < sizes[each]:
                    node = next_node[size]
                    next_node[size] += 1
                parent[node], member[node] = below, 64 * word + lowest_bit(extra)
                below, extra = node, extra & (extra - ONE)
    return tree


@allocating_step
def bare_tree(n_nodes: int, node_of_set: Indices, members: Words) -> SetTree:
    """Room for the root, `n_nodes` more, and the rest of their last line."""
    size = 1 + (n_nodes + LINE) // LINE * LINE
    return SetTree(
        np.zeros(size, np.uint32),
        np.zeros(size, np.uint32),
        np.zeros(size),
        node_of_set,
        np.zeros(size, np.uint32),
        members,
        np.zeros(size // 64 + 1, np.uint64),
    )
