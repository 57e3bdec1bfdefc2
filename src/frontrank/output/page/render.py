"""The report: one HTML page that needs no network, no script and no other file."""

import platform
import sys
from base64 import b64encode
from collections.abc import Collection, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from frontrank import __version__
from frontrank.output.columns import heading
from frontrank.output.document import Chart, Document, Section, Table, as_list, references
from frontrank.output.page.pages import Pages
from frontrank.output.page.tables import page_table
from frontrank.output.svg import as_svg
from frontrank.output.text import data_facts, setting_text, without_controls

LIBRARIES = ("numpy", "pandas", "numba", "scipy", "highspy", "piqp", "gurobipy", "xgboost")


def render_report(
    results: Document | Sequence[Document],
    title: str | None = None,
    units: Sequence[object] | None = None,
) -> str:
    """`units` are those that get a page; by default all, unless there are too many."""
    wholes = as_list(results)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    sections, paged = [], list[tuple[str, Pages]]()
    for number, result in enumerate(wholes, start=1):
        pages, source = None, result.source
        if result.profiles:
            pages = Pages.of(result.profiles, units, f"unit{number if paged else ''}-")
            paged.append((result.title, pages))
        theirs, said = source.roles if source else (), result.summary
        sections += [_section(each, said, theirs, pages) for each in result.sections()]
    parts = [part for result in wholes for part in result.reading_order]
    page = environment.get_template("report.html").render(
        title=title or (wholes[0].title if len(wholes) == 1 else "Frontier analysis"),
        date=date.today().isoformat(),
        data=data_facts(wholes[0].source, wholes[0].settings),
        results=wholes,
        warnings=list(dict.fromkeys(text for result in wholes for text in result.warnings)),
        sections=sections,
        paged=[(name, pages) for name, pages in paged if pages.anchors],
        is_chosen=units is not None,
        methodology=[paragraph for result in wholes for paragraph in result.methodology],
        settings=[(part.title, _settings(part.shown_settings)) for part in parts if part.settings],
        citations=references(wholes),
        versions=_versions(),
    )
    return without_controls(page)


def _versions() -> dict[str, str]:
    """Of this package, and of the numerical libraries that the analysis loaded."""
    return {"frontrank": __version__, "Python": platform.python_version()} | {
        name: getattr(sys.modules[name], "__version__", None) or version(name)
        for name in LIBRARIES
        if sys.modules.get(name)
    }


def _section(
    section: Section, said: Collection[str], theirs: Collection[str], pages: Pages | None
) -> dict[str, Any]:
    main, *others = section.tables
    link = pages.link if pages else lambda name: None

    def laid_out(table: Table) -> dict[str, Any]:
        # Only the tables for specialists have a column for each of the user's.
        own = theirs if table.technical else ()
        return table._asdict() | {"rows": page_table(table, table is main, own, link)}

    return {
        "title": section.title,
        "findings": [text for text in section.findings if text not in said],
        "charts": {heading(chart.name): _picture(chart) for chart in section.charts},
        "table": laid_out(main),
        "totals": {heading(table.name): laid_out(table) for table in section.totals},
        "details": {heading(table.name): laid_out(table) for table in others},
    }


def _settings(settings: dict[str, Any]) -> dict[str, str]:
    return {heading(name): setting_text(value) for name, value in settings.items()}


def _picture(chart: Chart) -> dict[str, Any]:
    """An SVG for an <img>, inside which nothing can run or touch the page."""
    figure = chart.draw()
    width, height = (round(inches * 100) for inches in figure.get_size_inches())
    svg = b64encode(as_svg(figure)).decode()
    return {"svg": svg, "width": width, "height": height, "caption": chart.caption}
