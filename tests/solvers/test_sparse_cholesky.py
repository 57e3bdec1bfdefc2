"""The sparse factor against NumPy's dense algebra."""

import numpy as np
import pytest
from numba import njit

from frontrank.solvers.interior.sparse_cholesky import Factor, factorise, lay_out, solve

# Both are compiled only as part of a kernel.
lay_out, factorise = njit(lay_out), njit(factorise)


def fill(factor, n, border, seed):
    """Factorise a sum of blocks that mostly meet in a few hubs, and return it as a dense matrix."""
    rng = np.random.default_rng(seed)
    odds = 1 / rng.permutation(np.arange(1, n + 1))
    blocks = [
        np.union1d(node, rng.choice(n, rng.integers(7), p=odds / odds.sum())) for node in range(n)
    ]
    matrix = np.eye(n + border)
    for block in blocks:
        root = rng.normal(size=(2, len(block)))
        matrix[np.ix_(block, block)] += root.T @ root
    matrix[n:, :n] = rng.normal(size=(border, n)) / (3 * np.sqrt(n))
    matrix[:n, n:] = matrix[n:, :n].T
    firsts = np.cumsum([0, *map(len, blocks)])
    lay_out(firsts, np.concatenate(blocks), matrix[n:, :n].copy(), factor)
    (values, columns, rows), pairs = factor.cells, np.array(matrix[:n, :n].nonzero())
    values[columns[pairs].max(axis=0) + rows[pairs].min(axis=0)] = matrix[*pairs]
    factorise(factor)
    return matrix


@pytest.mark.parametrize("border", [0, 3])
@pytest.mark.parametrize("n", [1, 5, 16, 63, 64, 300])
def test_a_factor_that_is_used_again_solves_and_inverts_each_matrix(n, border):
    factor = Factor.of(n, border)
    for seed in range(3):
        inverse = np.linalg.inv(fill(factor, n, border, seed))[:n, :n]
        vector = np.cos(np.arange(n))
        expected = inverse @ vector
        solve(factor, vector)
        np.testing.assert_allclose(vector, expected, atol=1e-10)
        np.testing.assert_allclose(factor.inverse_diagonal(), inverse.diagonal())


def test_most_of_a_sparse_matrix_is_never_touched():
    factor = Factor.of(900, 0)
    factor.cells.values[:] = np.nan
    fill(factor, 900, 0, seed=0)
    assert np.isfinite(factor.inverse_diagonal()).all()
    assert np.isnan(factor.cells.values).mean() > 0.3
