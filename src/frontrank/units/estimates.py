"""What any model with noise adds to its scores: intervals, residuals, and their plain meaning."""

from typing import Any, cast

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats, Ints
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.rows import by_blocks
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.findings import status_findings
from frontrank.units.measures.priced import Priced, money
from frontrank.units.rank_intervals import ranks_from_belief
from frontrank.units.scoring import Scores
from frontrank.units.technologies.technology import Estimates, Span, gathered

RESIDUALS = (
    "How far each unit lies beyond the frontier, and the part of its shortfall that is expected "
    "to be inefficiency and not noise."
)


def estimates_addition(
    data: Dataset, scores: Scores, confidence: float, rng: np.random.Generator, n_jobs: int | None
) -> Addition:
    """Ranks are within each period, unless all periods share one frontier that stands still."""
    spans, is_whole = scores.spans, scores.model.frontier == "pooled"
    estimates = [cast(Estimates, span.estimates) for span in spans]
    parts = [_intervals(span, confidence, is_whole, rng, n_jobs) for span in spans]
    averaged, low, high, best, worst = (gathered(spans, each) for each in zip(*parts, strict=True))
    if scores.model.measure.orientation == "output":
        with np.errstate(divide="ignore"):
            averaged, low, high = 1 / averaged, 1 / high, 1 / low
    gaps = np.where(np.isfinite(scores.values), 0.0, np.nan)
    columns = {
        "lower": np.minimum(low, scores.values) + gaps,
        "upper": np.maximum(high, scores.values) + gaps,
        "averaged": averaged + gaps,
        "rank_best": pd.arrays.IntegerArray(best, np.isnan(gaps)),
        "rank_worst": pd.arrays.IntegerArray(worst, np.isnan(gaps)),
    }
    residuals = {
        name: gathered(spans, [each.columns[name] for each in estimates])
        for name in estimates[0].columns
    }
    findings = _findings(data, scores, columns, confidence)
    if isinstance(measure := scores.model.measure, Priced):
        actual = residuals["actual"]
        best = actual * np.where(np.isfinite(scores.values), scores.values, np.nan)
        columns |= {measure.name: actual, f"best_{measure.name}": best}
        verb, gain = "fall" if measure.falls_inside else "rise", np.nansum(np.abs(best - actual))
        findings.append(
            f"Without inefficiency, the total {measure.name} of {money(actual.sum())} would "
            f"{verb} by {money(gain)}."
        )
    table = Table("residuals", pd.DataFrame(data.labels() | residuals), RESIDUALS, technical=True)
    return Addition(columns, findings, [table], {"confidence": confidence})


def _intervals(
    span: Span, confidence: float, is_whole: bool, rng: np.random.Generator, n_jobs: int | None
) -> tuple[Floats, ...]:
    """As efficiency from 0 to 1: the mean over splits and the two bounds. Then those of ranks."""
    estimates = cast(Estimates, span.estimates)
    belief, link = estimates.belief(), estimates.link
    chances = (1 - confidence) / 2, (1 + confidence) / 2
    bounds = by_blocks(
        lambda rows: [*map(belief.take(rows).exceeded_with, chances)], (2, len(span.rows)), n_jobs
    )
    low, high = (np.exp(-each) if link is None else link(each) for each in bounds)
    if link is None:
        averaged = belief.efficiency(n_jobs)
    else:
        averaged = link(belief.weights @ belief.parts.moments().mean)
    ranks = np.empty((2, len(low)), np.int64)
    for rows in [np.arange(len(low))] if is_whole else span.data.rows_by_period().values():
        ranks[:, rows] = ranks_from_belief(belief.take(rows), confidence, rng, n_jobs)
        ranks[:, rows] = _stretched(ranks[:, rows], estimates.efficiency[rows])
    return averaged, low, high, *ranks


def _stretched(ranks: Ints, efficiency: Floats) -> Ints:
    """As an interval holds its score, one of ranks holds a place that the score gives."""
    keys = -np.nan_to_num(efficiency).round(9)
    _, level, ties = np.unique(keys, return_inverse=True, return_counts=True)
    last = ties.cumsum()[level]
    return np.array([np.minimum(ranks[0], last), np.maximum(ranks[1], last - ties[level] + 1)])


def _findings(
    data: Dataset, scores: Scores, columns: dict[str, Any], confidence: float
) -> list[str]:
    is_scored = np.isfinite(scores.values)
    unscored = (
        status_findings(scores.model, data, pd.DataFrame({"status": scores.statuses()}))
        if not is_scored.all()
        else []
    )
    if not is_scored.any():
        return unscored
    measure, values = scores.model.measure, scores.values[is_scored]
    shortfall = measure.shortfall(values)
    middle = np.argsort(shortfall)[len(values) // 2]
    low, high = (np.nanmedian(columns[side]) for side in ("lower", "upper"))
    places = np.median((columns["rank_worst"] - columns["rank_best"])[is_scored].to_numpy(int)) + 1
    spread = (
        f"A typical {confidence * 100:g}% interval runs from {low:.2f} to {high:.2f}, and that of "
        f"a rank covers {places:,.0f} place{'s' * int(places >= 1.5)}."
    )
    if shortfall[middle] == 0:
        return [spread, *unscored]
    best, worst = shortfall.argmin(), shortfall.argmax()
    nearest, furthest = data.take(np.flatnonzero(is_scored)[[best, worst]]).row_names
    return [
        f"Noise apart, the median unit could {measure.gain(values[middle], data)}. Nearest the "
        f"frontier is {nearest} ({values[best]:.3f}), and furthest {furthest} "
        f"({values[worst]:.3f}).",
        spread,
        *unscored,
    ]
