"""A stochastic frontier fitted to a table, in the table's own terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag

from frontrank.core.arrays import Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.frontiers.stochastic.averaged.sample import Units
from frontrank.frontiers.stochastic.distance import DistanceColumns
from frontrank.frontiers.stochastic.regression import Basis, Test
from frontrank.frontiers.stochastic.rows import by_blocks, gram
from frontrank.frontiers.stochastic.sfa.jackknife import Doubt, jackknife
from frontrank.frontiers.stochastic.sfa.likelihood import DECAY, RATIO, SHAPE, Likelihood
from frontrank.frontiers.stochastic.sfa.likeness import Likeness
from frontrank.frontiers.stochastic.sfa.maximum import (
    LEAST_RATIO,
    Search,
    covariance,
    is_noiseless,
)
from frontrank.frontiers.stochastic.sfa.newton import Summit
from frontrank.frontiers.stochastic.sfa.terms import Linear, Terms
from frontrank.frontiers.stochastic.sfa.uncertainty import median_ratio
from frontrank.frontiers.stochastic.swings import same_slopes, swings
from frontrank.frontiers.stochastic.truncated import Truncated

UNTRUNCATED = 3.0  # standard deviations between 0 and the law's mode
# The gain in log-likelihood that frees the mode of inefficiency: a likelihood ratio at 1%.
CLEAR_GAIN = 3.3
# With context, the likelihood is all but flat below this scale of inefficiency over the noise's.
FAINT_RATIO = 0.6
LEAST_SPARE_UNITS = 5


class Rows(NamedTuple):
    """What a model sees of a table."""

    columns: DistanceColumns
    times: Floats  # (rows,)
    context: Floats  # (context columns, rows)
    units: Ints | None  # (rows,), rising from 0, where a unit's inefficiency lasts
    steady: Ints | None  # the same, where the units' swings do not place the frontier
    places: Ints  # of each of the table's rows among these
    n_jobs: int | None
    owners: Ints | None = None  # each row's unit, where errors allow that its rows are alike

    @property
    def members(self) -> Ints | None:
        """Each row's unit, if the model heeds it in either way."""
        return self.steady if self.units is None else self.units

    def regression(self, terms: Terms) -> Floats:
        """(1 + terms, rows): the response, then the regressors."""
        return by_blocks(
            lambda rows: terms.regression(self.columns.take(rows), self.times[rows]),
            (1 + terms.count, len(self.times)),
            self.n_jobs,
        )

    def rotated(self, steady: Floats, basis: Basis) -> Floats:
        """A `regression` as the columns of a `Likelihood`."""
        rotation = block_diag(1.0, -basis.rotation)
        shape = len(rotation), len(self.times)
        return by_blocks(lambda rows: rotation @ steady[:, rows], shape, self.n_jobs)

    def steadied(self, columns: Floats) -> Floats:
        """The (columns, rows), less any swings that must not place the frontier."""
        if self.steady is None:
            return columns
        return columns - swings(columns.T, self.times[:, None], Units(self.steady)).T


class Prediction(NamedTuple):
    """Each is (rows,)."""

    residuals: Floats  # noise − inefficiency
    inefficiency: Floats  # E[u | residuals]
    efficiency: Floats  # E[exp(−u) | residuals]


