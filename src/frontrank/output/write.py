"""Write results in any format: whole or not at all, and with text as text."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from pandas.api.types import is_object_dtype

from frontrank import __version__
from frontrank.core.arrow import arrow_threads
from frontrank.core.files import PathLike, checked_target, write_whole
from frontrank.data.reading.cells import TEXT, contains, fits
from frontrank.output.document import Document, as_list

PAGES, PAPERS = (".html", ".htm"), (".docx", ".tex", ".md")
FORMAT_VERSION = 1

# A spreadsheet runs a CSV cell that starts so as a formula. A signed number is harmless.
_FORMULA = r"^(?:[\t\r]|[\t-\r\x1c-\x1f\x85\pZ]*[=+\-@])"
_SIGNED_NUMBER = r"[+\-][0-9]*\.?[0-9]*"


def write_results(
    results: Document | Sequence[Document], path: PathLike, n_jobs: int | None = None
) -> None:
    """Write results in the format of the path's ending.

    Parameters
    ----------
    results : a result, or a list of them
        Only a workbook, a page or a paper takes several.
    path : path
        Ends in .xlsx, .html, .docx, .tex, .md, .csv, .parquet or .json. The figures of a .tex or
        .md file go into a folder beside it.
    n_jobs : int, optional
        How many cores to use; all by default.

    Returns
    -------
    None

    Examples
    --------
    >>> eu = fr.load_example("eu15")
    >>> X, y = eu["inflation"], eu["gnp_per_head"]
    >>> fr.write_results([fr.efficiency(X, y), fr.rank_units(X, y)], "both.xlsx")
    """
    endings = ENDINGS if isinstance(results, Document) else [".xlsx", *PAGES, *PAPERS]
    target, wholes = checked_target(path, endings), as_list(results)
    if (ending := target.suffix.lower()) in PAGES:
        write_report(wholes, target)
    elif ending in PAPERS:
        from frontrank.output.paper.write import write_paper

        write_paper(wholes, target)
    else:
        write_whole(target, lambda draft: WRITERS[ending](wholes, draft, n_jobs))


def write_report(
    results: Document | Sequence[Document],
    path: PathLike,
    title: str | None = None,
    units: Sequence[object] | None = None,
) -> None:
    """Write one page with findings, charts, tables and settings, which opens offline.

    Parameters
    ----------
    results : a result, or a list of them
    path : path
        Ends in .html or .htm.
    title : str, optional
        The page's heading.
    units : list of names, optional
        The units that get a page of their own. By default all do, unless there are too many.

    Returns
    -------
    None

    Examples
    --------
    >>> eu = fr.load_example("eu15")
    >>> scores = fr.efficiency(eu["inflation"], eu["gnp_per_head"])
    >>> fr.write_report(scores, "scores.html", title="Europe")
    """
    from frontrank.output.page.render import render_report

    target = checked_target(path, PAGES)
    page = render_report(results, title, [units] if isinstance(units, str) else units)
    write_whole(target, lambda draft: draft.write_text(page, "utf-8", errors="replace"))


def _write_csv(results: Sequence[Document], path: Path, n_jobs: int | None) -> None:
    table = results[0].table.apply(_inert)
    table.columns = pd.Index(_inert(table.columns.to_series()))
    # Without the byte order mark, Excel garbles accents; with it, some programs garble the header.
    text = table.to_csv(index=False, lineterminator="\r\n")
    path.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _inert(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind != "O":
        return cells
    text = cells.astype("str")
    plain = text.astype(TEXT).fillna("")
    return text.mask(contains(plain, _FORMULA) & ~fits(plain, _SIGNED_NUMBER), "'" + text)


def _write_json(results: Sequence[Document], path: Path, n_jobs: int | None) -> None:
    """A list with one object a row. JSON has no infinity, so that becomes null."""
    table = results[0].table
    is_finite = table.notna() & ~table.isin([float("inf"), -float("inf")])
    rows = table.astype(object).where(is_finite, None).to_dict("records")
    # One call is far quicker than one a row. Within text, JSON spells out the ends of lines.
    text = json.dumps(rows, ensure_ascii=False, default=str, separators=(",\n", ": "))
    lines = re.sub(r",\n(?!\{)", ", ", text[1:-1])
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def _write_parquet(results: Sequence[Document], path: Path, n_jobs: int | None) -> None:
    table = results[0].table
    # A Parquet column has one type, and units may be named by numbers and text at once.
    table = table.astype(dict.fromkeys(table.columns[table.dtypes.map(is_object_dtype)], "str"))
    table.attrs = {"frontrank_version": __version__, "format_version": FORMAT_VERSION}
    with arrow_threads(n_jobs):
        table.to_parquet(path, index=False)


def _write_workbook(results: Sequence[Document], path: Path, n_jobs: int | None) -> None:
    from frontrank.output.workbook import write_workbook

    write_workbook(results, path, FORMAT_VERSION, n_jobs)


WRITERS = {
    ".csv": _write_csv,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
    ".json": _write_json,
}
ENDINGS = (*WRITERS, *PAGES, *PAPERS)
