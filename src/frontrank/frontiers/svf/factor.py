"""The factor H = Uᵀ·D·U of a nearly singular matrix whose variables come and go, a line at a time.

U has a unit diagonal, which is not stored. All else outside the triangle of the first `size`
variables is 0, so a loop may take whole lines.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.bits import where_bits
from frontrank.frontiers.svf.compiling import allocating_step, step
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, store, total


class Factor(NamedTuple):
    upper: Floats  # (capacity, width)
    pivots: Floats  # (width,): D
    border: Floats  # (capacity · LINE,): the columns of H that `extend` adds, a line a row


@allocating_step
def aligned_rows(n_rows: int, length: int) -> Floats:
    """Rows of zeros that start on cache lines, with a line or more to spare.

    The number of lines is odd, or a column would crowd into a few places of the cache.
    """
    width = LINE * ((length // LINE + 2) | 1)
    memory = np.zeros(n_rows * width + LINE)
    start = -np.int64(memory.ctypes.data) // 8 % LINE
    return memory[start : start + n_rows * width].reshape(n_rows, width)


@step
def add_scaled(target: Floats, amount: float, source: Floats, first: int, end: int) -> None:
    """target += amount · source, in the lines that hold the places from `first` to `end`."""
    start = first & -LINE
    while start < end:
        store(target, start, load(target, start) + amount * load(source, start))
        start += LINE


@step
def clear(factor: Factor, size: int) -> None:
    for row in range(size):
        for line in range(row // LINE, size // LINE + 1):
            store(factor.upper[row], LINE * line, lanes(0.0))


@step
def extend(factor: Factor, size: int, count: int) -> None:
    """Add `count` variables, a line at most. Their `pivots` say how far rounding may lower them."""
    upper, pivots, border = factor
    for row in range(size + count):
        entries, multipliers = load(border, LINE * row), upper[row]
        if row >= size:
            pivots[row] = max(border[LINE * row + row - size], pivots[row])
            entries = where_bits(-2 << (row - size), entries)
        store(multipliers, size, entries * (1.0 / pivots[row]))
        for later in range(np.uint64(row + 1), np.uint64(size + count)):
            start = LINE * np.int64(later)
            store(border, start, load(border, start) - multipliers[later] * entries)


@step
def remove(factor: Factor, size: int, position: int, rest: Floats) -> None:
    """Drop a variable, by Givens rotations without square roots. `rest` (width,) is scratch."""
    upper, pivots, _ = factor
    weight = pivots[position]
    for line in range(position // LINE, size // LINE + 1):
        store(rest, LINE * line, load(upper[position], LINE * line + 1))
    for row in range(position):
        start = position
        while start < size:
            store(upper[row], start, load(upper[row], start + 1))
            start += LINE
    for row in range(position, size - 1):
        entry = rest[row]
        pivots[row] = pivots[row + 1] + weight * entry * entry
        kept, taken = pivots[row + 1] / pivots[row], weight * entry / pivots[row]
        weight *= kept
        start, past_diagonal = (row + 1) & -LINE, -1 << ((row + 1) % LINE)
        while start < size:
            own, other = load(upper[row + 1], start + 1), load(rest, start)
            store(upper[row], start, where_bits(past_diagonal, kept * own + taken * other))
            store(rest, start, other - entry * own)
            start, past_diagonal = start + LINE, -1


@step
def solve(factor: Factor, size: int, vector: Floats) -> float:
    """Overwrite `vector` (width,), which is 0 to the end of its last line, with H⁻¹·vector.

    Returns vectorᵀ·H⁻¹·vector.
    """
    upper, pivots, _ = factor
    curvature = 0.0
    for row in range(size):
        entry = vector[row]
        curvature += entry * entry / pivots[row]
        add_scaled(vector, -entry, upper[row], row + 1, size)
    for row in range(size - 1, -1, -1):
        multipliers, sums, line_end = upper[row], lanes(0.0), (row | (LINE - 1)) + 1
        start = line_end
        while start < size:
            sums = sums + load(multipliers, start) * load(vector, start)
            start += LINE
        # Its own line goes singly, since reading a line that was just written in parts is slow.
        entry, column = vector[row] / pivots[row] - total(sums), np.uint64(min(line_end, size) - 1)
        while column > np.uint64(row):
            entry -= multipliers[column] * vector[column]
            column -= np.uint64(1)
        vector[row] = entry
    return curvature
