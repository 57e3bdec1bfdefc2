"""What the server and its workers tell each other. Plain values, so the server needs no pandas."""

from typing import NamedTuple

PAGE_ROWS = 100
REHEARSED = frozenset({"period", "context", "group", "bad", "bootstrap"})


class View(NamedTuple):
    """The rows of a table that the user wants to see."""

    search: str = ""
    column: int | None = None
    is_descending: bool = False
    start: int = 0


class Page(NamedTuple):
    titles: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    start: int
    size: int  # the rows of a full page
    matching: int
    total: int
    units: dict[int, set[str]]  # by column, the cells that name a unit with a page


class Column(NamedTuple):
    name: str
    first_cells: str
    is_numeric: bool
    gaps: int  # cells without a number, in a column of numbers


class Overview(NamedTuple):
    """A file as it is read. With a `doubt`, only its sheets may be known."""

    sheets: list[str]
    columns: list[Column]
    rows: int
    roles: dict[str, list[str]]
    notes: list[str]
    doubt: str | None = None


class Check(NamedTuple):
    """What the reader makes of the chosen columns."""

    notes: list[str]
    doubt: str | None = None


class Rehearsal(NamedTuple):
    """What decides which code a run needs."""

    command: str
    picks: tuple[tuple[str, str], ...]  # methods, models and measures
    answered: frozenset[str]  # among `REHEARSED`


class Progress(NamedTuple):
    text: str
    done: int = 0
    total: int = 0


class Listed(NamedTuple):
    part: str
    name: str
    caption: str


class Units(NamedTuple):
    """The first names that match a search, and the page of the chosen unit."""

    names: list[str]
    matching: int
    chosen: str
    page: str


class Outcome(NamedTuple):
    title: str
    tables: list[Listed]
    endings: list[str]
    has_units: bool
    command: str
    python: str
