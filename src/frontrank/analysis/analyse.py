"""The whole job: rank the inputs, then score the units with all of them and with the best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from frontrank.analysis import findings as wording
from frontrank.analysis import layout
from frontrank.analysis.change import change_over_time, growth_by_row
from frontrank.analysis.options import AnalysisOptions
from frontrank.analysis.rankings import inputs_ranked, outputs_ranked
from frontrank.analysis.side_by_side import side_by_side, side_by_side_charts, side_by_side_method
from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError, require_count
from frontrank.core.messages import listing
from frontrank.core.parallel import run_steps, stages
from frontrank.core.ranks import competition_ranks
from frontrank.core.seeds import for_several_steps
from frontrank.core.signatures import with_any_options
from frontrank.data.checking import dataset_for, reference_for
from frontrank.data.dataset import Dataset
from frontrank.output.document import Chart, Document, Section, Table
from frontrank.result import Result
from frontrank.units.efficiency import assess
from frontrank.units.layout import ranked_table, telling_columns
from frontrank.units.measures.weight_limits import among
from frontrank.units.model import Model
from frontrank.units.options import ScoringOptions
from frontrank.units.profiles import UnitProfiles
from frontrank.units.result import Efficiency
from frontrank.variables.methods import METHODS
from frontrank.variables.observations import MIN_UNITS
from frontrank.variables.result import VariableRanking


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Analysis(Result):
    kept: list[str]

    @property
    def outputs(self) -> VariableRanking | None:
        """The ranking of the outputs, if there are several."""
        return next((part for part in self.parts[1:] if isinstance(part, VariableRanking)), None)

    @property
    def scores(self) -> Efficiency:
        """Those with all the user's inputs, which are the answer."""
        return cast(Efficiency, self.parts[1])

    @cached_property
    def profiles(self) -> UnitProfiles:
        growth = growth_by_row(self.parts, self.scores.table)
        return replace(
            self.scores.profiles,
            table=layout.with_noise_intervals(self),
            growth=growth,
            is_doubted=bool(self.warnings),
        )

    @cached_property
    def leading_table(self) -> pd.DataFrame:
        return telling_columns(self.table)

    @property
    def reading_order(self) -> Sequence[Document]:
        """The check has no tables of its own, and a lone input no order."""
        inputs, _, *later = self.parts
        later = [part for part in later if not isinstance(part, Efficiency)]
        return [self, self.scores, *[inputs] * (len(inputs.table) > 1), *later]

    @property
    def on_screen(self) -> Sequence[Document]:
        return [self, *(part for part in self.reading_order if isinstance(part, VariableRanking))]

    @property
    def methodology(self) -> list[str]:
        paragraphs = layout.methods(self.scores, self.reading_order[2:])
        return [
            *paragraphs,
            *side_by_side_method(self),
            *wording.check_method(self.scores, self.kept),
        ]

    def main_table(self) -> Table:
        return ranked_table(self.leading_table, self.profiles)

    def sections(self) -> list[Section]:
        return layout.sections(self, self.scores, self.reading_order[2:])

    def sheets(self) -> list[Table]:
        return layout.sheets(self, self.scores, self.reading_order[2:])

    def overview(self) -> list[Table]:
        return [*self.scores.totals, self.main_table()]

    def charts(self) -> dict[str, Chart]:
        """The names of those of the outputs' ranking start with "Outputs: ", to differ."""
        return {
            "Outputs: " * (part is self.outputs) + chart.name: chart
            for part in [*self.parts, self]
            for chart in part.own_charts()
        }

    def own_charts(self) -> Sequence[Chart]:
        return side_by_side_charts(self)


@with_any_options(AnalysisOptions)
def analyse(X: Any, y: Any = None, *, options: AnalysisOptions) -> Analysis:
    """Score the units, rank the inputs, and check the scores with the recommended inputs alone.

    It takes the options of `rank_inputs` and of `efficiency`. One that both have applies to both.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row a unit; or a `Dataset` alone.

    Returns
    -------
    Analysis
        `table` has each unit's score and status with all inputs, and with the `kept` ones. Beside
        them stand its score by `consensus`, which allows for noise, and the `best` of the models'
        scores; `details["Side by side"]` adds intervals.
        `parts` holds the ranking, the scores with all inputs and, unless all are kept, the scores
        with those kept. Then come the ranking of the outputs, if there are several, which is also
        in `outputs`, and for a panel the change in productivity.

    Examples
    --------
    >>> states = fr.load_example()
    >>> fr.analyse(states[["water", "employment"]], states["gross_product"], keep=1).kept
    ['employment']
    """
    data = dataset_for(options, X, y, MIN_UNITS)
    reference = reference_for(data, options, (X, y))
    if options.keep is not None:
        require_count("The number of inputs to keep", options.keep, most=len(data.input_names))
    options = replace(options, random_state=for_several_steps(options.random_state))
    with stages("Analysing", data.cell_count) as reach:
        return _analysis(data, reference, options, reach)


