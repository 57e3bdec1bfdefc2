"""Least squares, and the tests of a stochastic frontier that rest on it."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtrc, ndtr

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.rows import gram

DEPENDENT = 1e-12  # an eigenvalue of the regressors' correlations
LEAST_SKEWED_ROWS = 8


class Basis(NamedTuple):
    """`rotation` · regressors are uncorrelated with a mean square of 1, and the first stays 1."""

    rotation: Floats  # (rank, regressors)
    unknown: Floats  # (regressors − rank, regressors): the coefficients' changes that go unseen

    @classmethod
    def of(cls, regressors: Floats, n_jobs: int | None = 1) -> Self:
        """`regressors` is (regressors, rows), and its first row is 1."""
        means = regressors[1:].mean(axis=1)
        products = gram(regressors[1:], n_jobs, means) / regressors.shape[1]
        spreads = np.sqrt(products.diagonal())
        spreads = np.where(spreads > 1e-9, spreads, 1.0)
        sizes, axes = np.linalg.eigh(products / spreads / spreads[:, None])
        axes, is_seen = axes.T / spreads, sizes > DEPENDENT
        axes = np.column_stack([-axes @ means, axes])
        seen = axes[is_seen] / np.sqrt(sizes[is_seen])[:, None]
        unknown = axes[~is_seen] / np.linalg.norm(axes[~is_seen], axis=1, keepdims=True)
        return cls(np.vstack([np.eye(1, len(regressors)), seen]), unknown)


class Misfit(NamedTuple):
    residuals: Floats
    freedom: int  # rows, less the coefficients


class Test(NamedTuple):
    name: str  # of the statistic
    statistic: float
    p_value: float


def least_squares(response: Floats, regressors: Floats, n_jobs: int | None = 1) -> Misfit:
    """`regressors` is (regressors, rows), of any rank."""
    products = gram(regressors, n_jobs)
    sizes = np.sqrt(products.diagonal())
    sizes = np.where(sizes > 1e-9, sizes, 1.0)
    solution, _, rank, _ = np.linalg.lstsq(
        products / sizes / sizes[:, None], regressors @ response / sizes, DEPENDENT
    )
    return Misfit(response - solution / sizes @ regressors, len(response) - int(rank))


def f_test(narrow: Misfit, wide: Misfit) -> Test | None:
    """None where the wider model adds nothing, or leaves nothing."""
    added = narrow.freedom - wide.freedom
    before, after = (float(each.residuals @ each.residuals) for each in (narrow, wide))
    if added < 1 or wide.freedom < 2:
        return None
    statistic = max(before - after, 0.0) / added / (max(after, 1e-30 * before) / wide.freedom)
    return Test("F", statistic, float(fdtrc(added, wide.freedom, statistic)))


def wald_test(values: Floats, covariance: Floats, freedom: float) -> Test | None:
    """That all `values` are 0. Some may follow from others; None if any is unknown."""
    if np.isnan(values).any():
        return None
    solution, _, rank, _ = np.linalg.lstsq(covariance, values, DEPENDENT)
    if rank < 1:
        return None
    statistic = float(values @ solution / rank)
    return Test("Wald", statistic, float(fdtrc(rank, freedom, statistic)))


def skewness(residuals: Floats) -> float:
    """Of residuals whose mean is 0."""
    squares = residuals * residuals
    return float((squares * residuals).mean() / (squares.mean() ** 1.5 + 1e-300))


def skewness_test(residuals: Floats) -> Test:
    """One-sided, against a lean below 0, by D'Agostino's (1970) approximation for small samples."""
    n, lean = max(float(len(residuals)), LEAST_SKEWED_ROWS), skewness(residuals)
    standard = lean * np.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    kurtosis = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3)
    kurtosis /= (n - 2) * (n + 5) * (n + 7) * (n + 9)
    square = np.sqrt(2 * (kurtosis - 1)) - 1
    normal = np.arcsinh(standard * np.sqrt((square - 1) / 2)) / np.sqrt(np.log(square) / 2)
    return Test("skewness", lean, float(ndtr(normal)))
