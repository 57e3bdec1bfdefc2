"""Cholesky factors of small, nearly singular matrices.

A `factor` is (capacity, capacity) and lower triangular, and its diagonal holds the reciprocals.
Only the leading rows, as many as there are variables, are in use. A `vector` is (variables,).
"""

from math import sqrt

from frontrank.core.arrays import Floats
from frontrank.core.kernels import compiled

# These allocate nothing, and counting references to arrays would cost as much as their work.
kernel = compiled(fastmath={"reassoc", "contract"}, _nrt=False)


@kernel
def factorise(matrix: Floats) -> None:
    """Overwrite the lower triangle of `matrix` (variables, variables) with its factor."""
    for row in range(len(matrix)):
        extend(matrix, row, max(1e-15 * abs(matrix[row, row]), 1e-30))


@kernel
def extend(factor: Floats, row: int, least_pivot: float) -> None:
    """Turn a row of the matrix, written under the rows that are done, into that of the factor.

    A pivot lost to rounding is raised to `least_pivot`, where LAPACK would give up.
    """
    own = factor[row, :row]
    forward(factor, own)
    pivot = factor[row, row]
    for entry in own:
        pivot -= entry * entry
    factor[row, row] = 1.0 / sqrt(max(pivot, least_pivot))


@kernel
def forward(factor: Floats, vector: Floats) -> None:
    """Forward substitution: overwrite `vector` with L⁻¹·vector."""
    for row in range(len(vector)):
        rest = vector[row]
        for column in range(row):
            rest -= factor[row, column] * vector[column]
        vector[row] = rest * factor[row, row]


@kernel
def backward(factor: Floats, vector: Floats) -> None:
    """Back substitution: overwrite `vector` with L⁻ᵀ·vector."""
    for row in range(len(vector) - 1, -1, -1):
        solved = vector[row] * factor[row, row]
        vector[row] = solved
        for column in range(row):
            vector[column] -= factor[row, column] * solved
