"""Stochastic frontier analysis as a model: what it takes, and what it refuses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Ints
from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.messages import Message, Setting, phrase
from frontrank.data.checking import require_variables
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.belief import Belief
from frontrank.frontiers.stochastic.distance import DistanceColumns, times
from frontrank.frontiers.stochastic.regression import Test
from frontrank.frontiers.stochastic.sfa.doubts import belief_of
from frontrank.frontiers.stochastic.sfa.fit import Fit, Rows
from frontrank.frontiers.stochastic.sfa.hypotheses import (
    COBB_DOUGLAS,
    hypothesis_tests,
    lasting_test,
    means_test,
)
from frontrank.frontiers.stochastic.sfa.passing import Passing
from frontrank.frontiers.stochastic.sfa.terms import MOST_CELLS, MOST_TERMS, SPARE_ROWS, Terms
from frontrank.frontiers.stochastic.swings import LEAST_SPARE_UNITS
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.technologies.sfa_report import report, unit_elasticities
from frontrank.units.technologies.stochastic import (
    SIGNIFICANCE,
    Stochastic,
    StochasticFrontier,
    context_of,
)
from frontrank.units.technologies.technology import Estimates, Reaches, Span

FORMS = {"cobb-douglas": "Cobb-Douglas", "translog": "translog"}
LEAST_ZEROS = 3
EXACT_FIT = 1e-9  # the residuals' standard deviation
FEW_UNITS = phrase(
    "Each row has its own inefficiency, since so few units cannot tell a lasting one from their "
    "size and mix. If it does last, the standard errors and p-values are too small. For Battese "
    "and Coelli's lasting one, give {panel='decay'}."
)


@dataclass(frozen=True, eq=False)
class SfaFrontier(StochasticFrontier):
    technology: "Sfa"
    fit: Fit
    passing: Passing | None = None  # unless all inefficiency is taken to last, or none
    lasting: Test | None = None  # the test that chose between those

    def estimates(self, data: Dataset, places: Ints | None) -> Estimates:
        fit, rows = self.fit, None
        if places is None:
            columns, is_steady = (
                self.technology.columns(data, self.points),
                fit.rows.steady is not None,
            )
            _refuse_zeros(data, columns, ~fit.terms.has_zeros, "no reference unit has any")
            rows = self.technology.rows(
                data, self.points, columns, fit.panel, is_steady, fit.rows.n_jobs
            )
            kept = rows.places
        else:
            columns, kept = fit.terms.columns.take(places), fit.rows.places[places]
        residuals, inefficiency, efficiency = (
            each[kept] for each in (self.passing or fit).predict(rows)
        )
        table = columns.levels(frontier=np.exp(-columns.sign * residuals))
        table |= {"residual": residuals, "inefficiency": inefficiency}
        return Estimates(efficiency, table, lambda: self._belief(rows).take(kept))

    @cached_property
    def _tests(self) -> dict[str, Test]:
        return hypothesis_tests(self.fit, self.lasting)

    def _belief(self, rows: Rows | None) -> Belief:
        trusts_law = self.technology.inefficiency is not None
        found = belief_of(self.fit, rows, trusts_law, self._tests.get(COBB_DOUGLAS))
        return self.passing.added_to(found, rows) if self.passing else found

    def report(self) -> Addition:
        found = report(self.fit, self.points, self._tests, self.passing)
        is_default = self.technology.is_default_panel(self.points) and not self.points.context
        is_forced = is_default and not self.lasting
        return found._replace(findings=[*found.findings, *[FEW_UNITS] * is_forced])

    @property
    def finds_inefficiency(self) -> bool:
        return self.fit.best is not None


@dataclass(frozen=True)
class Sfa(Stochastic):
    form: str = "cobb-douglas"
    second_order: Sequence[str] | None = None
    inefficiency: str | None = None
    panel: str | None = None

    name = "sfa"

    def __post_init__(self) -> None:
        if self.rts not in ("vrs", "crs"):
            raise DataError(
                phrase(
                    "{model='sfa'} estimates the returns to scale, or holds them constant with "
                    "{rts='crs'}. For {rts=}, use {model='dea'}.",
                    rts=self.rts,
                )
            )

    def check(self, data: Dataset) -> None:
        super().check(data)
        if cells := data.describe_cells(data.values < 0, data.variable_names):
            raise DataError(
                phrase(
                    "There are negative values in {cells}, and {model='sfa'} takes logarithms. "
                    "Use {model='dea'}.",
                    cells=cells,
                )
            )
        columns = self.columns(data, data)
        remedy = "the score multiplies that column"
        _refuse_zeros(data, columns, columns.is_scaled, remedy)
        if self.rts == "crs":
            _refuse_zeros(data, columns, True, phrase("{rts='crs'} rescales every column"))
        known = [*data.variable_names, *data.prices]
        require_variables(Message(Setting("second_order")), self.second_order or (), known)
        if self.panel in ("decay", "constant"):
            self._check_lasting(data)

    def _check_lasting(self, data: Dataset) -> None:
        if data.periods is None or not data.units.has_duplicates:
            fault = phrase("follows units over time, so it needs a panel: give {period='year'}.")
        elif data.context:
            fault = phrase("gives a unit one inefficiency for all periods. With context, each row ")
            fault += phrase("has its own: use {panel='independent'}.")
        else:
            return
        raise DataError(phrase("{panel=} ", panel=self.panel) + fault)

    def is_default_panel(self, fitted: Dataset) -> bool:
        return self.panel is None and self.follows_time(fitted) and fitted.units.has_duplicates

    def _owners(self, fitted: Dataset, terms: Terms) -> Ints | None:
        """Each row's unit, in a default panel with enough of them."""
        if not self.is_default_panel(fitted):
            return None
        codes, units = pd.factorize(fitted.units)
        # With fewer, no test can tell that their swings have flattened the frontier.
        return codes if len(units) >= terms.count + LEAST_SPARE_UNITS else None

    def _terms(self, fitted: Dataset) -> Terms:
        columns = self.columns(fitted, fitted)
        is_curved = np.full(len(columns.names), self.form == "translog")
        if self.second_order:
            named = {*self.second_order, *(f"price of {name}" for name in self.second_order)}
            is_curved = np.array([name in named for name in columns.names])
        return Terms(columns, self.rts == "crs", is_curved, self.follows_time(fitted))

    def rows(
        self,
        data: Dataset,
        fitted: Dataset,
        columns: DistanceColumns,
        panel: str,
        is_steady: bool,
        n_jobs: int | None,
    ) -> Rows:
        is_timed = panel == "decay" or self.follows_time(fitted)
        moments, context = (
            times(data, fitted) if is_timed else np.zeros(len(data)),
            context_of(data),
        )
        if panel == "independent" and not is_steady:
            return Rows(columns, moments, context, None, None, np.arange(len(data)), n_jobs)
        codes = pd.factorize(data.units)[0]
        units = codes[order := np.argsort(codes, kind="stable")]
        return Rows(
            columns.take(order),
            moments[order],
            context[:, order],
            None if panel == "independent" else units,
            units if is_steady else None,
            np.argsort(order),
            n_jobs,
        )

    def fitted(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> SfaFrontier:
        terms = self._terms(reference)
        owners, columns = self._owners(reference, terms), terms.columns
        panel = self.panel or ("independent" if owners is None or reference.context else "decay")
        rows = self.rows(reference, reference, columns, panel, False, n_jobs)
        rows = rows._replace(owners=rows.units if panel == "decay" and not self.panel else owners)
        is_rare = (columns.values == 0).sum(axis=0) < LEAST_ZEROS
        reason = f"it takes {LEAST_ZEROS} such units to learn how they differ; is it a gap?"
        _refuse_zeros(reference, columns, is_rare, reason)
        _require_size(
            len(reference), terms.count + len(reference.context), bool(terms.is_curved.any())
        )
        law = self.inefficiency or ("truncated-normal" if reference.context else "half-normal")
        fit = Fit.of(terms, rows, law, panel == "decay")
        if fit.spread < EXACT_FIT:
            raise DataError(
                "One frontier passes through every unit, so there is neither noise nor "
                "inefficiency to measure. Check that no column is worked out from the others."
            )
        if self.panel is None and panel == "decay":
            return self._by_evidence(reference, fit)
        if self.inefficiency is None and reference.context:
            fit = fit.anchored() or fit
            fit = fit.with_random_part() or fit
        return SfaFrontier(self, reference, fit)

    def _by_evidence(self, reference: Dataset, fit: Fit) -> SfaFrontier:
        """From Battese and Coelli's `fit` of a panel, less what the table speaks against."""
        terms, rows, law = fit.terms, fit.rows, fit.inefficiency
        if _rejects(fit.swings_test):
            rows = rows._replace(steady=rows.units)
            fit = Fit.of(terms, rows, law, decays=True)
        lasting = lasting_test(fit)
        lasts = _rejects(lasting)
        # Through a rate of decay, the units' own trends can still bend the frontier.
        if lasts and fit.best and rows.steady is not None and _rejects(means_test(fit)):
            fit = replace(fit, decays=False)
        if lasts and fit.best:
            return SfaFrontier(self, reference, fit, Passing(fit, self.inefficiency), lasting)
        pooled = Fit.of(terms, rows._replace(units=None), law, decays=False)
        return SfaFrontier(self, reference, pooled, lasting=lasting)

    def addition(self, spans: Sequence[Span], reaches: Reaches, n_jobs: int | None) -> Addition:
        found = super().addition(spans, reaches, n_jobs)
        if self.form != "translog" and not self.second_order:
            return found
        parts = [
            unit_elasticities(
                cast(SfaFrontier, frontier).fit, data, self.columns(data, frontier.points)
            ).set_axis(rows)
            for rows, data, frontier, *_ in spans
        ]
        caption = "The elasticities at each unit's own values."
        table = Table("unit_elasticities", pd.concat(parts).sort_index(), caption, technical=True)
        return found._replace(tables=[*found.tables, table])

    def describe(self) -> str:
        form = "partly translog" if self.second_order else FORMS[self.form]
        return f"SFA, {form}" + ", constant returns to scale" * (self.rts == "crs")

    def settings(self) -> dict[str, Any]:
        chosen = {"second_order": self.second_order} if self.second_order else {}
        return {"form": self.form, **chosen}


def _rejects(test: Test | None) -> bool:
    return test is not None and test.p_value <= SIGNIFICANCE


def _refuse_zeros(data: Dataset, columns: DistanceColumns, among: Flags | bool, why: str) -> None:
    if cells := data.describe_cells((columns.values == 0) & among, columns.names):
        raise DataError(
            phrase(
                "There are zeros in {cells}, and {model='sfa'} takes logarithms. It can set zeros "
                "apart, but not here: {why}{stop} Merge columns, leave those rows out, or use "
                "{model='dea'}.",
                cells=cells,
                why=why,
                stop="." * (not why.endswith("?")),
            )
        )


def _require_size(rows: int, terms: int, is_curved: bool) -> None:
    remedy = phrase("Use {form='cobb-douglas'}, or ") if is_curved else "Use "
    if rows < terms + SPARE_ROWS:
        raise DataError(
            f"Too few units: this frontier has {terms:,} coefficients and needs at least "
            f"{terms + SPARE_ROWS:,} rows, not {rows:,}. "
            + remedy
            + phrase("fewer columns, or {model='dea'}.")
        )
    if terms > MOST_TERMS or rows * terms > MOST_CELLS:
        raise DataError(
            f"This frontier has {terms:,} coefficients and {rows:,} rows; the limits are "
            f"{MOST_TERMS} coefficients, and {MOST_CELLS:,} for the two multiplied. "
            + remedy
            + "fewer columns."
        )
