"""Least squares by orthonormal bases, and the search for thresholds at which a value jumps."""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.kernels import vector_kernel

# A jump must explain this many times what one would by chance: a t value above 3.
JUMP_GAIN = 10.0


class Jump(NamedTuple):
    """A threshold in one column, between two neighbouring values."""

    column: int
    low: float
    high: float


def orthonormal(columns: Floats, lengths: Floats | None = None) -> Floats:
    """What is tiny beside the columns' `lengths`, by default their own, is rounding error."""
    products = columns.T @ columns
    scales = 1 / np.maximum(np.sqrt(products.diagonal()) if lengths is None else lengths, 1e-150)
    values, vectors = np.linalg.eigh(products * np.outer(scales, scales))
    kept = values > 1e-10
    return columns @ (scales[:, None] * vectors[:, kept] / np.sqrt(values[kept]))


def extended(basis: Floats, columns: Floats) -> Floats:
    """An orthonormal basis, with what further columns add to it."""
    # The second projection takes off the rounding error of the first.
    rest = unexplained(unexplained(columns.T, basis), basis).T
    return np.hstack([basis, orthonormal(rest, np.linalg.norm(columns, axis=0))])


def unexplained(rows: Floats, basis: Floats) -> Floats:
    return rows - rows.dot(basis) @ basis.T  # `@` holds Python's lock for a small result


def find_jumps(
    values: Floats, basis: Floats, columns: Floats, most: int
) -> tuple[list[Jump], Floats]:
    """Add to the basis, one by one, the thresholds in `columns` that best explain `values`."""
    n = len(values)
    orders = np.argsort(columns.T, axis=1, kind="stable")
    rising = np.take_along_axis(columns.T, orders, axis=1)
    distinct = np.diff(rising) > 1e-9
    # The squared length of each threshold's indicator that the basis does not yet cover.
    uncovered = np.arange(1, n) - _covered(basis, orders)
    rest, jumps = unexplained(values, basis), []
    for _ in range(most):
        usable = distinct & (uncovered > 1e-6)
        gain = usable * rest[orders].cumsum(axis=1)[:, :-1] ** 2 / np.maximum(uncovered, 1e-6)
        column, cut = divmod(int(gain.round(10).argmax()), n - 1)
        if gain[column, cut] <= JUMP_GAIN * (rest @ rest) / max(n - basis.shape[1], 1) + 1e-12:
            break
        jumps.append(Jump(column, rising[column, cut], rising[column, cut + 1]))
        below = 1.0 * (columns[:, column] <= rising[column, cut])
        added = unexplained(below, basis)[:, None] / np.sqrt(uncovered[column, cut])
        basis, rest = np.hstack([basis, added]), unexplained(rest, added)
        uncovered -= _covered(added, orders)
    return jumps, basis


def _covered(basis: Floats, orders: Ints) -> Floats:
    covered = np.empty((len(orders), len(basis) - 1))
    sums = np.zeros((len(orders), basis.shape[1]))
    _square_running_sums(np.ascontiguousarray(basis), np.ascontiguousarray(orders), sums, covered)
    return covered


@vector_kernel
def _square_running_sums(basis: Floats, orders: Ints, sums: Floats, squares: Floats) -> None:
    for order in range(len(orders)):
        for place in range(len(basis) - 1):
            row, square = orders[order, place], 0.0
            for column in range(basis.shape[1]):
                sums[order, column] += basis[row, column]
                square += sums[order, column] * sums[order, column]
            squares[order, place] = square