@dataclass(frozen=True, eq=False)
class Fit:
    """The search runs on the residuals of least squares, over regressors that are uncorrelated."""

    terms: Terms
    rows: Rows
    inefficiency: str
    decays: bool
    basis: Basis
    start: Floats  # (rank,): the coefficients of least squares
    spread: float  # of its residuals
    columns: Floats  # as in `Likelihood`, of the fitted rows
    simpler: "Fit | None"  # a fit to the same rows, from which it takes what swings do
    is_anchored: bool = False  # as in `Search`
    least_ratio: float = LEAST_RATIO  # likewise

    @classmethod
    def of(
        cls, terms: Terms, rows: Rows, inefficiency: str, decays: bool, simpler: "Fit | None" = None
    ) -> Self:
        table = rows.regression(terms)
        steady = rows.steadied(table)
        basis = Basis.of(steady[1:], rows.n_jobs)
        columns = rows.rotated(steady, basis)
        products = gram(columns, rows.n_jobs)
        start = -np.linalg.solve(products[1:, 1:], products[0, 1:]).astype(float)
        residuals = _residuals(rows, table, start @ basis.rotation, simpler)
        spread = max(float(residuals.std()), 1e-300)
        columns[0] = residuals / spread
        return cls(terms, rows, inefficiency, decays, basis, start, spread, columns, simpler)

    @property
    def panel(self) -> str:
        return "independent" if self.rows.units is None else "decay" if self.decays else "constant"

    @cached_property
    def context_scales(self) -> tuple[Floats, Floats]:
        """Its origins and units. A half-normal law holds where context is 0, so that stays."""
        context = self.rows.context
        origins = context.mean(axis=1, keepdims=True) * (self.inefficiency != "half-normal")
        return origins, np.sqrt(np.square(context - origins).mean(axis=1, keepdims=True))

    def likelihood(self, rows: Rows | None) -> Likelihood:
        """Of the fitted rows, or of others."""
        if rows is None:
            return self.search.likelihood
        if rows is self.rows:
            columns = self.columns
        else:
            table = rows.regression(self.terms)
            residuals = _residuals(rows, table, self.start @ self.basis.rotation, self.simpler)
            columns = rows.rotated(rows.steadied(table), self.basis)
            columns[0] = residuals / self.spread
        origins, scales = self.context_scales
        context = (rows.context - origins) / scales
        times = (rows.times - self.rows.times.mean()) * self.decays
        return Likelihood(columns, context, times, rows.units, rows.n_jobs)

    @cached_property
    def search(self) -> Search:
        return Search(
            self.likelihood(self.rows), self.inefficiency, self.is_anchored, self.least_ratio
        )

    @cached_property
    def best(self) -> Summit | None:
        """None where no inefficiency fits best."""
        return self.search.highest()

    @property
    def log_likelihood(self) -> float:
        value = self.search.without_inefficiency if self.best is None else self.best.state.value
        return float(value - self.search.rows * np.log(self.spread))

    @property
    def likelihood_ratio(self) -> float:
        """The statistic against least squares."""
        search = self.search
        return 2 * float(self.best.state.value - search.without_inefficiency) if self.best else 0.0

    @property
    def is_regular(self) -> bool:
        """Whether the maximum has both noise and random inefficiency, as its theory needs."""
        if self.best is None or is_noiseless(self.best):
            return False
        return bool(self.best.state.parameters[RATIO] > 10 * LEAST_RATIO)

    @property
    def is_exponential(self) -> bool:
        return self.best is not None and bool(self.best.state.parameters[SHAPE] == 0)

    @property
    def is_unanchored(self) -> bool:
        """Whether the law is all but normal for every unit, so that its mean is the intercept's."""
        if self.best is None:
            return False
        precision, rate = self.search.likelihood.law(self.best.state.parameters)
        return bool(-rate.max() > UNTRUNCATED * np.sqrt(precision))

    @property
    def share_of_inefficiency(self) -> float:
        """In the variance of the residuals. The usual γ overstates it."""
        if self.best is None:
            return 0.0
        likelihood, parameters = self.search.likelihood, self.best.state.parameters
        scales = parameters[RATIO] * likelihood.paths(parameters)
        before = likelihood.law(parameters).moments()
        variance = (scales**2 * before.variance).mean() + (scales * before.mean).var()
        return float(variance / (1 + variance))

    def anchored(self) -> Self | None:
        """With the mode of inefficiency at 0 in the mean context, unless the table wants it higher.

        A higher mode makes the law nearly normal. The likelihood then hardly tells it from noise,
        and a gain within chance would move all scores far down.
        """
        if self.best is None or self.best.state.parameters[SHAPE] <= 1:
            return None
        held = replace(self, is_anchored=True)
        gain = self.search.merit(self.best) - held.search.merit(held.best)
        return held if gain < CLEAR_GAIN or self.is_unanchored else None

    def with_random_part(self) -> Self | None:
        """With as much random inefficiency as the median split has, if the maximum has hardly any.

        Context alone then sets inefficiency, and the units that it favours have none. Such a fit
        gains from its kink by chance, and would move all scores far up.
        """
        if self.best is None or (ratio := self.best.state.parameters[RATIO]) > FAINT_RATIO:
            return None
        if (median := median_ratio(replace(self.search, is_anchored=True), self.best)) <= ratio:
            return None
        held = replace(self, least_ratio=median)
        held = held.anchored() or held
        return held if held.best else None

    @cached_property
    def swings_test(self) -> Test | None:
        """Of what a lasting inefficiency assumes: one frontier within units and across them."""
        if (units := self.rows.members) is None:
            return None
        columns = np.delete(self.rows.regression(self.terms), 1, axis=0).T
        return same_slopes(columns, self.rows.times[:, None], Units(units))

    @cached_property
    def likeness(self) -> Likeness | None:
        """Of a unit's rows, in a panel with context."""
        if (owners := self.rows.owners) is None or not len(self.rows.context):
            return None
        return Likeness.of(np.vstack([self.columns, self.rows.context]), owners, self.rows.n_jobs)

    def predict(self, rows: Rows | None = None) -> Prediction:
        """For the fitted rows, or for others."""
        likelihood = self.likelihood(rows)
        if self.best is None:
            residuals = self.spread * likelihood.columns[0]
            return Prediction(residuals, np.zeros(len(residuals)), np.ones(len(residuals)))
        parameters = self.best.state.parameters
        noise = self.spread / parameters[likelihood.sharpness]

        def of(part: Likelihood, _: slice) -> Prediction:
            residuals, paths, after = part.posterior(parameters)
            scales = noise * parameters[RATIO] * paths
            precision, rate = map(part.by_row, after)
            law = Truncated(precision / scales**2, rate / scales)
            return Prediction(noise * residuals, law.moments().mean, law.expected_efficiency())

        return Prediction(*likelihood.by_blocks(of, 3))

    @cached_property
    def translog(self) -> "Fit | None":
        """The same with all second-order terms, unless it has them or too few units."""
        terms, rows = self.terms.translog, self.rows
        members = rows.members
        units = len(rows.times) - len(rows.context) if members is None else members.max() + 1
        if terms is None or not self.terms.count < terms.count <= units - LEAST_SPARE_UNITS:
            return None
        # With a copy, no cycle of references keeps the long arrays alive.
        return Fit.of(terms, rows, self.inefficiency, self.decays, replace(self))

    @property
    def freedom(self) -> int:
        """That least squares leaves."""
        return len(self.rows.times) - len(self.start)

    @property
    def variance(self) -> float:
        return self.spread**2 * len(self.rows.times) / self.freedom

    @cached_property
    def doubt(self) -> Doubt:
        """Of the likelihood's parameters."""
        assert self.best is not None
        if self.rows.owners is not None and self.is_regular:
            return jackknife(self.search, self.best, self.rows.owners)
        units = self.search.rows if self.rows.units is None else self.rows.units[-1] + 1
        return Doubt(covariance(self.best), max(units - len(self.start), 1))

    @property
    def error_freedom(self) -> float:
        """The degrees of freedom of the standard errors."""
        return self.doubt.freedom if self.is_regular else self.freedom

    @cached_property
    def coefficients(self) -> tuple[Floats, Floats]:
        """The regression's, and their covariance.

        At an irregular maximum, that is least squares' and the square of the way from there.
        """
        rotation, first = self.basis.rotation, self.search.likelihood.sharpness
        unit = self.spread * self.rows.columns.sign

        def of(parameters: Floats) -> Floats:
            return (self.start + unit * parameters[first + 1 :] / parameters[first]) @ rotation

        if self.is_regular:
            return self._with_covariance(of)
        plain = self.start @ rotation
        values = plain if self.best is None else of(self.best.state.parameters)
        unsure = rotation.T @ rotation * self.spread**2 / self.freedom
        return values, unsure + np.outer(values - plain, values - plain)

    def estimated(self, quantities: Linear) -> tuple[Floats, Floats]:
        """Their values and covariance; NaN for any that the data cannot determine."""
        values, unsure = self.coefficients
        weights = quantities.weights.copy()
        weights[np.abs(weights @ self.basis.unknown.T).sum(axis=1) > 1e-6] = np.nan
        return quantities.offsets + weights @ values, weights @ unsure @ weights.T

    def law(self, context_names: list[str]) -> dict[str, tuple[float, float]]:
        """The parameters of noise and inefficiency by their usual names, with standard errors."""
        if self.best is None:
            return {"sigma_u": (0.0, np.nan), "sigma_v": (self.spread, np.nan)}
        names = [*self._law(self.best.state.parameters, context_names)]
        values, unsure = self._with_covariance(
            lambda each: np.array([*self._law(each, context_names).values()])
        )
        errors = np.sqrt(np.abs(unsure.diagonal())) * (1.0 if self.is_regular else np.nan)
        return dict(zip(names, zip(values, errors, strict=True), strict=True))

    def _law(self, parameters: Floats, context_names: list[str]) -> dict[str, float]:
        """Those of the latest period. At shape 0, the law is exponential and has a rate for a μ."""
        likelihood, shape = self.search.likelihood, parameters[SHAPE]
        noise = self.spread / parameters[likelihood.sharpness]
        scale = noise * parameters[RATIO] * np.exp(-parameters[DECAY] * likelihood.times.max())
        origins, units = (each[:, 0] for each in self.context_scales)
        effects = parameters[likelihood.effects] / units
        label, factor = ("mu", scale / shape) if shape else ("rate", -1 / scale)
        spread = scale / np.sqrt(shape) if shape else scale
        found = {"sigma_u": spread, "sigma_v": noise}
        if shape:
            variance = spread**2 + noise**2
            found |= {"sigma_squared": variance, "gamma": spread**2 / variance}
        if self.inefficiency != "half-normal" and (shape or context_names):
            found[label] = factor * (shape - 1 - effects @ origins)
        for name, effect in zip(context_names, effects, strict=True):
            found[f"{label}: {name}"] = factor * effect
        return found | ({"eta": parameters[DECAY]} if self.decays else {})

    def _with_covariance(self, function: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """By the delta method. A step in the imaginary direction gives slopes to full precision."""
        assert self.best is not None
        parameters, step = self.best.state.parameters, 1e-30
        nudges = np.diag(self.best.is_free * step * 1j)
        slopes = np.array([function(parameters + nudge).imag / step for nudge in nudges])
        return function(parameters), slopes.T @ self.doubt.covariance @ slopes


def _residuals(rows: Rows, table: Floats, coefficients: Floats, simpler: Fit | None) -> Floats:
    """Of a `regression`. If swings do not place the frontier, they are those of the `simpler` fit:
    a few units' means cannot tell a richer form what swings do."""
    residuals = rows.columns.sign * (table[0] - coefficients @ table[1:])
    if simpler is None or rows.steady is None:
        return residuals
    own = simpler.spread * simpler.likelihood(rows).columns[:1]
    return (own + rows.steadied(residuals - own))[0]
