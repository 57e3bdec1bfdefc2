"""What all models with noise share. A new one gives `fitted`, and its frontier the rest."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import stdtr

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError, blaming
from frontrank.core.messages import Caution, listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.data.shapes import varies
from frontrank.frontiers.hulls.projection import Projection
from frontrank.frontiers.stochastic.distance import DistanceColumns
from frontrank.frontiers.stochastic.regression import Test
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.technologies.technology import Estimates, Frontier, Reaches, Span, Technology

SIGNIFICANCE = 0.05
SPREADS = ("sigma_u", "sigma_v", "sigma_squared", "gamma")


@dataclass(frozen=True, eq=False)
class StochasticFrontier(Frontier, ABC):
    """Its `points` are the units that it was fitted to."""

    @abstractmethod
    def estimates(self, data: Dataset, places: Ints | None) -> Estimates: ...

    @abstractmethod
    def report(self) -> Addition:
        """Its own findings, tables and settings. A column has a value for each point."""

    @property
    @abstractmethod
    def finds_inefficiency(self) -> bool: ...


@dataclass(frozen=True)
class Stochastic(Technology):
    """Noise and inefficiency lie on the side of `orientation`. A `trend` shifts the frontier."""

    orientation: str = "input"
    trend: bool = False

    is_convex = is_fitted = is_stochastic = takes_context = True
    has_slacks = False
    measures = ("radial", "cost", "revenue")

    @abstractmethod
    def fitted(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> StochasticFrontier: ...

    def span(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> Frontier:
        if len(periods := reference.rows_by_period()) > 1 or reference.periods is None:
            return self._checked_fit(reference, rng, n_jobs)
        with blaming(f"In the period {next(iter(periods))}"):
            return self._checked_fit(reference, rng, n_jobs)

    def check(self, data: Dataset) -> None:
        if data.groups is not None:
            raise DataError(
                phrase(
                    "With noise, no frontier lies above those of all groups, so {model=} has no "
                    "gaps between them. Give the groups as {context=}, or run each by itself.",
                    model=self.name,
                    context=...,
                )
            )
        if not data.prices:
            return
        columns = self.columns(data, data)
        if cells := data.describe_cells((columns.values <= 0) & columns.is_price, columns.names):
            raise DataError(f"There is no price above 0 in {cells}. Give the one that units face.")

    def _checked_fit(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> Frontier:
        if constant := [name for name, each in reference.context.items() if not varies(each)]:
            raise DataError(
                f"The context {listing(map(repr, constant))} is the same for all units, so it can "
                "explain nothing. Leave it out."
            )
        return self.fitted(reference, rng, n_jobs)

    def follow(self, *arguments: Any, **keywords: Any) -> Projection:
        raise DataError(
            phrase(
                "{model=} has no peers to project on. Use {model='dea'} for this.", model=self.name
            )
        )

    def columns(self, data: Dataset, fitted: Dataset) -> DistanceColumns:
        columns = DistanceColumns.of(data, self.orientation)
        known = columns if data is fitted else DistanceColumns.of(fitted, self.orientation)
        if columns.names != known.names or [*data.context] != [*fitted.context]:
            raise DataError(
                "The frontier needs the same prices and context for the reference set as for the "
                "units to score. Give the reference as a file, or as a Dataset."
            )
        return columns

    def follows_time(self, data: Dataset) -> bool:
        return self.trend and len(data.rows_by_period()) > 1

    def addition(self, spans: Sequence[Span], reaches: Reaches, n_jobs: int | None) -> Addition:
        frontiers = [cast(StochasticFrontier, span.frontier) for span in spans]
        reports = [frontier.report() for frontier in frontiers]
        if len(spans) == 1:
            return reports[0]
        periods = [span.data.labels([0])["period"][0] for span in spans]
        tables: dict[str, list[Table]] = {}
        for period, report in zip(periods, reports, strict=True):
            for table in report.tables:
                table.rows.insert(0, _unused("frontier", table.rows), period)
                tables.setdefault(table.name, []).append(table)
        findings = [each + f" (Latest period: {periods[-1]}.)" for each in reports[-1].findings]
        pairs = zip(periods[:-1], frontiers, strict=False)
        if blank := [period for period, each in pairs if not each.finds_inefficiency]:
            warning = phrase(
                "The residuals of {periods} show no inefficiency, so all units score 1 there. One "
                "period is little to go by: {frontier='shifting'} uses them all.",
                periods=f"the period{'s' * (len(blank) > 1)} {listing(blank)}",
            )
            findings.insert(0, Caution(warning))
        return reports[-1]._replace(
            findings=findings,
            tables=[
                each[0]._replace(rows=pd.concat([part.rows for part in each], ignore_index=True))
                for each in tables.values()
            ],
        )


def _unused(name: str, table: pd.DataFrame) -> str:
    return _unused(name + "_", table) if name in table else name


def refuse_idle(data: Dataset, columns: DistanceColumns) -> None:
    scaled = columns.values[:, columns.is_scaled]
    if scaled.size and (idle := ~scaled.any(axis=1)).any():
        raise DataError(
            f"Every {columns.orientation} that the score multiplies is 0 for "
            f"{data.describe_rows(idle)}, so noise cannot be a share of it. Leave those rows out, "
            "or change the orientation."
        )


def context_of(data: Dataset) -> Floats:
    """(context columns, rows)."""
    return np.array([*data.context.values()]).reshape(len(data.context), len(data))


def chance(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def percentage(share: float, hedge: str = "") -> str:
    """For a sentence that speaks of the rest too, and so cannot say 0% or 100%."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{hedge}{share:.0%}"


