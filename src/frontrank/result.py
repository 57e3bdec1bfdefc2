"""What every analysis returns."""

from dataclasses import dataclass
from html import escape
from itertools import starmap
from typing import TYPE_CHECKING

from frontrank.core.errors import require_choice
from frontrank.core.files import PathLike
from frontrank.output.document import SHOWN_ROWS, Chart, Document, screenfuls
from frontrank.output.write import write_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(Document):
    """An answer: its table, what it means in plain sentences, and how it was reached."""

    def charts(self) -> dict[str, Chart]:
        """The pictures by name, the main one first. Call one to draw it."""
        return {chart.name: chart for each in [*self.parts, self] for chart in each.own_charts()}

    def plot(self, name: str | None = None) -> "Figure":
        """Draw the main picture, or the one of `charts()` that is named."""
        charts = self.charts()
        name = name or next(iter(charts))
        require_choice("plot", name, charts)
        return charts[name]()

    def save(self, path: PathLike, n_jobs: int | None = None) -> None:
        """Write a report, a workbook, a paper or the table, by the path's ending."""
        write_results(self, path, n_jobs)

    def save_figures(self, folder: PathLike) -> None:
        """Write every chart into the folder, as PDF and as SVG."""
        from frontrank.output.figures import write_figures

        write_figures(self.charts(), folder)

    def __repr__(self) -> str:
        return "\n\n".join(starmap(_as_text, screenfuls(self)))

    def _repr_html_(self) -> str:
        return "".join(starmap(_as_html, screenfuls(self)))


def _as_text(shown: Document, findings: list[str]) -> str:
    table = shown.leading_table.to_string(index=False, max_rows=SHOWN_ROWS)
    return "\n".join([shown.title, table, *findings])


def _as_html(shown: Document, findings: list[str]) -> str:
    table = shown.leading_table.to_html(index=False, max_rows=SHOWN_ROWS)
    paragraphs = "".join(f"<p>{escape(finding)}</p>" for finding in findings)
    return f"<h4>{escape(shown.title)}</h4>{table}{paragraphs}"
