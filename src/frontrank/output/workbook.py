"""The workbook: a summary with a guide, the results' sheets, the data, and how it was all made."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from frontrank import __version__
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.data.reading.cells import cell_text
from frontrank.output.columns import heading
from frontrank.output.document import Document, Table, references
from frontrank.output.sheet_rows import Rows, save_with_rows
from frontrank.output.text import data_facts, number_format, setting_text

SHEET_ROWS = 1_048_575
SHEET_NAME_LENGTH = 31
SUMMARY_ROWS = 300
# Of the summary: the first column's width, that of the others, and how many a sentence spans.
FIRST_WIDTH, WIDTH, SPAN = 26, 14, 8
MAIN = "#1f5c8b"
STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16, "font_color": MAIN},
    "heading": {"bold": True, "font_size": 12, "font_color": MAIN},
    "header": {"bold": True, "font_color": "white", "bg_color": MAIN, "text_wrap": True},
    "text": {"text_wrap": True, "valign": "top"},
    "aside": {"text_wrap": True, "valign": "top", "font_color": "#56646f"},
    "warning": {"text_wrap": True, "valign": "top", "bg_color": "#fbe9e2"},
    "link": {"valign": "top", "font_color": MAIN, "underline": 1},
}


def write_workbook(
    results: Sequence[Document], path: Path, format_version: int, n_jobs: int | None
) -> None:
    skeleton = io.BytesIO()
    book = _Book(skeleton, {"in_memory": True})
    summary, guide, rows = _Page(book, "Summary"), [], []
    for table in _tables(results):
        sheet = book.add_worksheet(_sheet_name(table.name, book))
        rows.append(_prepare(book, sheet, table, n_jobs))
        guide.append((sheet.name, "For specialists. " * table.technical + table.caption))
    about = _Page(book, _sheet_name("About", book))
    guide.append((about.sheet.name, "All findings, the method, its settings and references."))
    _write_summary(summary, results, guide)
    _write_about(about, results, format_version)
    book.close()
    save_with_rows(skeleton, rows, path, n_jobs)


class _Book(Workbook):
    def style(self, name: str = "", **properties: Any) -> Format:
        """XlsxWriter merges formats that are alike."""
        return self.add_format(STYLES.get(name, {}) | properties)


class _Page:
    """A sheet for people, which is written from the top down."""

    def __init__(self, book: _Book, name: str) -> None:
        self.book, self.sheet, self.row = book, book.add_worksheet(name), 0
        self.sheet.hide_gridlines(2)
        self.sheet.set_column(0, 0, FIRST_WIDTH)
        self.sheet.set_column(1, 50, WIDTH)
        self.sheet.fit_to_pages(1, 0)

    def heading(self, text: str, style: str = "heading") -> None:
        self.row += bool(self.row)
        _write_text(self.sheet, self.row, 0, text, self.book.style(style))
        self.row += 1

    def line(self, text: str, style: str = "text", label: str | None = None) -> None:
        first, look = int(label is not None), self.book.style(style)
        if label:
            _write_text(self.sheet, self.row, 0, label, self.book.style("aside"))
        self.sheet.merge_range(self.row, first, self.row, SPAN, "", look)
        _write_text(self.sheet, self.row, first, text, look)
        # No spreadsheet fits the height of merged cells.
        lines = (
            len(text) / (SPAN * WIDTH + FIRST_WIDTH * (1 - first)),
            len(label or "") / FIRST_WIDTH,
        )
        self.sheet.set_row(self.row, min(15 * math.ceil(max(*lines, 1)) + 2, 409))
        self.row += 1

    def link(self, sheet: str, text: str) -> None:
        address = f"internal:'{sheet}'!A1"
        self.sheet.write_url(self.row, 0, address, self.book.style("link"), sheet)
        self.line(text, label="")

    def table(self, table: Table) -> None:
        self.heading(heading(table.name))
        shown = table.rows.head(SUMMARY_ROWS)
        extent = f" The first {len(shown)} of {len(table.rows):,} rows."
        if caption := table.caption + extent * (len(shown) < len(table.rows)):
            self.line(caption.strip(), "aside")
        for place, (name, cells) in enumerate(shown.items()):
            side = "right" if place and cells.dtype.kind in "fiu" else "left"
            header = self.book.style("header", align=side)
            _write_text(self.sheet, self.row, place, heading(name), header)
            look = self.book.style(
                num_format=number_format(cells),
                align=side,
                indent=int(side == "left" and place > 0),
            )
            for row, cell in enumerate(cells.tolist(), start=self.row + 1):
                if isinstance(cell, bool):
                    _write_text(self.sheet, row, place, "yes" if cell else "no", look)
                elif isinstance(cell, int | float) and math.isfinite(cell):
                    self.sheet.write_number(row, place, cell, look)
                else:
                    _write_text(self.sheet, row, place, cell_text(cell), look)
        self.row += len(shown) + 1


def _write_summary(page: _Page, results: Sequence[Document], guide: list[tuple[str, str]]) -> None:
    page.heading(results[0].title if len(results) == 1 else "Frontier analysis", "title")
    for name, text in data_facts(results[0].source, results[0].settings).items():
        page.line(text, label=name)
    for result in results:
        page.heading("Findings" if len(results) == 1 else result.title)
        for finding in result.summary:
            page.line(finding)
    if warnings := dict.fromkeys(text for result in results for text in result.warnings):
        page.heading("Warnings")
        for warning in warnings:
            page.line(warning, "warning")
    page.heading("Sheets")
    for name, caption in guide:
        page.link(name, caption)
    for result in results:
        for table in result.overview():
            page.table(table)


def _write_about(page: _Page, results: Sequence[Document], format_version: int) -> None:
    for result in results:
        said: set[str] = set()
        for part in result.reading_order:
            page.heading(part.title)
            for finding in part.findings:
                if finding not in said:
                    page.line(finding, "warning" if finding in part.warnings else "text", "Finding")
            said |= {*part.findings}
            for name, value in part.shown_settings.items():
                page.line(setting_text(value), label=name)
    page.heading("Method")
    for paragraph in (each for result in results for each in result.methodology):
        page.line(paragraph, label="Method")
    for citation in references(results):
        page.line(citation, label="Cite")
    page.line(__version__, label="frontrank version")
    page.line(str(format_version), label="format version")


def _tables(results: Sequence[Document]) -> Iterator[Table]:
    """Each with as many rows as a sheet holds."""
    tables, sources = [], list[pd.DataFrame]()
    for number, result in enumerate(results, start=1):
        prefix = f"{number} " * (len(results) > 1)
        main, *others = result.sheets()
        own = [main._replace(name=result.title) if prefix else main, *others]
        tables += [
            each._replace(name=prefix + each.name[:1].upper() + each.name[1:].replace("_", " "))
            for each in own
        ]
        if (source := result.source) and not any(map(source.rows.equals, sources)):
            sources.append(source.rows)
            name = prefix * (len(sources) > 1) + "Data"
            tables.append(Table(name, source.rows, "The data as it was read and used."))
    for table in sorted(tables, key=lambda each: each.technical):
        for start in range(0, max(len(table.rows), 1), SHEET_ROWS):
            yield table._replace(rows=table.rows.iloc[start : start + SHEET_ROWS])


def _sheet_name(wanted: str, book: Workbook) -> str:
    """Excel allows 31 characters, few marks, and each name once."""
    base = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "", wanted) or "Table"
    taken = {name.lower() for name in book.sheetnames}
    name, copy = base[:SHEET_NAME_LENGTH].strip(), 1
    while name.lower() in taken:
        copy += 1
        name = f"{base[: SHEET_NAME_LENGTH - 5]} ({copy})"
    return name


def _prepare(book: _Book, sheet: Worksheet, table: Table, n_jobs: int | None) -> Rows:
    """All of a table's sheet but its rows."""
    columns = [cells for _, cells in table.rows.items()]
    formats = run_tasks(number_format, columns, jobs_for(len(table.rows), n_jobs))
    looks = [book.style(num_format=each) for each in formats]
    for place, (name, cells) in enumerate(table.rows.items()):
        texts = (cell for cell in cells.head(200).tolist() if isinstance(cell, str))
        width = max(14, max(map(len, texts), default=0) + 2, min(len(str(name)) + 4, 24))
        side = "center" if cells.dtype.kind in "fiu" else "left"
        sheet.set_column(place, place, min(width, 60), looks[place])
        _write_text(sheet, 0, place, str(name), book.style("header", align=side))
    sheet.freeze_panes(1, 1)
    if table.technical:
        sheet.set_tab_color("#9aa5ad")
    if table.rows.size:
        sheet.autofilter(0, 0, len(table.rows), table.rows.shape[1] - 1)
    return Rows(sheet.index, table.rows, looks)


def _write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    """Text that becomes neither a formula nor a link."""
    # XlsxWriter copies text between these tags into the file as markup.
    is_markup = text.startswith("<r>") and text.endswith("</r>")
    sheet.write_string(row, column, f"{text} " if is_markup else text, style)
