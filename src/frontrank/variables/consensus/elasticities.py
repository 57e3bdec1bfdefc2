"""Elasticities and returns to scale, as means over the units."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats, Ints
from frontrank.core.messages import listing
from frontrank.frontiers.stochastic.averaged.fit import Fit
from frontrank.output.document import Table
from frontrank.variables.consensus.draws import INTERVAL, Draws, Estimate
from frontrank.variables.consensus.problem import Problem
from frontrank.variables.consensus.verdicts import Verdicts
from frontrank.variables.sides import INPUTS, Side

MOST_NAMED = 5
# Elasticities whose sum may be less than this describe a frontier that is all but flat.
LEAST_RISE = 0.1


def elasticities(
    problem: Problem, draws: Draws, order: Ints, verdicts: Verdicts
) -> tuple[list[Table], list[str]]:
    """None for a column that is negative somewhere or has two values: 1% more has no meaning."""
    side, amounts = problem.side, problem.amounts.T
    order = np.array([k for k in order if amounts[k].min() >= 0 and len(np.unique(amounts[k])) > 2])
    if not len(order) or min(each.min() for each in problem.bounded.values()) < 0:
        return [], []
    factors = _per_cent_factors(problem)

    def slopes(fit: Fit, coefficients: Floats) -> Floats:
        fitted = fit.candidate.form.elasticities(coefficients[:, : fit.terms])
        return (fitted * draws.weak.factors * factors)[:, order]

    values, drawn = draws.estimate(slopes)
    free = (draws.misfit.elasticities(draws.changes) * factors)[:, order]
    low, high = np.maximum(np.quantile(np.vstack([drawn, free]), INTERVAL, axis=0), 0)
    rows = {side.noun: problem.names[order], "elasticity": values}
    each = Table(
        "Elasticities",
        pd.DataFrame(rows | {"low": np.minimum(low, values), "high": np.maximum(high, values)}),
        f"By how many per cent {problem.frontier_name} rises with 1% more of each {side.noun}, on "
        "average over the units, with a 90% interval.",
    )
    totals = np.r_[Estimate(values.sum(), drawn.sum(axis=1)).centred(), free.sum(axis=1)]
    least, most = np.quantile(totals, INTERVAL)
    returns, on_returns = _returns_to_scale(side, values.sum(), least, most)
    if least < LEAST_RISE:
        return [each, returns], [
            f"{side.effect.capitalize()} is hardly shown to rise with the {side.noun}s at all, so "
            "their elasticities say little."
        ]
    shown = each.rows[verdicts.matters[order]].head(MOST_NAMED)
    return [each, returns], [*_elasticity_sentence(problem, shown), on_returns]


def _elasticity_sentence(problem: Problem, shown: pd.DataFrame) -> Iterator[str]:
    clauses = [
        f"1% more {name} {'' if place else f'raises {problem.frontier_name} '}by {value:.2f}%"
        for place, (name, value, *_) in enumerate(shown.to_numpy())
    ]
    if clauses:
        yield listing(clauses) + "."


def _per_cent_factors(problem: Problem) -> Floats:
    """From slopes on the frontier's own scales to slopes in true logarithms."""
    joint, bounded = problem.joint, next(iter(problem.bounded.values()))
    pairs = zip(joint.driver_scales, problem.amounts.T, strict=True)
    steepness = np.array([scale.steepness(amounts) for scale, amounts in pairs])
    return joint.spread * steepness / joint.bounded_scale.steepness(bounded)


def _returns_to_scale(side: Side, total: float, least: float, most: float) -> tuple[Table, str]:
    summed = np.maximum([total, min(least, total), max(most, total)], 1e-3)
    # If 1% more output needs less than 1% more input, returns increase.
    estimate, low, high = summed if side is INPUTS else 1 / summed[[0, 2, 1]]
    verdict = "may be constant"
    if round(low, 2) > 1 or round(high, 2) < 1:
        verdict = "increasing" if low > 1 else "decreasing"
    table = Table(
        "Returns to scale",
        pd.DataFrame({"estimate": [estimate], "low": low, "high": high, "verdict": verdict}),
        "By how many per cent all outputs can grow with 1% more of all inputs, on average over the "
        "units, with a 90% interval.",
    )
    return table, (
        f"Returns to scale {'are ' * verdict.endswith('ing')}{verdict}: {estimate:.2f}, with a 90% "
        f"interval from {low:.2f} to {high:.2f}."
    )
