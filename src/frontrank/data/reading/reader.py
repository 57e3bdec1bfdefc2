"""The one reader: a file as people save it in, named columns of numbers out.

`notify` hears, in a sentence each, of everything that was left out or assumed.
"""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.errors import DataError
from frontrank.core.messages import listing
from frontrank.core.signatures import with_any_options
from frontrank.data.checking import as_dataset
from frontrank.data.dataset import Dataset
from frontrank.data.panels import PERIOD_LEVEL, describe_panel
from frontrank.data.periods import in_order
from frontrank.data.reading.cells import cell_text, contains, holds_text, read_numbers
from frontrank.data.reading.gaps import without_gaps
from frontrank.data.reading.header import HEAD_ROWS, MARKED
from frontrank.data.reading.layout import Table, find_table
from frontrank.data.reading.marks import with_marked_roles
from frontrank.data.reading.names import (
    TIME_NAMES,
    column_letters,
    find_columns,
    name_key,
    name_list,
    rejoined,
    row_list,
)
from frontrank.data.reading.options import Notify, Reading
from frontrank.data.reading.sheets import Source, read_sheets
from frontrank.data.reading.spellings import in_one_spelling
from frontrank.data.reading.totals import total_rows
from frontrank.data.reading.units import (
    Labels,
    Naming,
    Unclear,
    distinct_labels,
    find_naming,
    pooling_advice,
)

CALENDAR = {*TIME_NAMES, "hour"}

Names = str | Sequence[str] | None


def _warn(note: str) -> None:
    warnings.warn(note, stacklevel=2)


@with_any_options(Reading)
def read_table(
    source: Source,
    columns: Names = None,
    *,
    id: Names = None,
    period: Names = None,
    notify: Notify = _warn,
    n_jobs: int | None = None,
    options: Reading,
) -> pd.DataFrame:
    """Read text, a workbook, or a Parquet, Stata, SPSS or SAS file, as people save them.

    Parameters
    ----------
    source : path
        The file; "-" is standard input.
    columns : list of str, optional
        Those to read as numbers. By default all, as numbers with NaN for gaps, or as text.
    id : str or list of str, optional
        The columns that name the units. By default, the first spare column that does.
    period : str or list of str, optional
        The column, or columns, with the periods of a panel. A plain panel needs none.
    notify : callable
        Hears of each thing left out or assumed, in a sentence. By default, that is a warning.
    n_jobs : int, optional
        How many cores to use; all by default.

    Returns
    -------
    DataFrame
        Indexed by unit or, for a panel, by unit and period.

    Examples
    --------
    >>> fr.load_example("eu15").to_csv("eu.csv", sep=";", decimal=",")
    >>> fr.read_table("eu.csv", ["Inflation", "unemployment"]).shape
    (15, 2)
    """
    given = {"columns": columns, "id": id, "period": period}
    table, names = _open(source, given, options, notify, n_jobs)
    options = replace(options, missing=options.missing or ("refuse" if columns else "keep"))
    numeric, text = _positions(names["columns"], table), dict[str, int]()
    try:
        naming = _naming(table, names, [*numeric.values()], notify)
    except Unclear as question:
        if numeric:
            raise
        notify(question.args[0])  # Whoever reads every column may yet choose the rows.
        naming = _naming(table, names, [], notify, may_be_panel=False)
    units = " ".join(names["id"] or naming.units.titles) or "unit"
    periods = " ".join(names["period"] or (naming.periods.titles if naming.periods else []))
    if not numeric:
        indexed = [
            *naming.units.positions,
            *(naming.periods.positions if period and naming.periods else []),
        ]
        if naming.periods and not period:  # Unasked, no column leaves the table.
            periods = PERIOD_LEVEL.format(periods)
            units, indexed = (units, indexed) if id else (f"unit ({units})", [])
        numeric, text = _other_columns(table, indexed)
    frame = _frame(table, numeric, text, naming, options, notify, n_jobs)
    frame = frame.set_axis(_index(naming, frame.index, [units, periods], bool(period), notify))
    if options.missing_codes is not None:
        frame.attrs["missing_codes"] = options.missing_codes
    return frame


