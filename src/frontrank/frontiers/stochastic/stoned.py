"""StoNED: convex least squares through the middle of the units, then a split of its residuals."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.frontiers.cnls.least_squares import Surface, fit_cnls
from frontrank.frontiers.hulls.engine import project, solve
from frontrank.frontiers.hulls.program import Hull, Rays
from frontrank.frontiers.stochastic.accounts import Gaps, belief_from
from frontrank.frontiers.stochastic.belief import Belief
from frontrank.frontiers.stochastic.distance import DistanceColumns
from frontrank.frontiers.stochastic.regression import (
    Basis,
    Misfit,
    Test,
    least_squares,
    skewness_test,
)
from frontrank.frontiers.stochastic.split import Split, by_moments

EXACT_FIT = 1e-4  # the residuals' size, in logs or against the largest amount
# The variance about a formula counts as so many units, which matters where the surface leaves few.
BORROWED = 3


class Rows(NamedTuple):
    """What the model sees of a table. Each of the `shifts` moves the log of the scaled columns."""

    columns: DistanceColumns
    usage: Floats  # (rows, quantities)
    shifts: dict[str, Floats]

    @classmethod
    def of(cls, columns: DistanceColumns, shifts: dict[str, Floats]) -> Self:
        """Prices enter as in Cobb-Douglas: their geometric mean divides, and their ratios shift."""
        is_price = columns.is_price
        usage = columns.values * np.where(columns.is_output, -1.0, 1.0)
        if is_price.any():
            logs = columns.logs[:, is_price]
            usage[:, columns.is_scaled] /= np.exp(logs.mean(axis=1, keepdims=True))
            names = columns.names[-is_price.sum() :]
            shifts = dict(zip(names, logs.T - logs.mean(axis=1), strict=True)) | shifts
        return cls(columns, usage[:, ~is_price], shifts)

    @property
    def is_scaled(self) -> Flags:
        return self.columns.is_scaled[~self.columns.is_price]

    @property
    def sizes(self) -> Floats:
        return self.columns.values[:, self.columns.is_scaled].sum(axis=1)

    @property
    def controls(self) -> Floats:
        """(1 + shifts, rows), the first being 1."""
        return np.array([np.ones(len(self.usage)), *self.shifts.values()])


@dataclass(frozen=True, eq=False)
class Fit:
    """Residuals are logs, or amounts under additive noise; above 0 for a unit that does well."""

    rows: Rows
    rts: str
    noise: str
    law: str | None  # None takes the half-normal for the scores, and doubts it in the intervals

    @cached_property
    def _basis(self) -> Basis:
        return Basis.of(self.rows.controls)

    @cached_property
    def _rotation(self) -> Floats:
        """(rank, 1 + shifts): from the controls to orthonormal ones."""
        return self._basis.rotation[1:] / np.sqrt(len(self.rows.usage))

    @cached_property
    def surface(self) -> Surface:
        rows, controls = self.rows, self._rotation @ self.rows.controls
        return fit_cnls(rows.usage, rows.is_scaled, self.rts, self.noise, controls)

    @cached_property
    def residuals(self) -> Floats:
        residuals = self._residuals(self.rows, self.surface.factors)
        return residuals * (np.abs(residuals).max() >= self.least_residual)

    @property
    def least_residual(self) -> float:
        return EXACT_FIT * (self.rows.sizes.max() if self.noise == "additive" else 1.0)

    def _residuals(self, rows: Rows, factors: Floats) -> Floats:
        if self.noise == "additive":
            return rows.columns.sign * (1 - factors) * rows.sizes
        shift = self.surface.effects @ self._rotation @ rows.controls
        return -rows.columns.sign * (np.log(factors.clip(1e-9)) + shift)

    def residuals_of(self, rows: Rows) -> Floats:
        """Of other units, against the least technology that holds the fitted ones; or NaN."""
        hull = Hull(self.rows.usage * self.surface.factors[:, None] ** rows.is_scaled)
        rays = Rays(rows.usage, np.abs(rows.usage) * rows.is_scaled, rows.columns.sign)
        factors = project(solve(rays, hull, self.rts)).scores(rays)
        return self._residuals(rows, np.where((factors > 0) & (factors < np.inf), factors, np.nan))

    @property
    def freedom(self) -> float:
        """The degrees of freedom that the surface uses."""
        return float(self.surface.leverages.sum())

    @cached_property
    def split(self) -> Split:
        return by_moments(self.residuals, self.law or "half-normal")

    @property
    def spare(self) -> float:
        """The degrees of freedom behind `variance`."""
        return len(self.residuals) - self.freedom + min(BORROWED, self._formula.freedom)

    @property
    def variance(self) -> float:
        """Of the units about the true surface."""
        rest, freedom = self._formula
        borrowed = rest @ rest * BORROWED / max(freedom, BORROWED)
        return float((self.residuals.var() * len(rest) + borrowed) / self.spare)

    def belief(self, residuals: Floats, places: Ints | None) -> Belief:
        """For the fitted rows at these `places`, or for other rows with these residuals."""
        centre, leverages = self.residuals.mean(), self.surface.leverages
        fitted = Gaps.held_out(self.residuals - centre, leverages)
        if places is None:
            asked = Gaps(residuals - centre, np.full(len(residuals), leverages.mean()))
        else:
            asked = Gaps(*(each[places] for each in fitted))
        return belief_from(fitted, asked, self.variance, self.spare, self.law)

    def test(self) -> Test:
        """Of no inefficiency, about a formula: convexity makes the fit's own residuals lean."""
        return skewness_test(self._formula.residuals)

    @cached_property
    def _formula(self) -> Misfit:
        """Least squares on a quadratic in the logs, or with few units on the logs alone."""
        rows, is_additive = self.rows, self.noise == "additive"
        amounts = np.where(rows.columns.is_output[~rows.columns.is_price], -1, 1) * rows.usage
        shapes = amounts / np.abs(amounts).mean(axis=0).clip(1e-300)
        sizes = shapes[:, rows.is_scaled].sum(axis=1)
        columns = shapes.T / sizes ** rows.is_scaled[:, None]
        if not is_additive:
            sizes = np.log(sizes)
            columns = np.array([np.log(c) if c.min() > 0 else np.arcsinh(5 * c) for c in columns])
        columns = Basis.of(columns := np.vstack([rows.controls[0], columns])).rotation[1:] @ columns
        left, right = np.triu_indices(len(columns))
        curved = columns[left] * columns[right]
        fits = len(curved) + len(columns) < len(sizes) / 3
        regressors = np.vstack([rows.controls, columns, curved[: len(curved) * fits]])
        unit = rows.sizes.mean() if is_additive else 1.0
        return least_squares(rows.columns.sign * unit * sizes, regressors)

    def effects(self) -> tuple[Floats, Floats]:
        """(shifts,): their coefficients and standard errors; NaN for any that cannot be told."""
        count, centring = int(self.rows.columns.is_price.sum()), np.eye(len(self.rows.shifts))
        centring[:count, :count] -= 1 / max(count, 1)  # The prices' elasticities add up to 1.
        weights, unknown = (
            each[:, 1:] @ centring for each in (self._rotation, self._basis.unknown)
        )
        errors = np.sqrt(self.variance * (weights.T @ self.surface.unsure @ weights).diagonal())
        values = self.surface.effects @ weights + (np.arange(len(centring)) < count) / max(count, 1)
        gaps = np.where(np.abs(unknown).sum(axis=0) > 1e-6, np.nan, 0.0)
        return values + gaps, errors + gaps
