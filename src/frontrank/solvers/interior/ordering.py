"""The minimum-degree order of a sparse symmetric matrix, and the pattern of its Cholesky factor.

A set of nodes is a row of `words` integers, with one bit a node.
"""

from typing import NamedTuple

from frontrank.core.arrays import Ints
from frontrank.solvers.interior.compiling import index, stage, step
from frontrank.solvers.simplex.lanes import bit_count, lowest_bit

BITS = 64
DENSE = 0.6  # Once every node touches this share of the others, the rest count as dense.
DONE = 1 << 62


class Graph(NamedTuple):
    order: Ints  # (nodes,): the node at each place
    earlier: Ints  # (nodes, words): the places before its own whose rows of the factor reach it
    touching: Ints  # (nodes, words): scratch, as are the next three
    left: Ints  # (words,)
    clique: Ints  # (words,)
    keys: Ints  # (nodes,): the degree, and under it the node


@stage
def order_by_degree(firsts: Ints, members: Ints, graph: Graph) -> int:
    """Return the place from which the factor is dense.

    The matrix is a sum of dense blocks, each on the nodes `members[firsts[i] : firsts[i + 1]]`.
    """
    order, earlier, touching, left, clique, keys = graph
    n_nodes, n_words = touching.shape
    for word in range(n_words):
        left[word], clique[word] = -1, 0
    for node in range(n_nodes):
        for word in range(n_words):
            earlier[node, word] = touching[node, word] = 0
    for block in range(len(firsts) - 1):
        nodes = members[firsts[block] : firsts[block + 1]]
        for node in nodes:
            clique[index(node >> 6)] |= 1 << (node & 63)
        for node in nodes:
            for word in range(n_words):
                touching[index(node), word] |= clique[word]
        for node in nodes:
            clique[index(node >> 6)] = 0
    for node in range(n_nodes):
        _join(graph, node)
    sparse = 0
    for place in range(n_nodes):
        key = DONE
        for node in range(n_nodes):
            key = min(key, keys[node])
        pivot = order[place] = key & 0xFFFFFFFF
        keys[pivot] = DONE
        if sparse < place or key >> 32 > DENSE * (n_nodes - place):
            continue
        sparse += 1
        left[pivot >> 6] &= ~(1 << (pivot & 63))
        for word in range(n_words):
            clique[word] = touching[pivot, word] & left[word]
        for word in range(n_words):
            bits = clique[word]
            while bits:
                node, bits = BITS * word + lowest_bit(bits), bits & bits - 1
                earlier[index(node), place >> 6] |= 1 << (place & 63)
                _join(graph, node)
    return sparse


@step
def _join(graph: Graph, node: int) -> None:
    """Let a node touch the whole `clique`, and renew its key."""
    degree = 0
    for word in range(len(graph.left)):
        bits = graph.touching[index(node), word] | graph.clique[word]
        graph.touching[index(node), word] = bits
        degree += bit_count(bits & graph.left[word])
    graph.keys[index(node)] = degree << 32 | node
