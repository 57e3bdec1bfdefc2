"""Cholesky factors of small, nearly singular matrices.

A `factor` is (capacity, capacity) and lower triangular, and its diagonal holds the reciprocals.
Only the leading rows, as many as there are variables, are in use. A `vector` is (variables,).
"""

from math import sqrt

from frontrank.core.arrays import Floats
from frontrank.solvers.interior.compiling import kernel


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
