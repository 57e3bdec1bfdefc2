"""Read cells as text or as numbers, whichever way the table's author writes numbers."""

import re
from collections.abc import Callable
from datetime import datetime, time
from numbers import Number
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.compute import match_substring_regex

from frontrank.core.arrays import Flags, Floats
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.data.reading.options import Notify

TEXT = pd.StringDtype("pyarrow")
MISSING_MARKS = "(?i)#?n[/.]?[ad][.]?|nan|null|none|missing|false|[-–\u2014?.:…]*"

_BLANK = "[ \u00a0\u202f\u2009]"
_SPACES = f"{_BLANK[:-1]}'’]"
_CURRENCY = r"(?:US|[RAC])?\$|[€£¥₹₽₺₩]|EUR|USD|GBP|CHF|[SDN][EKO]K|PLN|CZK|zł|Kč|Ft|kr\.?"
_SYMBOL = rf"{_CURRENCY}|%"
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def _pattern(mark: str, separator: str) -> str:
    def grouped(by: str) -> str:
        return rf"[1-9][0-9]{{0,2}}(?:{by}[0-9]{{3}})+"

    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if separator == "," else ""
    whole = f"[0-9]+|{grouped(f'[{separator}]')}|{grouped(_SPACES)}{lakhs}"
    return rf"[+\-−]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+\-]?[0-9]+)?"


_PATTERNS = {decimal: _pattern(*marks) for decimal, marks in _MARKS.items()}
_ANY_NUMBER = "|".join(_PATTERNS.values())


def cell_text(cell: object) -> str:
    """A cell as its author sees it: 7 and not 7.0, a date without its midnight."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float):
        return str(float(cell)).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time() and cell.tzinfo is None:
        return cell.date().isoformat()
    if type(cell).__name__ == "CellError":
        return str(getattr(cell, "value", cell))
    return str(cell)


def column_text(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.astype(TEXT).fillna("").str.strip()
    return pd.Series([cell_text(cell) for cell in cells], cells.index, dtype=TEXT)


def contains(text: pd.Series, pattern: str) -> Flags:
    """By Arrow itself, since pandas' versions differ in how they pass a pattern on."""
    return np.array(match_substring_regex(pa.array(text.array), pattern), dtype=bool)


def fits(text: pd.Series, pattern: str) -> Flags:
    return contains(text, f"^(?:{pattern})$")


def looks_numeric(text: str) -> bool:
    return re.fullmatch(_ANY_NUMBER, re.sub(rf"{_SYMBOL}|[()]|\b-$", "", text).strip()) is not None


def holds_text(cells: pd.Series) -> bool:
    """Whether a column starts with mostly words, or has codes such as 007."""
    head = column_text(cells.head(1000))
    counts = ~fits(head, f"{MISSING_MARKS}|=.*")
    is_plain = fits(head, r"-?\d+(?:[.,]\d+)?")
    numbers = is_plain.sum() + sum(map(looks_numeric, head[counts & ~is_plain].tolist()))
    return bool(fits(head, r"0\d+").any() or 2 * numbers <= counts.sum())


def read_numbers(
    columns: dict[str, pd.Series],
    decimal: str | None,
    separator: str | None,
    notify: Notify,
    n_jobs: int | None = 1,
) -> pd.DataFrame:
    """The columns as floats, with NaN in each cell that holds no finite number."""
    rows = next((cells.index for cells in columns.values()), pd.RangeIndex(0))
    n_jobs = jobs_for(len(rows), n_jobs)
    found = run_tasks(lambda name: _Column.of(name, columns[name]), [*columns], n_jobs)
    for note in (note for column in found for note in column.notes):
        notify(note)
    settled = decimal or _settle_decimal(found, separator)
    numbers = run_tasks(lambda column: column.numbers(settled), found, n_jobs)
    return pd.DataFrame(dict(zip(columns, numbers, strict=True)), rows, copy=False)


class _Column(NamedTuple):
    """A column of numbers, as far as it can be read before the table's decimal mark is known."""

    name: str
    stored: Floats  # NaN where the file stores no number
    is_text: Flags  # the cells that it stores as anything else
    text: pd.Series  # of those, without a symbol and with any minus in front
    divisor: int
    readable: dict[str, Flags]  # by decimal mark, the texts that are numbers
    notes: list[str]

    @classmethod
    def of(cls, name: str, cells: pd.Series) -> Self:
        is_stored, stored = _stored_as_numbers(cells), np.full(len(cells), np.nan)
        if is_stored.any():
            stored[is_stored], cells = cells[is_stored].to_numpy(dtype=float), cells[~is_stored]
        text, divisor, notes = column_text(cells), 1, list[str]()
        readable = _readable(text)
        if contains(text[~(readable["point"] | readable["comma"])], "[0-9]").any():
            text, divisor = _without_symbol(text, stored)
            readable = _readable(text := _with_leading_minus(text, name, notes.append))
        return cls(name, stored, ~is_stored, text, divisor, readable, notes)

    def numbers(self, decimal: str) -> Floats:
        is_readable, numbers = self.readable[decimal], self.stored.copy()
        text = self.text if is_readable.all() else self.text[is_readable]
        numbers[np.flatnonzero(self.is_text)[is_readable]] = _parse(text, decimal) / self.divisor
        numbers[np.isinf(numbers)] = np.nan
        return numbers


