"""`rank_units`: one order of all units, by super-efficiency, cross-efficiency or PCA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.arrays import Ints
from frontrank.core.errors import DataError, require_count
from frontrank.core.messages import phrase
from frontrank.core.parallel import run_steps
from frontrank.core.ranks import competition_ranks
from frontrank.core.signatures import with_options
from frontrank.data.checking import dataset_for
from frontrank.data.dataset import Dataset
from frontrank.output.document import Chart, Table
from frontrank.result import Result
from frontrank.units.model import SUPER_EFFICIENCY, Model, check_groups, require_size
from frontrank.units.options import ScoringOptions, UnitRankingOptions
from frontrank.units.ranking import findings as wording
from frontrank.units.ranking.by_score import by_score
from frontrank.units.ranking.methodology import ranking_method
from frontrank.units.ranking.orders import (
    Order,
    by_components,
    by_cross_efficiency,
    by_super_efficiency,
)
from frontrank.units.ranking.spearman import spearman_test
from frontrank.units.scoring import comparisons

RANKERS = {
    "super": by_super_efficiency,
    "pca": by_components,
    "cross": by_cross_efficiency,
    "score": by_score,
}
ALWAYS_COMPARED, LEAST_COMPARED = 5000, 500  # units
COMPARISON_BUDGET = 2_500_000  # units times the square of the variables: about a second
OF_PCA = ("comparison", "components", "ratios", "sign_rule", "Super-efficiency against PCA")
CITATIONS = {
    "super": SUPER_EFFICIENCY,
    "pca": "Kardiyen and Örkcü. The comparison of principal component analysis and data "
    "envelopment analysis in ranking of decision making units.",
    "cross": (
        "Doyle and Green (1994). Efficiency and cross-efficiency in DEA: derivations, meanings "
        "and uses. Journal of the Operational Research Society 45, 567-578."
    ),
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class UnitRanking(Result):
    """`spearman` and `p_value` test the agreement of the two methods; NaN if only one applies."""

    data: Dataset
    method: str
    model: Model
    spearman: float
    p_value: float
    latest_count: int  # the rows of the latest period, which end the table

    @property
    def methodology(self) -> list[str]:
        return [ranking_method(self, self.data, self.model)]

    def own_charts(self) -> Sequence[Chart]:
        from frontrank.units.ranking.charts import ranking_charts

        return ranking_charts(
            self, self.method, self.model.measure.frontier_score, self.spearman, self.latest_count
        )


@with_options(UnitRankingOptions)
def rank_units(X: Any, y: Any = None, *, options: UnitRankingOptions) -> UnitRanking:
    """Put all units in one order, the efficient ones included, and compare two methods.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row a unit; or a `Dataset` alone.

    Returns
    -------
    UnitRanking
        `table` has unit, rank and score, from the best unit down. `spearman` and `p_value` say
        how well the two methods agree.

    Examples
    --------
    >>> fr.rank_units([2, 4, 8], [2, 5, 4], rts="crs").table["unit"].tolist()
    [1, 0, 2]
    """
    method, data = options.method, dataset_for(options, X, y, min_units=2)
    model = _super_efficiency(options)
    if data.context and method != "score":
        raise DataError(phrase("Context needs a model with noise, such as {model='sfa'}."))
    require_size(data)
    if options.components is not None:
        ratios = len(data.input_names) * len(data.output_names)
        require_count("The number of components", options.components, most=ratios)
    if method == "pca" and (data.prices or model.has_weight_limits):
        raise DataError(phrase("PCA finds its own weights. Use {method='super'}."))
    if data.groups is not None:
        check_groups(data, None)
        model = model.anchored(data)

    # A panel's units are ranked within each period, unless all periods share a frontier.
    contests = [rows for rows, _ in comparisons(data, data, model)]
    rival = "pca" if method == "super" else method
    latest, compared, their_contests = contests[-1], data, contests
    if method in ("pca", "score") and len(sample := _sample(data, latest)):
        compared, their_contests = data.take(sample), [np.arange(len(sample))]
    (other,), obstacles = {"super", rival} - {method}, list[str]()

    def by_other() -> dict[str, Order]:
        plain = compared if model.measure.takes_prices else replace(compared, prices={})
        try:
            return {other: RANKERS[other](plain, their_contests, model, options)}
        except DataError as obstacle:
            obstacles.append("The two methods could not be compared. " + obstacle.args[0])
            return {}

    steps = [lambda: RANKERS[method](data, contests, model, options), by_other]
    own, others = run_steps(steps, len(data), options.n_jobs)
    orders: dict[str, Order] = {method: own, **others}
    if compared is not data:
        ranks, scores = (own.columns[name][sample] for name in ("rank", "score"))
        orders[method] = own._replace(columns={"rank": competition_ranks(-ranks), "score": scores})

    # Programs still get the comparison with PCA, but a reader who asked for none is spared it.
    is_asked = method != "super"
    table = _table(data, own.columns, contests)
    findings = [*wording.order(data, own.columns["rank"], contests), *obstacles * is_asked]
    if data.groups is not None:
        table = _by_group(data, contests, own, model.within_groups(data), options)
        findings = [*wording.within_groups(table.tail(len(latest))), *findings]
    tables, correlation, p_value = [], np.nan, np.nan
    if not obstacles:
        both = {
            f"{name}_{key}": orders[name].columns[key]
            for name in ("super", rival)
            for key in ("rank", "score")
        }
        comparison, rows = pd.DataFrame(compared.labels() | both), their_contests[-1]
        if compared is not data:
            findings.append(
                f"For a table so large, the methods are compared within {len(compared):,} of the "
                + phrase("units. {method='super'} compares all.")
            )
        correlation, p_value = spearman_test(both["super_rank"][rows], both[f"{rival}_rank"][rows])
        if is_asked:
            findings += wording.agreement(
                compared, comparison.iloc[rows], rival, correlation, p_value
            )
        comparison = _table(compared, both, their_contests, both[f"{method}_rank"])
        tables.append(
            Table("comparison", comparison, "Each unit's rank and score by both methods.")
        )
    model = own.model or model
    settings = {"method": method, **model.settings(data)}
    for order in orders.values():
        tables += order.tables
        settings |= order.settings
    return UnitRanking(
        title="Units ranked by the principal components of their output/input ratios"
        if method == "pca"
        else f"Units ranked by {wording.NAMES[method]} ({model.describe(data)})",
        table=table,
        findings=[*own.doubts, *findings, *own.findings, *data.notes],
        tables=tables,
        settings=settings,
        citations=[
            *own.citations,
            *model.technology.citations() * (method in ("super", "cross")),
            *(CITATIONS[name] for name in (orders if is_asked else [method]) if name in CITATIONS),
            *model.measure.citations(data) * ("super" in orders),
        ],
        data=data,
        unasked=() if is_asked else OF_PCA,
        method=method,
        model=model,
        spearman=correlation,
        p_value=p_value,
        latest_count=len(latest),
    )


def _sample(data: Dataset, latest: Ints) -> Ints:
    """Some of the latest rows, if super-efficiency for all would take far longer than the order."""
    size = max(LEAST_COMPARED, COMPARISON_BUDGET // len(data.variable_names) ** 2)
    if len(latest) <= max(size, ALWAYS_COMPARED):
        return latest[:0]
    rows = latest[data.take(latest).canonical_rows()]
    return rows[np.linspace(0, len(rows) - 1, size).astype(np.int64)]


def _super_efficiency(options: UnitRankingOptions) -> Model:
    """The model that every order is compared with: for a fitted one, the nearest of DEA."""
    scoring = ScoringOptions.within(options, super_efficiency=True)
    if options.method == "score":
        changes: dict[str, Any] = {"frontier": "own"} if scoring.trend else {}
        if options.measure == "hyperbolic":
            changes |= {"measure": "directional"}
        scoring = replace(scoring, model="dea", panel=None, **changes)
    return Model.of(scoring)


def _table(
    data: Dataset, columns: dict[str, Any], contests: list[Ints], *keys: Ints
) -> pd.DataFrame:
    """Within each contest by the `keys`, the last of them first, or else by rank."""
    keys = keys or (columns["rank"],)
    order = np.concatenate([rows[np.lexsort([key[rows] for key in keys])] for rows in contests])
    return pd.DataFrame(data.labels() | columns).iloc[order].reset_index(drop=True)


def _by_group(
    data: Dataset, contests: list[Ints], common: Order, model: Model, options: UnitRankingOptions
) -> pd.DataFrame:
    """The order within each group, with the common one beside it."""
    assert data.groups is not None
    own_contests = [rows for rows, _ in comparisons(data, data, model)]
    own = RANKERS[options.method](data, own_contests, model, options).columns
    beside = {f"common_{key}": common.columns[key] for key in ("rank", "score")}
    columns = {"group": np.asarray(data.groups), **own, **beside}
    return _table(data, columns, contests, own["rank"], data.groups.codes)
