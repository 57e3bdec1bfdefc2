"""One period of an RNN, LSTM or GRU, forwards and backwards, with the gates in PyTorch's order.

Every array is flat, with the axes (unit, example) or (gate, unit, example). A fixed batch makes the
loops long and their lengths known, so they run on vector instructions.
"""

import numpy as np
from numpy.polynomial import Polynomial

from frontrank.core.arrays import Singles
from frontrank.core.kernels import vector_kernel

HIDDEN_UNITS, BATCH = 16, 32
GATE = HIDDEN_UNITS * BATCH  # the values of one gate
RNN, GRU, LSTM = 1, 3, 4  # a cell is known by its number of gates

# Plain literals would turn the sums into double precision.
ZERO, HALF, ONE = map(np.float32, [0, 0.5, 1])
SATURATED = np.float32(8.5)


def _lambert_fraction(depth: int) -> list[tuple[np.float32, ...]]:
    """tanh(x) / x = 1 / (1 + x² / (3 + x² / (5 + …))) as two polynomials in x², highest first."""
    above, below = Polynomial([1]), Polynomial([2 * depth + 1])
    for odd in range(2 * depth - 1, 0, -2):
        above, below = below, odd * below + Polynomial([0, 1]) * above
    return [tuple(map(np.float32, each.coef[::-1] / below.coef[0])) for each in (above, below)]


ABOVE, BELOW = _lambert_fraction(12)


@vector_kernel
def tanh(x: np.float32) -> np.float32:
    """Within 1e-6. The C library's takes one value at a time, and would be most of the work."""
    x = min(max(x, -SATURATED), SATURATED)
    above = below = ZERO
    for power in range(len(ABOVE)):
        above = above * (x * x) + ABOVE[power]
        below = below * (x * x) + BELOW[power]
    return x * above / below


@vector_kernel
def sigmoid(x: np.float32) -> np.float32:
    return HALF + HALF * tanh(HALF * x)


@vector_kernel
def advance(
    gates: int, from_inputs: Singles, from_hidden: Singles, before: Singles, after: Singles
) -> None:
    """Fill the state `after`: the hidden values, then an LSTM's memory.

    The gates' values replace `from_inputs`, for `step_back`.
    """
    if gates == RNN:
        for i in range(GATE):
            after[i] = tanh(from_inputs[i] + from_hidden[i])
        return
    opened = from_inputs
    for i in range(2 * GATE):
        opened[i] = sigmoid(from_inputs[i] + from_hidden[i])
    if gates == GRU:
        for i in range(GATE):
            reset, retain, third = opened[i], opened[GATE + i], 2 * GATE + i
            opened[third] = candidate = tanh(from_inputs[third] + reset * from_hidden[third])
            after[i] = candidate + retain * (before[i] - candidate)
        return
    for i in range(GATE):
        admit, retain, third, fourth = opened[i], opened[GATE + i], 2 * GATE + i, 3 * GATE + i
        opened[third] = candidate = tanh(from_inputs[third] + from_hidden[third])
        opened[fourth] = sigmoid(from_inputs[fourth] + from_hidden[fourth])
        after[GATE + i] = retain * before[GATE + i] + admit * candidate
    for i in range(GATE):
        after[i] = opened[3 * GATE + i] * tanh(after[GATE + i])


@vector_kernel
def step_back(
    gates: int,
    opened: Singles,
    from_hidden: Singles,
    before: Singles,
    after: Singles,
    by_state: Singles,
) -> None:
    """Replace the two arrays that `advance` took by the loss's derivatives by them.

    `by_state` has the derivative by the hidden values, then the one that bypasses the gates: by an
    LSTM's memory, or by what a GRU retains. The second is moved one period back.
    """
    if gates == RNN:
        for i in range(GATE):
            opened[i] = from_hidden[i] = by_state[i] * (ONE - after[i] * after[i])
    elif gates == GRU:
        for i in range(GATE):
            second, third = GATE + i, 2 * GATE + i
            reset, retain, candidate = opened[i], opened[second], opened[third]
            by_hidden = by_state[i] + by_state[second]
            by_candidate = by_hidden * (ONE - retain) * (ONE - candidate * candidate)
            by_reset = by_candidate * from_hidden[third] * reset * (ONE - reset)
            by_retain = by_hidden * (before[i] - candidate) * retain * (ONE - retain)
            opened[i], opened[second], opened[third] = by_reset, by_retain, by_candidate
            from_hidden[i], from_hidden[second] = by_reset, by_retain
            from_hidden[third] = by_candidate * reset
            by_state[second] = by_hidden * retain
    else:
        for i in range(GATE):
            second, third, fourth = GATE + i, 2 * GATE + i, 3 * GATE + i
            admit, retain, candidate = opened[i], opened[second], opened[third]
            emit, shown, by_hidden = opened[fourth], tanh(after[second]), by_state[i]
            by_memory = by_state[second] + by_hidden * emit * (ONE - shown * shown)
            opened[i] = by_memory * candidate * admit * (ONE - admit)
            opened[second] = by_memory * before[second] * retain * (ONE - retain)
            opened[third] = by_memory * admit * (ONE - candidate * candidate)
            opened[fourth] = by_hidden * shown * emit * (ONE - emit)
            by_state[second] = by_memory * retain
        for i in range(LSTM * GATE):
            from_hidden[i] = opened[i]