@with_any_options(Reading)
def read_dataset(
    source: Source,
    inputs: Names = None,
    outputs: Names = None,
    id: Names = None,
    *,
    period: Names = None,
    group: str | None = None,
    bad: Names = None,
    fixed: Names = None,
    context: Names = None,
    prices: Mapping[str, str | float] | None = None,
    notify: Notify = _warn,
    n_jobs: int | None = None,
    options: Reading,
) -> Dataset:
    """Read a file as `read_table` does, and give its columns their roles.

    Parameters
    ----------
    source : path
    inputs, outputs, id, period, group, bad, fixed, context : str or list of str
        The names of the columns in each role; see `as_dataset`. Inputs and outputs may be left
        to the header's marks, as in (I)Staff.
    prices : dict
        For each priced column, a number or the name of the column that holds its price.
    notify, n_jobs
        As for `read_table`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> fr.load_example().to_csv("states.csv")
    >>> data = fr.read_dataset("states.csv", ["employment", "water"], "gross_product")
    >>> fr.efficiency(data).table.shape
    (48, 3)
    """
    prices = prices or {}
    given = {"inputs": inputs, "outputs": outputs, "bad": bad, "fixed": fixed, "id": id}
    given |= {"period": period, "group": group, "context": context}
    given["prices"] = [each for each in prices.values() if isinstance(each, str)]
    given["marks"] = None if inputs and outputs else MARKED
    table, names = _open(source, given, options, notify, n_jobs)
    names = with_marked_roles(table, names, notify)
    variables = names["inputs"] + names["outputs"] + names["bad"]
    numeric, text = _positions(variables, table), _positions(name_list(group), table)
    for name, place in _positions(
        [*dict.fromkeys(names["context"] + names["prices"])], table
    ).items():
        is_words = name in names["context"] and holds_text(table.text(place, 1000))
        (text if is_words else numeric)[name] = place
    taken = [*numeric.values(), *text.values()]
    naming = _panel_by_context(table, names, taken) or _naming(table, names, taken, notify)
    frame = _frame(table, numeric, text, naming, options, notify, n_jobs)
    for name in text:
        frame[name] = in_one_spelling(frame[name], name, notify)
    frame.index = _index(naming, frame.index, [None, PERIOD_LEVEL], bool(period), notify)

    def as_typed(name: str) -> str:
        """One of the variables, in the spelling that they were given in."""
        return next((each for each in variables if name_key(each) == name_key(name)), name)

    return as_dataset(
        frame[names["inputs"]],
        frame[names["outputs"]],
        period=frame.index.names[-1],
        group=frame.get(group),
        bad=frame[names["bad"]] if names["bad"] else None,
        fixed=[name if name in variables else as_typed(name) for name in names["fixed"]],
        context=frame[names["context"]] if context else None,
        prices={as_typed(name): frame.get(each, each) for name, each in prices.items()},
        missing_codes="none",
    )


@with_any_options(Reading)
def read_series(
    source: Source,
    target: str,
    time: Names = None,
    features: Names = None,
    *,
    notify: Notify = _warn,
    n_jobs: int | None = None,
    options: Reading,
) -> pd.DataFrame:
    """Read a file of time series, for `select_forecast_features`.

    Parameters
    ----------
    source : path
    target : str
        The series to forecast.
    time, features : str or list of str, optional
        Without `features`, every column of numbers is read; without `time`, so is every column
        that may hold it.
    notify, n_jobs
        As for `read_table`.

    Returns
    -------
    DataFrame
        Numbers with NaN for gaps, and the `time` columns as text, under the file's row numbers.

    Examples
    --------
    >>> fr.load_example("us_employment_monthly").to_csv("jobs.csv")
    >>> len(fr.read_series("jobs.csv", "nonfarm"))
    120
    """
    options = replace(options, missing=options.missing or "keep")
    given = {"target": target, "features": features, "time": time}
    table, typed = _open(source, given, options, notify, n_jobs)
    names, time_names = typed["target"] + typed["features"], typed["time"]
    time_positions = find_columns(time_names, table.header, table.where)
    numeric = _positions(list(dict.fromkeys(names)), table)
    more_numeric, more_text = _other_columns(table, [*numeric.values(), *time_positions])
    text = dict(zip(time_names, time_positions, strict=True)) or {
        name: place
        for name, place in more_text.items()
        if name_key(name) in CALENDAR or contains(table.text(place), r"\d").mean() > 0.5
    }
    for name, place in more_numeric.items():
        if features is None or (not time_names and name_key(name) in CALENDAR):
            numeric[name] = place
    if features is None and (unused := [repr(name) for name in more_text if name not in text]):
        notify(f"Left out for holding text in place of numbers: {listing(unused)}.")
    naming = Naming(Labels(table, list(text.values())[:1]))
    frame = _frame(table, numeric, text, naming, options, notify, n_jobs)
    is_whole = [name for name in numeric if ((frame[name] % 1 == 0) & (frame[name] < 2**53)).all()]
    return frame.astype(dict.fromkeys(is_whole, "int64"))


