import numpy as np
from numba import njit

from frontrank.frontiers.svf import factor as steps
from frontrank.solvers.simplex.basis import LINE

extend = njit(lambda factor, size, count: steps.extend(factor, size, count))
remove = njit(lambda factor, size, position, rest: steps.remove(factor, size, position, rest))
solve = njit(lambda factor, size, vector: steps.solve(factor, size, vector))


def test_the_factor_solves_as_numpy_does_while_variables_come_and_go():
    rng, capacity, width = np.random.default_rng(0), 35, 7 * LINE
    root = rng.normal(size=(capacity, 2 * capacity))
    matrix, held = root @ root.T, []
    border = np.zeros((capacity, LINE))
    factor = steps.Factor(np.zeros((capacity, width)), np.zeros(width), border.ravel())
    for _ in range(600):
        if len(held) < rng.integers(1, capacity + 1) * (rng.random() < 0.4) or not held:
            others = rng.permutation(np.setdiff1d(range(capacity), held))
            new, size = others[: rng.integers(1, LINE + 1)].tolist(), len(held)
            held += new
            border[:], factor.pivots[size:] = 0.0, 0.0
            border[: len(held), : len(new)] = matrix[np.ix_(held, new)]
            extend(factor, size, len(new))
        else:
            position = rng.integers(len(held))
            remove(factor, len(held), position, rng.normal(size=width))
            del held[position]
        given = rng.normal(size=len(held))
        expected = np.linalg.solve(matrix[np.ix_(held, held)], given)
        vector = np.pad(given, (0, width - len(held)))
        curvature = solve(factor, len(held), vector)
        np.testing.assert_allclose(vector[: len(held)], expected, atol=1e-12)
        np.testing.assert_allclose(curvature, given @ expected, atol=1e-12)
