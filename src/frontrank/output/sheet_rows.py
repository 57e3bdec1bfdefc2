"""The rows of a workbook's tables, written a column at a time.

XlsxWriter takes some microseconds a cell, and a large analysis has millions. So it writes the
workbook without them, and they go into its sheets on the way to the file.
"""

import math
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from html import escape
from operator import call
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell

from frontrank.core.parallel import report_progress, run_tasks
from frontrank.data.reading.cells import TEXT, cell_text

LABEL = "Writing cells"
CELLS_AT_ONCE, LONGEST_TEXT = 200_000, 32_767
MOST_PLAIN_ZIP_CELLS = 20_000_000  # a sheet with more may pass the 2 GB of a plain archive
# What XML cannot hold is spelt _x001B_, and so is the first mark of text that already looks so.
_SPELT_OUT = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Text that cannot go in as it is, in Arrow's syntax.
_AWKWARD = r"[<>&\pC]|_x|^\s|\s$|^$"
_INLINE, _END = '<c t="inlineStr"><is><t{}>', "</t></is></c>"


class Rows(NamedTuple):
    sheet: int  # its place in the workbook
    table: pd.DataFrame
    looks: Sequence[Format]  # by column


def save_with_rows(
    skeleton: IO[bytes], tables: Sequence[Rows], path: Path, n_jobs: int | None
) -> None:
    """Each of those sheets has only its header row in `skeleton`."""
    by_part = {f"xl/worksheets/sheet{rows.sheet + 1}.xml": rows for rows in tables}
    written, cells = 0, sum(rows.table.size for rows in tables)
    with (
        zipfile.ZipFile(skeleton) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            content, rows = source.read(name), by_part.get(name)
            if rows is None or not rows.table.size:
                target.writestr(name, content)
                continue
            last = xl_rowcol_to_cell(len(rows.table), rows.table.shape[1] - 1).encode()
            content = re.sub(rb'(?<=<dimension ref=")[^"]*', b"A1:" + last, content, count=1)
            head, end, tail = content.partition(b"</sheetData>")
            is_huge = rows.table.size > MOST_PLAIN_ZIP_CELLS
            with target.open(name, "w", force_zip64=is_huge) as part:
                part.write(head)
                # Each piece is compressed while the next is made.
                lines, step = b"", max(CELLS_AT_ONCE // rows.table.shape[1], 1)
                for start in range(0, len(rows.table), step):
                    report_progress(LABEL, written, cells)
                    chunk = rows.table.iloc[start : start + step]
                    steps = [
                        partial(part.write, lines),
                        partial(_lines, chunk, start + 2, rows.looks),
                    ]
                    _, lines = run_tasks(call, steps, n_jobs)
                    written += chunk.size
                part.write(lines)
                part.write(end + tail)
    report_progress(LABEL, cells, cells)


def _lines(table: pd.DataFrame, first_number: int, looks: Sequence[Format]) -> pa.Buffer:
    numbers = pa.array(np.arange(len(table)) + first_number).cast(pa.string())
    pieces = (
        piece for at, look in enumerate(looks) for piece in _cells(table.iloc[:, at], look.xf_index)
    )
    lines = pc.binary_join_element_wise('<row r="', numbers, '">', *pieces, "</row>", "")
    if isinstance(lines, pa.ChunkedArray):  # as are the columns of tables that were joined
        lines = lines.combine_chunks()
    # Arrow holds the lines end to end.
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _cells(column: pd.Series, style: int | None) -> list[pa.Array | str]:
    """The pieces of each cell's markup, which are joined once for the whole row."""
    if infer_dtype(column, skipna=False) == "string" and not column.hasnans:
        with suppress(UnicodeError):
            texts = pa.array(column.astype(TEXT).array).cast(pa.string())
            is_short = pc.max(pc.binary_length(texts)).as_py() <= LONGEST_TEXT
            if is_short and not pc.any(pc.match_substring_regex(texts, _AWKWARD)).as_py():
                return [_INLINE.format(""), texts, _END]
    if column.dtype.kind not in "fiu":
        return [pa.array([_cell(each) for each in column.tolist()], pa.string())]
    numbers = pa.array(column.array, from_pandas=True)
    pieces = [f'<c s="{style}"><v>' if style else "<c><v>", numbers.cast(pa.string()), "</v></c>"]
    is_endless = column.dtype.kind == "f" and np.isinf(column).any()
    if not is_endless and not numbers.null_count:
        return pieces
    cells = pc.binary_join_element_wise(*pieces, "")
    if is_endless:
        endless = pc.if_else(pc.greater(numbers, 0), _text("inf"), _text("-inf"))
        cells = pc.if_else(pc.is_inf(numbers), endless, cells)
    return [cells.fill_null("<c/>")]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, bool | np.bool_):
        return f'<c t="b"><v>{int(value)}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f"<c><v>{value}</v></c>"
    return _text(cell_text(value))


def _text(text: str) -> str:
    """An inline string is never a formula."""
    if not text:
        return "<c/>"
    safe = _SPELT_OUT.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:LONGEST_TEXT])
    spaces = ' xml:space="preserve"' * (text != text.strip())
    return _INLINE.format(spaces) + escape(safe, quote=False) + _END
