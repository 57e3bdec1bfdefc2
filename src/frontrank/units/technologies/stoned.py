"""StoNED as a model: what it takes, and what it refuses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.distance import times
from frontrank.frontiers.stochastic.stoned import Fit, Rows
from frontrank.units.addition import Addition
from frontrank.units.options import SCALE_WORDS
from frontrank.units.technologies.stochastic import Stochastic, StochasticFrontier, refuse_idle
from frontrank.units.technologies.stoned_report import report
from frontrank.units.technologies.technology import Estimates

LEAST_ROWS, MOST_ROWS, MOST_COLUMNS = 10, 5000, 30
LEAST_SPARE = 3  # degrees of freedom, from which to learn the variance


@dataclass(frozen=True, eq=False)
class StonedFrontier(StochasticFrontier):
    technology: "Stoned"
    fit: Fit

    @property
    def finds_inefficiency(self) -> bool:
        return self.fit.split.scale > 0

    def estimates(self, data: Dataset, places: Ints | None) -> Estimates:
        fit, split, rows = self.fit, self.fit.split, self.technology.rows(data, self.points)
        residuals = fit.residuals_of(rows) if places is None else fit.residuals[places]
        known, gaps = np.nan_to_num(residuals), 0 * residuals
        sign, is_additive = rows.columns.sign, fit.noise == "additive"
        units = rows.sizes if is_additive else np.ones(len(data))

        def link(share: Floats) -> Floats:
            """From inefficiency as a share of the actual amount."""
            return 1 / (1 + share) if sign > 0 else np.maximum(1 - share, 0.0)

        inefficiency, efficiency = np.zeros(len(data)), np.ones(len(data))
        if self.finds_inefficiency:
            law = split.given(known)
            inefficiency = law.moments().mean
            efficiency = link(inefficiency / units) if is_additive else law.expected_efficiency()
        moves = -sign * np.array([residuals, residuals - split.mean]) / units
        fitted, frontier = 1 + moves if is_additive else np.exp(moves)
        table = rows.columns.levels(fitted=fitted, frontier=frontier)
        return Estimates(
            efficiency + gaps,
            table | {"residual": residuals - split.mean, "inefficiency": inefficiency + gaps},
            lambda: fit.belief(known, places).times(1 / units),
            link if is_additive else None,
        )

    def report(self) -> Addition:
        return report(self.fit, self.points)


@dataclass(frozen=True)
class Stoned(Stochastic):
    inefficiency: str | None = None
    noise: str = "multiplicative"

    name = "stoned"

    @property
    def law(self) -> str:
        return self.inefficiency or "half-normal"

    def __post_init__(self) -> None:
        if self.law == "truncated-normal":
            raise DataError(
                phrase(
                    "{model='stoned'} reads inefficiency from two moments, too few for "
                    "{inefficiency='truncated-normal'}. Use another law, or {model='sfa'}."
                )
            )

    def check(self, data: Dataset) -> None:
        super().check(data)
        columns = self.columns(data, data)
        scaled, side = columns.values[:, columns.is_scaled], self.orientation
        refuse_idle(data, columns)
        others = columns.values[:, columns.is_input if side == "output" else columns.is_output]
        if self.rts != "vrs" and (idle := ~(others > 0).any(axis=1)).any():
            raise DataError(
                f"Every {'input' if side == 'output' else 'output'} is 0 or less for "
                f"{data.describe_rows(idle)}, which a frontier through the origin cannot fit. "
                + phrase("Use {rts='vrs'}.")
            )
        if self.noise == "additive" and scaled.shape[1] > 1:
            raise DataError(
                phrase(
                    "{noise='additive'} needs a single {side} to add to. Change the orientation, "
                    "or leave it at {noise='multiplicative'}.",
                    side=side,
                )
            )

    def rows(self, data: Dataset, fitted: Dataset) -> Rows:
        trend = {"trend": times(data, fitted)} if self.follows_time(fitted) else {}
        if trend.keys() & data.context.keys():
            raise DataError("The frontier has a trend of its own. Rename the context 'trend'.")
        rows = Rows.of(self.columns(data, fitted), {**data.context, **trend})
        if rows.shifts and self.noise != "multiplicative":
            raise DataError(
                "Prices, context and a trend multiply the frontier, so they need "
                + phrase("{noise='multiplicative'}.")
            )
        return rows

    def fitted(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> StonedFrontier:
        rows, count = self.rows(reference, reference), len(reference)
        if count > MOST_ROWS or len(rows.columns.names) > MOST_COLUMNS:
            raise DataError(
                f"There are {count:,} rows and {len(rows.columns.names)} columns, and StoNED takes "
                f"up to {MOST_ROWS:,} and {MOST_COLUMNS}. " + phrase("Use {model='sfa'}.")
            )
        if count < LEAST_ROWS:
            raise DataError(f"Too few units: StoNED needs at least {LEAST_ROWS}, not {count}.")
        fit = Fit(rows, self.rts, self.noise, self.inefficiency)
        if fit.spare < LEAST_SPARE or fit.variance < fit.least_residual**2:
            raise DataError(
                "Even a simple formula passes through nearly every unit, which leaves nothing to "
                "measure. Use fewer columns, and check that none is worked out from the others."
            )
        return StonedFrontier(self, reference, fit)

    def describe(self) -> str:
        return f"StoNED, {SCALE_WORDS[self.rts]} returns to scale"

    def settings(self) -> dict[str, Any]:
        return {"inefficiency": self.law, "noise": self.noise}
