"""In a worker: show a file as it is read, and check the choices against it."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd

from frontrank.app.choices import Order, parsed
from frontrank.app.grid import Grid
from frontrank.app.views import Check, Column, Overview, Page, View
from frontrank.commands.job import Job
from frontrank.commands.table import COMMANDS
from frontrank.core.errors import DataError
from frontrank.data.reading.options import Reading
from frontrank.data.reading.sheets import read_sheets
from frontrank.data.reading.sketch import Sketch, sketch
from frontrank.output import columns as shown

FIRST_CELLS = 4
ROW = "Row"


class Reader:
    def __init__(self, tell: Callable[..., None]) -> None:
        self._grid: Callable[[], Grid] = lambda: Grid(pd.DataFrame(), lambda part: [])

    def overview(self, order: Order) -> Overview:
        notes: list[str] = []
        names: list[str] = []
        try:
            reading = Reading.of(parsed(order.command, order.typed))
            sheets = read_sheets(order.source.path, reading.sheet, reading.encoding, notes.append)
            names = [sheet.name for sheet in sheets if sheet.name]
            table = sketch(sheets, reading, notes.append)
        except DataError as doubt:
            return Overview(names, [], 0, {}, notes, doubt.args[0])
        self._grid = cache(lambda: _grid(table))
        columns = [_column(table, place) for place in table.texts]
        return Overview(names, columns, len(table.texts), table.roles, notes)

    def rows(self, view: View) -> Page:
        return self._grid().page(view)

    def check(self, order: Order) -> Check:
        notes: list[str] = []
        try:
            Job(COMMANDS[order.command], str(order.source.path), order.given(), notes.append).read()
        except DataError as doubt:
            return Check(notes, doubt.args[0])
        return Check(notes)


def _column(table: Sketch, place: Any) -> Column:
    is_numeric = place in table.numbers
    gaps = int(table.numbers[place].isna().sum()) if is_numeric else 0
    top = table.texts.index[:FIRST_CELLS]
    first = " · ".join(text[:40] or "–" for text in _as_read(table, place, top))
    return Column(table.names[place], first, is_numeric, gaps if gaps < len(table.texts) else 0)


def _as_read(table: Sketch, place: Any, rows: pd.Index) -> list[str]:
    """Numbers in full and without separators, which shows how a 1,234 was taken."""
    at = table.texts.index.get_indexer(rows)
    texts = table.texts[place].array.take(at).tolist()
    if place not in table.numbers:
        return texts
    numbers = zip(table.numbers[place].to_numpy()[at].tolist(), texts, strict=True)
    return [text if math.isnan(number) else f"{number:.12g}" for number, text in numbers]


def _grid(table: Sketch) -> Grid:
    def written(name: Any, rows: pd.Index) -> shown.Column:
        if name == ROW:
            return shown.Column(ROW, ROW, [*map(str, rows)], True)
        place = int(name)
        return shown.Column(
            name, table.names[place], _as_read(table, place, rows), place in table.numbers
        )

    cells = {str(place): table.numbers.get(place, texts) for place, texts in table.texts.items()}
    values = pd.DataFrame({ROW: table.texts.index.to_series(), **cells}, copy=False)
    return Grid(values, lambda part: [written(name, part.index) for name in part])
