"""Turn a file of any supported format into grids of cells, numbered as the user sees them."""

import io
import os
import re
import sys
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from frontrank.core.arrow import arrow_threads
from frontrank.core.errors import DataError
from frontrank.core.files import user_path
from frontrank.core.messages import listing, phrase, suggestion
from frontrank.data.reading.limits import MAX_BYTES, MAX_COLUMNS, require_at_most, require_shape
from frontrank.data.reading.names import column_letters, name_key
from frontrank.data.reading.options import Notify
from frontrank.data.reading.text import decoded, text_cells

Source = str | os.PathLike[str]

# How the files of Stata, SPSS and SAS begin, by pyreadstat's function for each.
_STATISTICAL = {
    "read_dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "read_sav": rb"\$FL[23]",
    "read_por": rb"(?s).{0,200}SPSS PORT FILE",
    "read_sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "read_xport": rb"HEADER RECORD\*{7}LIB",
}
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]+))?')


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells under the file's own row numbers, in columns 0, 1, 2, …

    In a text file, the cells after the end of a short line are missing; empty ones are "".
    `header` is None where the names stand somewhere among the cells.
    """

    cells: pd.DataFrame
    name: str | None = None
    header: list[str] | None = None
    separator: str | None = None
    value_labels: Mapping[int, Mapping[Any, str]] = field(default_factory=dict)


def read_sheets(
    source: Source,
    sheet: str | int | None,
    encoding: str | None,
    notify: Notify,
    n_jobs: int | None = None,
) -> list[Sheet]:
    """The named sheet, or every visible one. The content tells the format: endings often lie."""
    content = _read_bytes(source)
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if sheet is not None and not is_workbook:
        raise DataError(
            phrase(
                "{source} is not a workbook, so leave out {sheet=}.",
                source=str(source),
                sheet=sheet,
            )
        )
    try:
        if is_workbook:
            return list(_workbook_sheets(content, sheet))
        if content.startswith(b"PAR1"):
            return [_parquet_sheet(content, n_jobs)]
        for function, start in _STATISTICAL.items():
            if re.match(start, content):
                return [_statistical_sheet(content, function)]
    except DataError:
        raise
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        raise DataError(
            f"Cannot read {source}: {error}. If the file is damaged or has a password, "
            "save the table again as .xlsx or .csv."
        ) from error
    # Programs of DEAP's age end a text with Ctrl-Z.
    cells, separator = text_cells(decoded(content.removesuffix(b"\x1a"), encoding, notify), n_jobs)
    return [Sheet(cells, separator=separator)]


def _read_bytes(source: Source) -> bytes:
    try:
        if source == "-":
            content = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            path = user_path(source)
            require_at_most(path.stat().st_size, MAX_BYTES, "bytes")
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
    except FileNotFoundError as error:
        neighbours = (str(path) for path in user_path(source).parent.glob("*.*"))
        raise DataError(f"There is no file {source}.{suggestion(source, neighbours)}") from error
    except OSError as error:
        raise DataError(f"Cannot open {source}: {error.strerror}.") from error
    require_at_most(len(content), MAX_BYTES, "bytes")
    if not content or content.isspace():
        raise DataError("The file is empty. It needs a row of column names, then one row a unit.")
    return content


def _workbook_sheets(content: bytes, wanted: str | int | None) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        require_at_most(unpacked, 2 * MAX_BYTES, "bytes once unpacked")
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        for name in names if wanted is None else [_find_sheet(wanted, workbook.sheet_names)]:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.end is not None:
                require_shape(sheet.end[0] + 1, sheet.end[1] + 1)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object)
            if content.startswith(b"PK") and any("" in row or 0 in row for row in rows):
                cells = _with_unsaved_formulas(cells, content, name)
            yield Sheet(cells, name)


def _with_unsaved_formulas(cells: pd.DataFrame, content: bytes, name: str) -> pd.DataFrame:
    """Put "=" where a program wrote a formula without working it out, and left nothing or 0."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
            return cells
        book = archive.read("xl/workbook.xml")
        listed = ElementTree.fromstring(book).iterfind(".//{*}sheet")
        own = next(each.attrib.values() for each in listed if each.get("name") == name)
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        part = next(link.attrib["Target"] for link in links if link.get("Id") in own)
        markup = archive.read(part[1:] if part.startswith("/") else f"xl/{part}")
    formulas = _FORMULA.findall(markup) if b"</f>" in markup else []
    stand_ins = {b"", b"0"} if b'fullCalcOnLoad="1"' in book else {b""}
    if not formulas or any(value not in stand_ins for *_, value in formulas):
        return cells
    places = {column_letters(place).encode(): place for place in range(MAX_COLUMNS)}
    marked = pd.DataFrame([(int(row), places[letters], "=") for letters, row, _ in formulas])
    marked = marked.pivot(index=0, columns=1, values=2).astype(object)
    require_shape(max(len(cells), marked.index.max()), max(cells.shape[1], marked.columns.max()))
    cells = marked.combine_first(cells)
    return cells.reindex(range(1, cells.index.max() + 1), columns=range(cells.columns.max() + 1))


def _find_sheet(wanted: str | int, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    by_key = {name_key(name): name for name in names}
    text = str(wanted)
    found = text if text in names else by_key.get(name_key(text)) or by_number.get(text)
    if found is None:
        raise DataError(
            f"The workbook has no sheet {wanted!r}.{suggestion(wanted, names)} "
            f"Its sheets are {listing(map(repr, names), most=20)}."
        )
    return found


def _parquet_sheet(content: bytes, n_jobs: int | None) -> Sheet:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(content))
    require_shape(file.metadata.num_rows, file.metadata.num_columns)
    with arrow_threads(n_jobs):
        frame = file.read().to_pandas()
    unnamed_numbers = frame.index.name is None and frame.index.dtype.kind == "i"
    return _typed_sheet(frame.reset_index(drop=unnamed_numbers, allow_duplicates=True))


def _statistical_sheet(content: bytes, function: str) -> Sheet:
    """The values that the file declares missing come as NaN."""
    import pyreadstat

    read = getattr(pyreadstat, function)
    _, about = read(io.BytesIO(content), metadataonly=True)
    require_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(io.BytesIO(content))
    singles = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    frame = frame.astype({name: "float32" for name in singles if frame[name].dtype == float})
    labels = (about.variable_value_labels.get(name) for name in frame.columns)
    labelled = {place: each for place, each in enumerate(labels) if each}
    return replace(_typed_sheet(frame), value_labels=labelled)


def _typed_sheet(frame: pd.DataFrame) -> Sheet:
    require_shape(*frame.shape)
    columns = {place: _as_shown(column) for place, (_, column) in enumerate(frame.items())}
    cells = pd.DataFrame(columns).set_axis(range(1, len(frame) + 1))
    return Sheet(cells, header=[str(name) for name in frame.columns])


def _as_shown(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Stata keeps 8813.24 in single precision, which would widen to 8813.240234."""
    return column.astype(str).astype(float) if column.dtype == "float32" else column