def coefficients_frame(
    terms: list[str], values: Floats, errors: Floats, freedom: float = np.inf
) -> pd.DataFrame:
    """A spread has no p-value, since 0 is no ordinary hypothesis for it."""
    is_tested = (errors > 1e-12) & ~np.isin(terms, SPREADS)
    p_values = 2 * stdtr(freedom, -np.abs(values) / np.where(is_tested, errors, np.nan))
    columns = {"estimate": values, "standard_error": errors, "p_value": p_values}
    return pd.DataFrame({"term": terms, **columns})


def tests_table(tests: dict[str, Test]) -> Table:
    rows = [(hypothesis, *test) for hypothesis, test in tests.items()]
    frame = pd.DataFrame(rows, columns=["hypothesis", "test", "statistic", "p_value"])
    return Table("tests", frame, "A small p-value speaks against the hypothesis.", technical=True)


def no_inefficiency(skewness: float) -> Caution:
    """`skewness` is below 0 where the long tail points away from the frontier."""
    cause = (
        f"The residuals lean the wrong way (skewness {skewness:+.2f}): inefficiency would leave a "
        "long tail of poor units, and here the longer tail is of good ones."
        if skewness >= 0
        else "The residuals look like noise alone."
    )
    return Caution(
        f"{cause} So the best fit has no inefficiency, and every unit scores 1. That does not show "
        "that all are efficient: it also comes from few units, an outlier or a missing column. "
        "The intervals show what remains possible, and the column averaged still gives an order."
    )


def no_noise() -> Caution:
    return Caution(
        "The best fit has no noise, so the scores count every gap as inefficiency. With few units "
        "that often happens by chance. The intervals and the column averaged allow for noise."
    )


def side_findings(columns: DistanceColumns) -> list[str]:
    """Those who come with one output often expect the frontier of the textbooks."""
    if (
        columns.orientation == "output"
        or columns.is_scaled.sum() == 1
        or columns.is_output.sum() > 1
    ):
        return []
    return [
        phrase(
            "This model takes the output as given, and puts the noise in the inputs. For the "
            "usual production frontier, with noise in the output, give {orientation='output'}."
        )
    ]


def split_findings(share: float, test: Test | None) -> list[str]:
    """`share` is inefficiency's part in the variance about the frontier."""
    part = percentage(share)
    split = f"Of the variation about the frontier, {part} is inefficiency and the rest noise."
    if test is None:
        return [split]
    if test.p_value <= SIGNIFICANCE:
        return [f"{split} Noise alone would not explain the table ({chance(test.p_value)})."]
    return [
        split,
        Caution(
            f"Noise alone would explain the table too ({chance(test.p_value)}). So trust the "
            "order of the scores more than their level."
        ),
    ]
