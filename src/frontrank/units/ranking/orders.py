"""The methods that put units in order. Each `contest` holds rows that are ranked together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import Caution, phrase
from frontrank.core.parallel import run_steps
from frontrank.core.ranks import competition_ranks
from frontrank.data.dataset import Dataset
from frontrank.output.document import Table
from frontrank.units.influence import Influence, score_with_influence
from frontrank.units.measures.directional import Directional
from frontrank.units.measures.measure import negative_cells
from frontrank.units.model import Model
from frontrank.units.options import UnitRankingOptions
from frontrank.units.ranking import findings as wording
from frontrank.units.ranking.cross import cross_ratings
from frontrank.units.ranking.pca import Components, pca_scores
from frontrank.units.scoring import Scores
from frontrank.units.suspects import describe_suspects

MOST_RATIOS = 50_000_000  # units times inputs times outputs


class Order(NamedTuple):
    """One method's ranks and scores, in the order of the data."""

    columns: dict[str, Any]
    findings: Sequence[str]
    doubts: Sequence[str] = ()
    tables: Sequence[Table] = ()
    settings: Mapping[str, Any] = {}
    model: Model | None = None  # if it is not the one that was given
    citations: Sequence[str] = ()


def ranks_within(contests: list[Ints], *criteria: Any) -> Ints:
    ranks = np.empty(len(criteria[0]), np.int64)
    for rows in contests:
        ranks[rows] = competition_ranks(*(criterion[rows] for criterion in criteria))
    return ranks


def by_super_efficiency(
    data: Dataset, contests: list[Ints], model: Model, options: UnitRankingOptions
) -> Order:
    """Infeasible units come first, and units without a score last."""
    model.check(data)
    scores, influence = score_with_influence(data, model, n_jobs=options.n_jobs)
    status = scores.statuses()
    scored, infeasible = np.isfinite(scores.values), status == "infeasible"
    merit = np.where(scored, -model.measure.shortfall(scores.values), 0.0)
    if infeasible.sum() > 1:
        merit[infeasible] = _leads(scores, infeasible, options.n_jobs)[infeasible]
    ranks = ranks_within(contests, infeasible, scored, merit)
    columns = {"rank": ranks, "score": scores.values, "status": status}
    findings = wording.super_efficiency(scores, pd.DataFrame(columns))
    return Order(columns, findings, _doubts(data, influence()))


def _leads(scores: Scores, marked: Flags, n_jobs: int | None) -> Floats:
    """How far the marked rows lie beyond the others, on a ray that changes every variable and so
    always meets their frontier."""
    everywhere, leads = Directional(direction="mean", disposability="strong"), np.zeros(len(marked))
    for span in scores.spans:
        if len(rows := span.rows[marked[span.rows]]):
            units = replace(scores.reference.amounts(rows), fixed=())
            left_out = np.flatnonzero(np.isin(span.known, rows))
            leads[rows] = -everywhere.distances(
                units, span.frontier, left_out, False, n_jobs
            ).scores
    return leads


def _doubts(data: Dataset, found: Influence) -> list[str]:
    return [Caution(describe_suspects(data, found.suspects))] if found.suspects else []


def by_cross_efficiency(
    data: Dataset, contests: list[Ints], model: Model, options: UnitRankingOptions
) -> Order:
    """The mean rating is at most 1. In output orientation, the score is its reciprocal."""
    model = replace(model, leave_out=False)
    _require_plain_ratios(data, model)
    model.check(data)
    (means, pairs), (scores, influence) = run_steps(
        [
            lambda: cross_ratings(data, model, options.goal, options.n_jobs),
            lambda: score_with_influence(data, model, n_jobs=options.n_jobs),
        ],
        len(data),
        options.n_jobs,
    )
    with np.errstate(divide="ignore"):
        values = means if model.measure.orientation == "input" else 1 / means
    columns = {
        "rank": ranks_within(contests, np.nan_to_num(means, nan=-1.0)),
        "score": values,
        "own_score": scores.values,
    }
    tables = []
    if pairs is not None:
        raters = dict(
            zip(["rater", "rater_period"], data.labels(pairs.rater).values(), strict=False)
        )
        rows = pd.DataFrame({**data.labels(pairs.unit), **raters, "rating": pairs.rating})
        caption = "Each unit's efficiency, from 0 to 1, under each rater's weights."
        tables.append(Table("ratings", rows, caption, technical=True))
    doubts = _doubts(data, influence())
    findings = wording.cross_efficiency(scores, means, options.goal)
    return Order(columns, findings, doubts, tables, {"goal": options.goal})


