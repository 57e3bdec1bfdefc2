"""What `efficiency` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from frontrank.core.caching import cached_property
from frontrank.data.dataset import Dataset
from frontrank.output.document import Chart, Section, Table
from frontrank.result import Result
from frontrank.units import layout
from frontrank.units.methodology import further_method, scoring_method
from frontrank.units.peers import peer_links
from frontrank.units.profiles import UnitProfiles
from frontrank.units.savings import targets_beside_actuals
from frontrank.units.scoring import Scores
from frontrank.units.standing import standing


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Efficiency(Result):
    """`table` has unit, score and status in the rows' order, and more columns by option."""

    data: Dataset
    scores: Scores
    opening: Sequence[str]  # the first findings, on the data, which any summary must repeat

    @cached_property
    def profiles(self) -> UnitProfiles:
        links = peer_links(self.scores, self.data, self.table["status"].to_numpy())
        confidence, is_doubted = self.settings.get("confidence"), bool(self.warnings)
        return UnitProfiles(
            self.data,
            self.scores,
            self.table,
            standing(self.scores, self.table),
            links,
            confidence,
            is_doubted,
        )

    @property
    def leading_table(self) -> pd.DataFrame:
        return layout.telling_columns(self.table)

    @property
    def methodology(self) -> list[str]:
        model, works = self.scores.model, self.citations
        settings = self.settings | {"frontiers": len(self.scores.spans)}
        has_targets, has_scale = "targets" in self.details, "scale_efficiency" in self.table
        further = further_method(model, settings, works, has_targets, has_scale)
        return [f"{scoring_method(model, self.data, settings, works)} {further}".strip()]

    @property
    def totals(self) -> list[Table]:
        """The table of total savings, if there is anything to save."""
        found = (each for each in self.tables if each.name == layout.TOTALS)
        return [each for each in found if each.rows["change"].any()]

    def main_table(self) -> Table:
        return layout.ranked_table(self.table, self.profiles)

    def sections(self) -> list[Section]:
        is_noisy = self.scores.model.technology.is_stochastic
        elsewhere = (*layout.ON_UNIT_PAGES, layout.TOTALS)
        tables = [self.main_table(), layout.score_statistics(self.leading_table, is_noisy)]
        tables += [each for each in self.tables if each.name not in elsewhere]
        charts = layout.telling_charts(self.own_charts(), len(self.data.rows_by_period()) > 1)
        return [Section(self.title, self.conclusions, tables, charts, self.totals)]

    def sheets(self) -> list[Table]:
        caption = "Every unit's score and rank, in the order of the data."
        sheets = [Table("Result", layout.with_ranks(self.table, self.profiles), caption)]
        if self.scores.details is not None:
            sheets.append(targets_beside_actuals(self.data, self.scores.details.targets))
        merged = ("targets", "savings", layout.TOTALS)
        return [*sheets, *(each for each in self.tables if each.name not in merged)]

    def overview(self) -> list[Table]:
        return [*self.totals, self.main_table()]

    def own_charts(self) -> Sequence[Chart]:
        from frontrank.units.charts import efficiency_charts

        return efficiency_charts(self, self.data, self.scores)