def _open(
    source: Source, given: Mapping[str, Names], reading: Reading, notify: Notify, n_jobs: int | None
) -> tuple[Table, dict[str, list[str]]]:
    """The table, and the `given` names by role, whole again where they hold a comma."""
    sheets = read_sheets(source, reading.sheet, reading.encoding, notify, n_jobs)
    titles = [title for sheet in sheets for title in sheet.header or _top_cells(sheet.cells)]
    names = {role: rejoined(name_list(each), titles) for role, each in given.items()}
    if len(period := names.get("period", [])) == 1:  # as "year,quarter"
        names["period"] = rejoined(period[0].split(","), titles)
    wanted = [name for role, each in names.items() if role != "fixed" for name in each]
    table = find_table(sheets, wanted, reading.header, notify)
    if table.cells.empty:
        raise DataError(f"There are no rows of data under the column names in {table.where}.")
    return table, names


def _top_cells(cells: pd.DataFrame) -> list[str]:
    top = cells.head(HEAD_ROWS).to_numpy(dtype=object).ravel()
    return [cell_text(cell) for cell in top if isinstance(cell, str) and "," in cell]


def _naming(
    table: Table,
    names: dict[str, list[str]],
    taken: list[int],
    notify: Notify,
    may_be_panel: bool = True,
) -> Naming:
    ids, periods = (
        find_columns(names[role], table.header, table.where) for role in ("id", "period")
    )
    return find_naming(table, ids, periods or (None if may_be_panel else []), taken, notify)


def _panel_by_context(table: Table, names: dict[str, list[str]], taken: list[int]) -> Naming | None:
    """The year may be among the context, and the rows of a unit are still not independent."""
    context = find_columns(names["context"], table.header, table.where)
    times = {place for place in context if Labels(table, [place]).is_time}
    if names["period"] or not times:
        return None
    try:
        naming = _naming(table, names, [*{*taken} - times], lambda _: None)
    except Unclear:
        return None
    return naming if naming.periods else None


def _index(
    naming: Naming, rows: pd.Index, titles: list[Any], is_declared: bool, notify: Notify
) -> pd.Index:
    """The unit of each row that stays and, in a panel, its period."""
    units = distinct_labels(naming.labels[rows], notify, may_repeat=naming.periods is not None)
    if naming.periods is None:
        return pd.Index(units.astype(str)).rename(titles[0])
    periods = naming.periods.carried[rows].rename(naming.periods.title)
    if len(empty := rows[(periods == "").to_numpy(dtype=bool)]):
        raise DataError(
            f"The period in {periods.name!r} is empty in {row_list(empty)}. Fill it in, or delete "
            "such rows."
        )
    units = in_one_spelling(units, naming.units.title, notify, periods)
    if not is_declared and len(rows):
        notify(
            f"The names in {naming.units.title!r} repeat by {periods.name!r}, so the table was "
            f"read as a panel: {describe_panel(units, periods)}. " + pooling_advice(naming)
        )
    times = np.asarray(in_order(periods))
    return pd.MultiIndex.from_arrays([units.astype(str), times], names=titles)


def _positions(names: list[str], table: Table) -> dict[str, int]:
    positions = find_columns(names, table.header, table.where)
    for place, position in enumerate(positions):
        if position in positions[:place]:
            raise DataError(
                f"Column {names[place]!r} is given twice, or as both an input and an output. "
                "Name each column once."
            )
    return dict(zip(names, positions, strict=True))


def _other_columns(table: Table, taken: list[int]) -> tuple[dict[str, int], dict[str, int]]:
    """The filled columns that the user did not name: those of numbers, and those of text."""
    numeric: dict[str, int] = {}
    text: dict[str, int] = {}
    counts = Counter(table.header)
    for position, title in enumerate(table.header):
        if position in taken or (not title and (table.text(position) == "").all()):
            continue
        if title and counts[title] > 1:
            find_columns([title], table.header, table.where)  # Refuses it, naming the columns.
        kind = text if holds_text(table.cells[position]) else numeric
        kind[title or f"column {column_letters(position)}"] = position
    return numeric, text


def _frame(
    table: Table,
    numeric: dict[str, int],
    text: dict[str, int],
    naming: Naming,
    reading: Reading,
    notify: Notify,
    n_jobs: int | None,
) -> pd.DataFrame:
    """The chosen columns in the file's order, under the row numbers of the rows that stay."""
    cells = {name: table.cells[position] for name, position in numeric.items()}
    numbers = read_numbers(cells, reading.decimal, table.separator, notify, n_jobs)
    numbers = numbers.reindex(table.cells.index)
    labels, periods = naming.labels, naming.periods.carried if naming.periods else None
    totals = total_rows(table, labels, periods, numbers, reading.totals, notify, n_jobs)
    numbers = without_gaps(table, numeric, numbers.drop(totals), labels, reading, notify)
    words = pd.DataFrame({name: table.text(place).astype(str) for name, place in text.items()})
    positions = numeric | text
    order = sorted(positions, key=positions.__getitem__) if text else list(numeric)
    return numbers.join(words.reindex(numbers.index))[order]