def _require_plain_ratios(data: Dataset, model: Model) -> None:
    remedy = phrase("Use {method='super'}.")
    if not model.is_radial:
        raise DataError(
            "Cross-efficiency rates units by ratios of weighted outputs to weighted inputs, so it "
            + phrase("needs {measure='radial'}. ")
            + remedy
        )
    if data.fixed:
        raise DataError("Cross-efficiency weighs every column, and takes no fixed ones. " + remedy)
    if cells := negative_cells(data, ~data.is_fixed):
        raise DataError(
            f"There are negative values in {cells}, and cross-efficiency divides weighted sums. "
            + remedy
        )


def by_components(
    data: Dataset, contests: list[Ints], model: Model, options: UnitRankingOptions
) -> Order:
    """The tables of components are those of the latest period."""
    _require_ratios(data)
    if min(map(len, contests)) < 2:
        raise DataError("PCA needs at least 2 units in each period or group.")
    scores = np.empty(len(data))
    for rows in contests:
        found = pca_scores(
            data.inputs[rows], data.outputs[rows], options.components, options.sign_rule
        )
        scores[rows] = found.scores
    tables = _component_tables(found, data)
    return Order(
        {"rank": ranks_within(contests, scores), "score": scores},
        wording.components(*(each.rows for each in tables)),
        tables=tables,
        settings={"components": found.kept, "sign_rule": options.sign_rule},
    )


def _require_ratios(data: Dataset) -> None:
    remedy = phrase("Only {method='super'}")
    if data.fixed:
        raise DataError("PCA weighs every column. " + remedy + " takes fixed ones.")
    if data.bad:
        raise DataError("PCA has no place for bad outputs. " + remedy + " takes them.")
    if faults := data.describe_cells(data.inputs <= 0, data.input_names):
        if (data.inputs < 0).any():
            remedy += phrase(" with {orientation='directional'} and {rts='vrs'}")
        fault = (
            f"PCA divides outputs by inputs, and there are zero or negative values in {faults}. "
        )
        raise DataError(fault + remedy + " can rank such units.")
    if faults := data.describe_cells(data.outputs < 0, data.output_names):
        fault = f"There are negative values in {faults}, where more input would improve a ratio. "
        raise DataError(fault + remedy + " can rank such units.")
    if data.inputs.size * len(data.output_names) > MOST_RATIOS:
        raise DataError(f"PCA takes at most {MOST_RATIOS:,} ratios in all. Use fewer variables.")


def _component_tables(found: Components, data: Dataset) -> list[Table]:
    shares = found.eigenvalues / len(found.eigenvalues)
    components = {
        "component": np.arange(1, len(shares) + 1),
        "eigenvalue": found.eigenvalues,
        "share": shares,
        "used": found.weights > 0,
    }
    ratios = {
        "output": np.tile(data.output_names, len(data.input_names)),
        "input": np.repeat(data.input_names, len(data.output_names)),
        "weight": found.ratio_weights.ravel(),
    }
    return [
        Table("components", pd.DataFrame(components), "Each one's share of the ratios' variance."),
        Table(
            "ratios", pd.DataFrame(ratios), "What each standardised ratio counts in PCA's score."
        ),
    ]
