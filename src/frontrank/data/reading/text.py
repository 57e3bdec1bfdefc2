"""Split a text file into cells."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.data.reading.cells import TEXT, looks_numeric
from frontrank.data.reading.limits import require_shape
from frontrank.data.reading.options import Notify

# Where columns are lined up by several spaces, single ones may stand within a name.
SPACE, SPACES = " ", "  "
# Python's strings take ten times the memory of Arrow's, and so few stay in the processor's cache.
LINES_AT_ONCE = 256
_LINE = pa.list_(pa.string())


def decoded(content: bytes, encoding: str | None, notify: Notify) -> str:
    from chardet import EncodingEra, detect

    remedy = phrase(
        'Save it as "CSV UTF-8" or .xlsx, or name its code page, as in {encoding="cp1250"}.'
    )
    if encoding is None:
        found = detect(content, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(content))
        if (encoding := found["encoding"]) is None:
            raise DataError("The file is neither a workbook nor text that can be read. " + remedy)
        if not encoding.lower().startswith(("utf", "ascii")):
            notify(f"The file was read in code page {encoding}. Do names look wrong? " + remedy)
    try:
        return content.decode(encoding).removeprefix("\ufeff").replace("\0", "")
    except (LookupError, UnicodeError) as error:
        raise DataError(f"The file cannot be read as {encoding}: {error}. " + remedy) from error


def text_cells(text: str, n_jobs: int | None) -> tuple[pd.DataFrame, str]:
    """The cells under their line numbers, and what separates them."""
    if re.match(r"(?i)\s*<(!doctype|html|\?xml|table)\b", text):
        raise DataError(
            "The file is a web page or XML, whatever its ending. "
            "Open it in a spreadsheet program and save it as .xlsx."
        )
    line_count = max(text.count("\n"), text.count("\r"))
    require_shape(line_count, 1)
    sample = [*islice(io.StringIO(text[:30_000], newline=None), 60)] or ["\n"]
    separator = _separator(sample)
    if separator.isspace() and _lacks_corner(sample, separator):
        text = '""' + separator + text.lstrip()
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline=None)
    rows = _split(lines, separator, strict=True)
    blocks = [pa.array([], _LINE)]
    try:
        while block := list(islice(rows, LINES_AT_ONCE)):
            require_shape(line_count, max(map(len, block)))
            blocks.append(pa.array(block, _LINE))
    except csv.Error as error:
        raise DataError(
            f"The file cannot be split into cells at line {rows.line_num} ({error}). "
            "Look there and above for a quotation mark without its partner."
        ) from error
    blocks = [pa.concat_arrays(blocks)]
    return _by_column(blocks[0], n_jobs), separator


def _by_column(lines: pa.ListArray, n_jobs: int | None) -> pd.DataFrame:
    """The cells after the end of a short line are missing."""
    offsets = lines.offsets.to_numpy()
    starts, lengths = offsets[:-1], np.diff(offsets)

    def column(place: int) -> Any:
        return pd.array(lines.values.take(pa.array(starts + place, mask=lengths <= place)), TEXT)

    columns = run_tasks(column, range(lengths.max(initial=0)), jobs_for(len(lines), n_jobs))
    return pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(1, len(lines) + 1), copy=False)


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == SPACES:
        lines, separator = (re.sub(r"\s{2,}", "\t", line.strip()) for line in lines), "\t"
    elif separator == SPACE:
        lines = (line.strip().expandtabs(1) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


class _Trial:
    """What a separator makes of the first lines."""

    def __init__(self, sample: list[str], separator: str) -> None:
        rows = [row for row in _split(sample, separator) if any(row)] or [[]]
        width = mode(map(len, reversed(rows)))
        self.full = [row for row in rows if len(row) == width > 1]
        cells = [cell for row in rows for cell in row]
        self.separator, self.numbers = separator, sum(map(looks_numeric, cells))
        self.is_crowded = any(
            len(parts := cell.split()) > 1 and all(map(looks_numeric, parts))
            for cell in cells
            if not looks_numeric(cell)
        )

    @property
    def merit(self) -> tuple[int, bool]:
        return len(self.full), not self.is_crowded


def _separator(sample: list[str]) -> str:
    from clevercsv import Detector

    dialect = Detector().detect("".join(sample), delimiters=",;\t|")
    marked = _Trial(sample, (dialect and dialect.delimiter) or ",")
    if not all(any(map(looks_numeric, row)) for row in marked.full):  # It splits a header too.
        return marked.separator
    spaced = (_Trial(sample, separator) for separator in (SPACES, SPACE))
    trials = [marked, *(each for each in spaced if each.numbers >= max(marked.numbers, 1))]
    return max(trials, key=lambda each: each.merit).separator


def _lacks_corner(sample: list[str], separator: str) -> bool:
    """R and pandas write no name above the rows' names, and quote or indent the others."""
    header, *rows = _split(sample[:-1] or sample, separator)
    is_short = {len(row) for row in rows if row} == {len(header) + 1}
    return sample[0].startswith(('"', " ")) and is_short and all(row[-1] for row in rows if row)