def _readable(text: pd.Series) -> dict[str, Flags]:
    return {decimal: fits(text, pattern) for decimal, pattern in _PATTERNS.items()}


def _stored_as_numbers(cells: pd.Series) -> Flags:
    if isinstance(cells.dtype, pd.StringDtype):
        return np.zeros(len(cells), dtype=bool)
    if cells.dtype.kind in "fiub":
        return cells.notna().to_numpy()
    kinds = pd.Series(np.fromiter(map(type, cells.tolist()), object))
    stored = kinds.isin([kind for kind in kinds.unique() if issubclass(kind, Number)]).to_numpy()
    # A column of TRUE and FALSE is one of 1 and 0. Among amounts, they mark a gap.
    is_truth = kinds.isin([bool]).to_numpy()
    return stored & (~is_truth | (is_truth == stored).all())


def _without_symbol(text: pd.Series, stored: Floats) -> tuple[pd.Series, int]:
    """Strip the column's one currency or percent sign, and say what to divide by."""
    figures = text[contains(text, "[0-9]")]
    marked = figures[contains(figures, _SYMBOL)]
    if marked.empty:
        return text, 1
    symbol = re.findall(_SYMBOL, marked.iloc[0])[0]
    sign = f"{_BLANK}*{re.escape(symbol)}{_BLANK}*"
    bare = text.str.replace(rf"^([-−(]?){sign}|{sign}(\)?)$", r"\1\2", regex=True)
    if symbol == "%":
        # Beside 15%, a plain 12 could mean either 12% or 1,200%.
        plain = figures.drop(marked.index)
        is_mixed = contains(plain, "[1-9]").any() or (np.abs(stored) > 1).any()
        return (text, 1) if is_mixed else (bare, 100)
    if contains(bare[marked.index], _SYMBOL).any():
        return text, 1
    # The accounting format shows zero as a currency sign and a dash.
    return bare.mask((bare != text) & fits(bare, r"-\?*"), "0"), 1


def _with_leading_minus(text: pd.Series, name: str, notify: Notify) -> pd.Series:
    """Accounts write -120 as (120) or as 120-."""
    number = rf"[0-9](?:[0-9.,]|{_SPACES})*"
    signed = text.str.replace(rf"^\(({number})\)$|^({number})-$", r"-\1\2", regex=True)
    if (changed := signed != text).any():
        row = changed.idxmax()
        notify(f"Numbers like {text[row]!r} in row {row} of column {name!r} were read as negative.")
    return signed


def _settle_decimal(columns: list[_Column], separator: str | None) -> str:
    """One table has one decimal mark. A cell that reads only one way settles it for all."""

    def first_cell(chosen: Callable[[_Column], Flags]) -> str | None:
        for column in columns:
            if (flags := chosen(column)).any():
                row = column.text.index[flags.argmax()]
                return f"{column.text[row]!r} in row {row} of column {column.name!r}"
        return None

    with_point = first_cell(lambda each: each.readable["point"] & ~each.readable["comma"])
    with_comma = first_cell(lambda each: each.readable["comma"] & ~each.readable["point"])
    if with_point and with_comma:
        raise DataError(
            f"The table mixes decimal marks: {with_point} has a decimal point, and {with_comma} "
            "has a decimal comma. Write all numbers the same way."
        )
    if with_point or with_comma:
        return "point" if with_point else "comma"

    def open_marks(text: pd.Series) -> str:
        """Programs that put commas between cells write decimal points, but not 2.346 beside 354."""
        has_whole = separator != "," or fits(text, "-?[1-9][0-9]{1,2}").any()
        return "[.,]" if has_whole else ","

    if unsettled := first_cell(
        lambda each: each.readable["point"] & contains(each.text, open_marks(each.text))
    ):
        raise DataError(
            f"The number {unsettled} is ambiguous: its mark may be decimal or may separate "
            "thousands, and no other cell in these columns settles it. "
            + phrase(
                "Give {decimal='point'} if the file writes one and a half as 1.5, "
                "or {decimal='comma'} if it writes 1,5."
            )
        )
    return "point"


def _parse(text: pd.Series, decimal: str) -> Floats:
    mark, separator = _MARKS[decimal]
    if contains(text, r"[^0-9eE\-]" if mark == "," else r"[^0-9eE.\-]").any():
        text = text.str.replace(rf"[+{separator}]|{_SPACES}", "", regex=True)
        text = text.str.replace(mark, ".").str.replace("−", "-")
    return np.asarray(pa.array(text.array).cast(pa.float64()))
