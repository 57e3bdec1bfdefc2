"""`productivity`: how each unit's productivity changed from period to period, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.errors import DataError
from frontrank.core.messages import Message, Setting, phrase
from frontrank.core.signatures import with_options
from frontrank.data.checking import dataset_for, reference_for
from frontrank.data.dataset import Dataset
from frontrank.output.document import Chart, Section, Table
from frontrank.result import Result
from frontrank.units.addition import Addition
from frontrank.units.findings import too_few_units, within_what
from frontrank.units.groups import CITATION as METAFRONTIER
from frontrank.units.measures.directional import Directional
from frontrank.units.measures.measure import negative_cells
from frontrank.units.methodology import scoring_method
from frontrank.units.model import Model
from frontrank.units.options import ScoringOptions
from frontrank.units.productivity import findings as wording
from frontrank.units.productivity import summaries
from frontrank.units.productivity.indices import benchmark, indices, scorer_of
from frontrank.units.productivity.links import Links
from frontrank.units.productivity.methodology import productivity_method
from frontrank.units.productivity.options import ProductivityOptions

CITATIONS = {
    "fgnz": (
        "Färe, Grosskopf, Norris and Zhang (1994). Productivity growth, technical progress, "
        "and efficiency change in industrialized countries. American Economic Review 84, "
        "66-83."
    ),
    "ray-desli": (
        "Ray and Desli (1997). Productivity growth, technical progress, and efficiency change "
        "in industrialized countries: comment. American Economic Review 87, 1033-1039."
    ),
    "sequential": (
        "Shestalova (2003). Sequential Malmquist indices of productivity growth: an "
        "application to OECD industrial activities. Journal of Productivity Analysis 19, "
        "211-226."
    ),
    "pooled": (
        "Pastor and Lovell (2005). A global Malmquist productivity index. Economics Letters "
        "88, 266-271."
    ),
    "range": (
        "Portela and Thanassoulis (2010). Malmquist-type indices in the presence of negative "
        "data: an application to bank branches. Journal of Banking & Finance 34, 1472-1483."
    ),
}
KINDS = {"own": "", "sequential": "sequential ", "pooled": "global "}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Productivity(Result):
    """`headline` is the finding on the average unit."""

    data: Dataset
    model: Model
    index: str
    headline: str
    first_period: Any

    @property
    def methodology(self) -> list[str]:
        scores = scoring_method(self.model, self.data, self.settings, self.citations)
        return [scores, productivity_method(self, self.model, self.index)]

    def sections(self) -> list[Section]:
        """A reader gets each unit's and each period's change. Every single one is for look-up."""
        by_name = {table.name: table for table in self.tables}
        every = Table("every_change", self.table, "Each unit's change in each period.", True)
        shown = [by_name.pop("units"), *by_name.values(), every]
        shown[0] = shown[0]._replace(rows=shown[0].rows.sort_values("change", ascending=False))
        if self.model.technology.rts == "crs":  # Size then makes no difference.
            spare = ["scale_change", "scale_lower", "scale_upper"]
            shown = [
                each._replace(rows=each.rows.drop(columns=spare, errors="ignore")) for each in shown
            ]
        return [Section("Change in productivity", self.conclusions, shown, self.own_charts())]

    def own_charts(self) -> Sequence[Chart]:
        from frontrank.units.productivity.charts import productivity_charts

        return productivity_charts(self, self.first_period)


@with_options(ProductivityOptions)
def productivity(X: Any, y: Any = None, *, options: ProductivityOptions) -> Productivity:
    """Measure how each unit's productivity changed between periods: the Malmquist index.

    A change above 1 is growth, in every orientation. It is the product of catching up with the
    frontier, the frontier's own move, and a better or worse size.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row for each unit and period; or a `Dataset` alone.

    Returns
    -------
    Productivity
        `table` has unit, period, change, efficiency_change, technical_change, scale_change, since
        and status: a row for each of a unit's periods but its first. `details` has "periods",
        "units" and "cumulative".

    Examples
    --------
    >>> panel = fr.load_example("us_states_1970_1986").set_index("year", append=True)
    >>> found = fr.productivity(panel["employment"], panel["gross_product"], period="year")
    >>> found.details["periods"]["change"].round(3).tolist()[:3]
    [1.014, 1.01, 1.009]
    """
    data = dataset_for(options, X, y)
    return changes(data, reference_for(data, options, (X, y)), options).noting(data.notes)


def changes(data: Dataset, reference: Dataset | None, options: ProductivityOptions) -> Productivity:
    links, known = Links.of(data), data if reference is None else reference
    model = index_model(options, data).anchored(known)
    model = model if data.groups is None else model.within_groups(known)
    _check(model, data, reference)
    if options.bootstrap:
        from frontrank.units.productivity.intervals import check_bootstrap, intervals

        check_bootstrap(data, reference, links, model, options)

    scorer = scorer_of(data, known, options.n_jobs)
    found = indices(data, known, links, model, options.decomposition, scorer)
    columns, tables = found.columns, []
    is_whole = np.isfinite([*columns.values()]).all(axis=0)
    status = np.select([is_whole, found.is_infeasible], ["ok", "infeasible"], "undefined")
    further: dict[str, Any] = {"since": links.periods[links.time[links.earlier]], "status": status}
    of_groups: list[str] = []
    if data.groups is not None:
        whole = replace(benchmark(model) or model, by_group=False)
        common = indices(data, known, links, whole, "fgnz", scorer).columns["change"]
        beside = {"common_change": common, "gap_change": common / columns["change"]}
        further |= {"group": np.asarray(data.groups)[links.later], **beside}
        groups = summaries.by_group(columns | beside, links, data.groups)
        tables.append(Table("groups", groups, "Each group's mean change in a period."))
        of_groups = wording.of_groups(groups)

    periods, units = summaries.by_period(columns, links), summaries.by_unit(columns, links)
    sureness = Addition()
    if options.bootstrap:
        sureness, limits = intervals(
            data, links, model, columns, periods["change"].to_numpy(), options
        )
        for name in reversed(limits):  # Beside the total, they would pass for its limits.
            periods.insert(periods.columns.get_loc("change") + 1, name, limits[name])
    headline = wording.headline(summaries.overall(periods, columns), periods, links)
    is_luenberger = isinstance(model.measure, Directional) and bool(data.bad)
    index = KINDS[model.frontier] + "Malmquist" + "-Luenberger" * is_luenberger
    settings = model.settings(data) | {"decomposition": options.decomposition, **sureness.settings}
    del settings["super_efficiency"]
    works = [options.decomposition, model.frontier, options.direction]
    return Productivity(
        title=f"Change in productivity by the {index} index ({model.describe(data)})",
        table=pd.DataFrame(data.labels(links.later) | columns | further | dict(sureness.columns)),
        findings=[
            *wording.jumps(data, links),
            headline,
            *wording.of_units(
                {name: units[name].to_numpy() for name in columns}, pd.Index(units["unit"])
            ),
            *sureness.findings,
            *wording.of_periods(periods),
            *of_groups,
            *wording.of_statuses(data, links, status, model.frontier),
            *wording.of_the_panel(data, links),
            *too_few_units(known, _fewest_rows(known, model), within_what(model)),
        ],
        tables=[
            Table(
                "periods",
                periods,
                "The geometric mean change from the period before, and in total since the first.",
            ),
            Table("units", units, "Each unit's geometric mean change in a period, and in total."),
            *tables,
            Table(
                "cumulative",
                summaries.cumulative(columns, links, data),
                "Each unit's change since its first period.",
                technical=True,
            ),
        ],
        settings=settings | ({} if reference is None else {"reference_units": len(reference)}),
        citations=[
            *(CITATIONS[each] for each in works if each in CITATIONS),
            *model.citations(data),
            *[METAFRONTIER] * model.by_group,
        ],
        data=data,
        model=model,
        index=index,
        headline=headline,
        first_period=links.periods[0],
    )


def index_model(options: ProductivityOptions, data: Dataset) -> Model:
    """Unless the user chose a measure, bad outputs call for Malmquist and Luenberger's index."""
    chosen: dict[str, Any] = {"reference": None}
    has_chosen = "measure" in options.given or (
        "orientation" in options.given and options.orientation == "input"
    )
    if data.bad and not has_chosen:
        chosen |= {"measure": "directional", "orientation": "directional"}
    if chosen.get("measure", options.measure) == "directional":
        chosen["direction"] = options.direction or ("outputs" if data.bad else "own")
    elif options.direction or options.disposability != "weak":
        name = Message(Setting("direction" if options.direction else "disposability"))
        raise DataError(name + phrase(" applies only to {measure='directional'}."))
    return Model.of(ScoringOptions.within(options, **chosen))


def _check(model: Model, data: Dataset, reference: Dataset | None) -> None:
    for each in [data] if reference is None else [data, reference]:
        is_ratio = getattr(model.measure, "direction", None) != "range"
        if is_ratio and (cells := negative_cells(each, np.array(True))):
            raise DataError(
                f"There are negative values in {cells}, so outputs over inputs has no meaning. "
                + phrase("Use {measure='directional'} with {direction='range'} and {rts='vrs'}.")
            )
    model.check(data, reference)


def _fewest_rows(known: Dataset, model: Model) -> int:
    """Of any one frontier."""
    cells = np.zeros(len(known), np.int64)
    periods = None if model.frontier == "pooled" else known.periods
    for labels in (periods, known.groups if model.by_group else None):
        if labels is not None:
            cells = cells * len(labels.categories) + labels.codes
    return int(np.unique(cells, return_counts=True)[1].min())
