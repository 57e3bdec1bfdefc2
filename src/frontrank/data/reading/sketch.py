"""A whole file as the reader sees it, before any column has a role.

Nothing is refused for a column's content: that waits until the user chooses the column.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from frontrank.core.errors import DataError
from frontrank.data.reading.cells import holds_text, read_numbers
from frontrank.data.reading.layout import Table, find_table
from frontrank.data.reading.marks import with_marked_roles
from frontrank.data.reading.names import MARK, find_columns
from frontrank.data.reading.options import Notify, Reading
from frontrank.data.reading.sheets import Sheet
from frontrank.data.reading.units import find_naming


@dataclass(frozen=True, eq=False)
class Sketch:
    """Both frames have the file's row numbers, and the columns 0, 1, 2, …"""

    names: list[str]  # empty for a column without one
    texts: pd.DataFrame
    numbers: pd.DataFrame  # only the columns of numbers, with NaN where a cell holds none
    roles: dict[str, list[str]] = field(default_factory=dict)  # those that the file suggests


def sketch(sheets: list[Sheet], reading: Reading, notify: Notify) -> Sketch:
    table = find_table(sheets, [], reading.header, notify)
    if table.cells.empty:
        raise DataError(f"There are no rows of data under the column names in {table.where}.")
    places = range(len(table.header))
    texts = pd.DataFrame({place: table.text(place) for place in places})
    numeric = [place for place in places if not holds_text(texts[place])]
    names = [*map(_on_one_line, table.header)]
    roles = {}
    for role, marked in _marked(table).items():
        for place in (found := find_columns(marked, table.header, table.where)):
            bare = MARK.sub("", names[place]).strip()
            names[place] = bare if bare in map(_on_one_line, marked) else names[place]
        roles[role] = [names[place] for place in found]
    with suppress(DataError):  # A doubt is raised again once the roles are known.
        taken = [place for place in places if any(names[place] in each for each in roles.values())]
        naming = find_naming(table, [], None, taken, _ignore)
        found_roles = {"id": naming.units, "period": naming.periods}
        for role, labels in found_roles.items():
            if labels and all(labels.titles):
                roles[role] = [names[place] for place in labels.positions]
    numbers = _numbers(table, numeric, reading.decimal)
    return Sketch(names, texts, numbers, {role: each for role, each in roles.items() if each})


def _marked(table: Table) -> dict[str, list[str]]:
    with suppress(DataError):
        unnamed: dict[str, list[str]] = {"inputs": [], "outputs": [], "bad": [], "fixed": []}
        return with_marked_roles(table, unnamed, _ignore)
    return {}


def _numbers(table: Table, places: list[int], decimal: str | None) -> pd.DataFrame:
    cells = {str(place): table.cells[place] for place in places}
    try:
        numbers = read_numbers(cells, decimal, table.separator, _ignore, n_jobs=None)
    except DataError:  # The decimal mark is in doubt, so the cells stay as they are written.
        numbers = pd.DataFrame(columns=[*cells], dtype=float)
    return numbers.reindex(table.cells.index).rename(columns=int)


def _on_one_line(name: str) -> str:
    return " ".join(name.split())


def _ignore(note: str) -> None:
    pass
