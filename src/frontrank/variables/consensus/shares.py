"""Each input's share of importance on the averaged frontiers, and how far it is in doubt."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.frontiers.stochastic.averaged.ensemble import Ensemble, descending
from frontrank.frontiers.stochastic.averaged.fit import Fit
from frontrank.frontiers.stochastic.averaged.walks import Walks
from frontrank.variables.consensus.draws import INTERVAL, Draws, Measure, averaged, drawn, root_of

WALKING_ROWS, PARTNERS, WALKED_INPUTS = 100, 6, 8
# A share's limit lies so many standard deviations above it, and further by the part of so many
# units: an input that holds back only a few may do so for none in the table.
LIMIT_DEVIATIONS, UNSEEN_UNITS, LIMIT_DRAWS = 2.0, 1.5, 400
CLEAR_DEVIATIONS, IDLE_SHARE, IDLE_TURN = 1.5, 0.1, 3
# Of a weak input's interval, which starts at 0 and so has only one end to miss by, and its limit.
WEAK_LEVELS = (0.9, 0.975)


@dataclass(frozen=True, eq=False)
class Shares:
    """`values` sum to 1, and `draws` has rows of them; `total` is the sum of all importance.

    `low` and `high` are an interval, and `limits` the most that each share could well be. One that
    `is_clear` lies well above 0.
    """

    values: Floats
    total: float
    draws: Floats
    low: Floats
    high: Floats
    limits: Floats
    is_clear: Flags

    @classmethod
    def of(cls, draws: Draws, rng: np.random.Generator) -> Self:
        ensemble, weak = draws.ensemble, draws.weak
        mean, rows = (each * weak.factors for each in draws.estimate(_importance(ensemble)))
        posterior = len(rows)
        rows = np.vstack([rows, draws.misfit.importance(draws.changes) * _factors(ensemble)])
        chance = root_of(_sampling_covariance(ensemble.best))
        rows *= np.exp(rng.standard_normal(rows.shape) @ chance)
        values = _normalised(mean_shares(ensemble) * weak.factors)
        errors = _normalised(rows[:posterior]).std(axis=0)
        is_clear = values >= CLEAR_DEVIATIONS * errors
        # No posterior has mass at 0, so idle inputs would always take a little from the others.
        # The more inputs there are, the further chance takes one of them.
        may_be_idle = values < np.minimum(np.sqrt(2 * np.log(len(values))) * errors, IDLE_SHARE)
        free = weak.shares(rows[posterior:])
        rows[::IDLE_TURN, may_be_idle] = 0
        rows = np.vstack([_normalised(rows[:posterior]), weak.shares(rows[posterior:])])
        low, high = np.quantile(rows, INTERVAL, axis=0).round(9)
        # A real input among many weak ones is shrunk with them, so only its free draws bound it.
        most, utmost = np.quantile(free, WEAK_LEVELS, axis=0) * weak.inputs
        low, high = np.minimum(low, values), np.max([high, most, values], axis=0)
        limits = np.max([share_limits(draws.wary, rng), utmost, high], axis=0)
        return cls(values, float(mean.sum()), rows, low, high, limits, is_clear)


def share_limits(wary: Ensemble, rng: np.random.Generator) -> Floats:
    """The most that each share could well be."""
    importance = _importance(wary)
    errors = _normalised(
        np.vstack([importance(*part) for part in drawn(wary, LIMIT_DRAWS, rng)])
    ).std(axis=0)
    unseen = UNSEEN_UNITS / wary.best.sample.unit_count
    return np.minimum(mean_shares(wary) + LIMIT_DEVIATIONS * errors + unseen, 1)


def mean_shares(ensemble: Ensemble) -> Floats:
    importance = _importance(ensemble)
    return averaged(ensemble, lambda *part: _normalised(importance(*part)))


def _importance(ensemble: Ensemble) -> Measure:
    factors = _factors(ensemble)
    return lambda fit, rows: fit.candidate.form.importance(rows[:, : fit.terms]) * factors


def _factors(ensemble: Ensemble) -> Floats:
    return np.exp(spread_correction(ensemble.walks, ensemble.best.sample.unit_count))


def spread_correction(walks: Walks, units: int) -> Floats:
    """For each input, the log of a factor on its importance.

    Importance grows with an input's spread, which a few units measure badly. Differences in spread
    are shrunk as far as chance explains them (empirical Bayes), by one standard error at most.
    """
    influence = np.abs(walks.logs)
    influence /= influence.mean(axis=0)
    influence -= influence.mean(axis=1, keepdims=True)
    variance = (influence**2).mean(axis=0) / units
    spread = np.log(walks.mean_gaps)
    spread -= spread.mean()
    real_variance = max((spread**2 - variance).mean(), 1e-12)
    error = np.sqrt(variance)
    return np.clip(-spread * variance / (variance + real_variance), -error, error)


def _sampling_covariance(fit: Fit) -> Floats:
    """Of log importance between samples of units, even if the frontier were known.

    Importance is a mean over pairs of units, so each unit counts twice, with the mean of its walks.
    """
    logs, leaders = fit.sample.logs, descending(fit.importance())[:WALKED_INPUTS]
    rows, partners = (
        logs[(2 * np.arange(k) + 1) * len(logs) // (2 * k)]
        for k in (min(WALKING_ROWS, len(logs)), PARTNERS)
    )
    strides = (partners - rows[:, None]).reshape(-1, logs.shape[1])
    middles, credit = np.repeat(rows, PARTNERS, axis=0) + strides / 2, np.abs(strides)
    for column in leaders:
        half = strides * (np.arange(logs.shape[1]) == column) / 2
        heights = fit.heights(np.vstack([middles + half, middles - half])).reshape(2, -1)
        credit[:, column] = np.abs(heights[0] - heights[1])
    credit = credit.reshape(len(rows), PARTNERS, -1).mean(axis=1) + 1e-12
    influence = 2 * (credit / credit.mean(axis=0) - 1)
    return influence.T @ influence / (len(rows) * fit.sample.unit_count)


def _normalised(values: Floats) -> Floats:
    """Rows that sum to 1. A row of zeros becomes equal parts."""
    values = np.where(values.any(axis=-1, keepdims=True), values, 1.0)
    return values / values.sum(axis=-1, keepdims=True)
