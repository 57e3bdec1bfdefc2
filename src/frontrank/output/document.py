"""What writers render: captioned tables and charts, findings, settings and citations."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd

from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.messages import Aside, Caution, Speller, spelt
from frontrank.data.dataset import Dataset
from frontrank.data.source import Source
from frontrank.output.profile import Profiles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_ROWS = 60
SUMMARY_SENTENCES = 5
_SENTENCE_END = re.compile(r"[.?!](?:\s|$)")


class Table(NamedTuple):
    """`caption` tells a reader who did not run the analysis what the rows mean."""

    name: str
    rows: pd.DataFrame
    caption: str = ""
    technical: bool = False  # for specialists, so that a page folds it away
    mixed: bool = False  # each row is in a unit of its own, so a column's digits cannot line up


class Chart(NamedTuple):
    """Call it to draw it. A table of the same name holds the numbers behind it."""

    name: str
    draw: Callable[[], "Figure"]
    caption: str = ""

    def __call__(self) -> "Figure":
        """All in vectors. Only the report turns crowds of dots into pixels, to stay light."""
        figure = self.draw()
        for artist in figure.findobj(lambda each: bool(each.get_rasterized())):
            artist.set_rasterized(False)
        return figure


class Section(NamedTuple):
    """A part of a report or a paper. The main table and the main chart come first."""

    title: str
    findings: Sequence[str]
    tables: Sequence[Table]
    charts: Sequence[Chart]
    totals: Sequence[Table] = ()  # short ones, which stand before all the others


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Document:
    """One with `parts` is their overview.

    `unasked` names tables, charts and settings that programs can reach, but no reader is shown.
    """

    title: str
    table: pd.DataFrame
    findings: list[str] = field(default_factory=list)
    tables: Sequence[Table] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    citations: list[str] = field(default_factory=list)
    parts: Sequence["Document"] = ()
    data: Dataset | None = None
    unasked: Collection[str] = ()

    @cached_property
    def details(self) -> dict[str, pd.DataFrame]:
        """The further tables by name."""
        return {table.name: table.rows for table in self.tables}

    @property
    def warnings(self) -> list[str]:
        """Those of the findings that warn."""
        return [finding for finding in self.findings if isinstance(finding, Caution)]

    @property
    def conclusions(self) -> list[str]:
        """The findings that do not."""
        return [finding for finding in self.findings if not isinstance(finding, Caution)]

    @property
    def summary(self) -> list[str]:
        """The first conclusions that fit in five sentences."""
        chosen, room = [], SUMMARY_SENTENCES
        for finding in self.conclusions:
            size = len(_SENTENCE_END.findall(finding)) or 1
            if size <= room and not isinstance(finding, Aside):
                chosen.append(finding)
                room -= size
        return chosen

    @property
    def methodology(self) -> list[str]:
        """Paragraphs on how the result was reached, as a paper would have them."""
        return []

    @property
    def source(self) -> Source | None:
        """The data as it was read."""
        return None if self.data is None else Source.of(self.data)

    @property
    def profiles(self) -> Profiles | None:
        """Each unit's story by its name, if this result scores units."""
        return None

    @property
    def leading_table(self) -> pd.DataFrame:
        """The table to read first."""
        return self.table

    @property
    def reading_order(self) -> Sequence["Document"]:
        """Itself, and the parts that a reader needs."""
        return [self, *self.parts]

    @property
    def on_screen(self) -> Sequence["Document"]:
        """What a terminal or a notebook shows, each with its leading table and findings."""
        return [self]

    @property
    def shown_settings(self) -> dict[str, Any]:
        given = {name: each for name, each in self.settings.items() if each is not None}
        return {name: each for name, each in given.items() if name not in self.unasked}

    @property
    def shown_tables(self) -> list[Table]:
        return [table for table in self.tables if table.name not in self.unasked]

    def own_charts(self) -> Sequence[Chart]:
        """The main one first. Kinds of result import their drawing code only here."""
        return []

    def main_table(self) -> Table:
        """As a reader gets it, who may need another order or fewer rows than a program."""
        return Table(self.title, self.leading_table)

    def sections(self) -> list[Section]:
        """What a report or a paper shows."""
        tables = [each for each in self.shown_tables if each.rows is not self.leading_table]
        charts = [chart for chart in self.own_charts() if chart.name not in self.unasked]
        return [Section(self.title, self.conclusions, [self.main_table(), *tables], charts)]

    def sheets(self) -> list[Table]:
        """What a workbook holds beside its summary and the data, the whole `table` first."""
        return [Table("Result", self.table, f"{self.title}."), *self.shown_tables]

    def overview(self) -> list[Table]:
        """The tables of a workbook's summary."""
        return [self.main_table()]

    def noting(self, notes: Sequence[str]) -> Self:
        """With what was assumed about the data, after the other findings."""
        return replace(self, findings=[*self.findings, *notes]) if notes else self

    def in_words_of(self, speller: Speller) -> Self:
        return replace(
            self,
            findings=[spelt(finding, speller) for finding in self.findings],
            parts=[part.in_words_of(speller) for part in self.parts],
        )


def as_list(results: Document | Sequence[Document]) -> list[Document]:
    results = [results] if isinstance(results, Document) else list(results)
    if not results or not all(isinstance(result, Document) for result in results):
        raise DataError("Give a result, such as that of efficiency(X, y), or a list of results.")
    return results


def screenfuls(result: Document) -> Iterator[tuple[Document, list[str]]]:
    """What is on screen, each with the findings not yet shown. Warnings are marked as such."""
    said: set[str] = set()
    for part in result.on_screen:
        news = [each for each in part.findings if each not in said]
        yield part, ["Warning: " * isinstance(each, Caution) + each for each in news]
        said.update(news)


def references(results: Sequence[Document]) -> list[str]:
    parts = (part for result in results for part in result.reading_order)
    return sorted({citation for part in parts for citation in part.citations}, key=str.casefold)


def without_repeats(table: pd.DataFrame, *spare: str) -> pd.DataFrame:
    """Without those of the `spare` columns that only repeat one that stays."""
    for name in table.columns.intersection(spare, sort=False):
        column = _rounded(table[name])
        others = (each for other, each in table.items() if other != name)
        if any(each.dtype == column.dtype and column.equals(_rounded(each)) for each in others):
            table = table.drop(columns=name)
    return table


def _rounded(column: pd.Series) -> pd.Series:
    return column.round(8) if column.dtype.kind == "f" else column