def _analysis(
    data: Dataset, reference: Dataset | None, options: AnalysisOptions, reach: Callable[[int], None]
) -> Analysis:
    # Scoring comes first: it is quick, and refuses bad settings before the long wait.
    is_unscored = bool(data.context) and not Model.of(options).technology.takes_context
    whole, data = data, data.without(["context"] * is_unscored)
    with_all = assess(data, reference, options)
    model = with_all.scores.model
    scoring_share = 45 if options.bootstrap or model.technology.is_fitted else 17
    reach(scoring_share)
    steps = [
        lambda: inputs_ranked(whole, data.roles, options, model),
        lambda: side_by_side(with_all, whole, options),
        lambda: outputs_ranked(whole, options, model),
        lambda: change_over_time(data, reference, options),
    ]
    # A user's function reports no progress, so on another thread Ctrl-C would wait for its end.
    jobs = options.n_jobs if options.method in ("all", *METHODS) else 1
    ranking, beside, (outputs, on_outputs), (in_time, on_change) = run_steps(steps, len(data), jobs)
    reach(100 - scoring_share)
    kept = _inputs_to_keep(ranking, data, options)
    parts = [ranking, _retitled(with_all, "Scores, all inputs")]
    check, with_kept = wording.no_check(ranking, options.keep), with_all
    if len(kept) < len(data.input_names):
        try:
            with_kept = _with_only(kept, data, reference, options)
        except DataError as obstacle:
            check = f"Units cannot be scored with only {listing(kept)}. " + obstacle.args[0]
            kept = [*ranking.table["input"]]
        else:
            label = "recommended" if options.keep is None else "kept"
            parts.append(_retitled(with_kept, f"Scores, {label} inputs"))
            check = wording.check(with_all, with_kept)
    table = with_all.table.assign(
        score_kept=with_kept.table["score"], status_kept=with_kept.table["status"], **beside.columns
    )
    parts = [*parts, *outputs, *in_time]
    findings = [
        *with_all.opening,
        *wording.answer(with_all),
        *on_change,
        *wording.drivers([ranking, *outputs]),
        *beside.findings[:1],
        *wording.laggards(with_all),
        *beside.findings[1:],
        check,
        *on_outputs,
        *[wording.UNSCORED_CONTEXT] * is_unscored,
        # The check's own warnings are of scores that nobody is to act on.
        *(each for part in (with_all, ranking, *outputs, *in_time) for each in part.warnings),
        *data.notes,
    ]
    return Analysis(
        title="Inputs and efficiency",
        table=table.drop(columns="bias", errors="ignore"),
        findings=[*dict.fromkeys(findings)],
        data=whole,
        tables=beside.tables,
        settings={"inputs kept": kept},
        kept=kept,
        parts=parts,
    )


def _with_only(
    kept: list[str], data: Dataset, reference: Dataset | None, options: ScoringOptions
) -> Efficiency:
    dropped, data = {*data.input_names} - {*kept}, data.with_inputs_named(kept)
    if isinstance(options.direction, dict):
        amounts = {
            name: each for name, each in options.direction.items() if name in data.variable_names
        }
        options = replace(options, direction=amounts)
    if options.weight_limits:
        options = replace(options, weight_limits=among(options.weight_limits, data.variable_names))
    if options.second_order:
        known = [name for name in options.second_order if name not in dropped]
        options = replace(options, second_order=known or None, form="cobb-douglas")
    return assess(data, reference and reference.with_inputs_named(kept), options)


def _retitled(scores: Result, title: str) -> Result:
    return replace(scores, title=title, settings={"analysis": scores.title, **scores.settings})


def _inputs_to_keep(ranking: VariableRanking, data: Dataset, options: AnalysisOptions) -> list[str]:
    """From the most important down. Those that must stay count towards `keep`."""
    table = ranking.table
    if options.keep is None:
        return [name for name in table["input"] if name in (ranking.recommended or [name])]
    required = table["input"].isin([*(options.always or ()), *data.fixed])
    places = competition_ranks(-table["rank"].mask(required, np.inf), tolerance=0)
    return [*table["input"][required | (places <= options.keep - required.sum())]]
