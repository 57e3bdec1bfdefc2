"""The tables and sentences of a StoNED frontier."""

import numpy as np
import pandas as pd

from frontrank.core.messages import Caution, listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.regression import skewness
from frontrank.frontiers.stochastic.split import LEAST_NOISE
from frontrank.frontiers.stochastic.stoned import Fit
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.technologies import stochastic

CITATION = (
    "Kuosmanen and Kortelainen (2012). Stochastic non-smooth envelopment of data: "
    "semi-parametric frontier estimation subject to shape constraints. Journal of "
    "Productivity Analysis 38, 11-28."
)
SHIFTS = (
    "Johnson and Kuosmanen (2011). One-stage estimation of the effects of operational "
    "conditions and practices on productive performance: asymptotically normal and "
    "efficient, root-n consistent StoNEZD method. Journal of Productivity Analysis 36, "
    "219-230."
)
EXACT = (
    "The frontier passes through every unit, so all score 1. That does not show that all are "
    "efficient: the intervals show what remains possible."
)
OVERFITTED = 0.5  # of the rows, as degrees of freedom


def report(fit: Fit, data: Dataset) -> Addition:
    split, test, (values, errors) = fit.split, fit.test(), fit.effects()
    coefficients = stochastic.coefficients_frame(
        [*fit.rows.shifts, "sigma_u", "sigma_v"],
        np.append(values, [split.scale, split.noise]),
        np.append(errors, [np.nan, np.nan]),
    )
    if not fit.residuals.any():
        findings: list[str] = [Caution(EXACT)]
    elif split.scale == 0:
        findings = [stochastic.no_inefficiency(skewness(fit.residuals - fit.residuals.mean()))]
    elif split.noise < 2 * LEAST_NOISE * fit.residuals.std():
        findings = [stochastic.no_noise()]
    else:
        findings = stochastic.split_findings(split.share, test)
    findings += [_flexibility(fit.freedom, len(data)), *stochastic.side_findings(fit.rows.columns)]
    caption = "How each shift moves the log of the frontier; then the two laws' scales."
    return Addition(
        findings=[*findings, *_shifts(fit, coefficients)],
        tables=[
            Table("coefficients", coefficients, caption),
            stochastic.tests_table({"no inefficiency": test}),
        ],
        settings={"context": [*data.context]} if data.context else {},
        citations=[CITATION, *[SHIFTS] * bool(fit.rows.shifts)],
    )


def _flexibility(freedom: float, rows: int) -> str:
    bends = f"The frontier is as flexible as a formula with {freedom:,.0f} coefficients"
    if freedom <= OVERFITTED * rows:
        return f"{bends}."
    return Caution(
        f"{bends}, which for {rows:,} rows is too many: it follows the units, and flatters them. ",
        phrase("Use fewer columns, or {model='sfa'}."),
    )


def _shifts(fit: Fit, coefficients: pd.DataFrame) -> list[str]:
    columns = fit.rows.columns
    rows = coefficients.iloc[int(columns.is_price.sum()) :].dropna()
    effects = [
        f"{np.expm1(estimate):+.1%} for each "
        + ("period" if term == "trend" else f"step of 1 in {term}")
        + f" ({stochastic.chance(p_value)})"
        for term, estimate, _, p_value in rows.itertuples(index=False)
    ]
    side = listing(np.array(columns.names, object)[columns.is_scaled])
    return [f"The frontier moves {side} by {listing(effects)}."] * bool(effects)
