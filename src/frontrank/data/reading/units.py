"""Decide what each row's unit is called and, in a panel, which period the row belongs to."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from frontrank.core.arrays import Ints
from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.messages import Message, listing, phrase
from frontrank.data.panels import Crossing, is_called_time, spells_time
from frontrank.data.reading.cells import TEXT, contains, holds_text
from frontrank.data.reading.header import HEAD_ROWS
from frontrank.data.reading.layout import Table
from frontrank.data.reading.names import is_called_id, row_list
from frontrank.data.reading.options import Notify

_SPARE_COLUMNS = 100


class Unclear(DataError):
    """The table may or may not be a panel."""


@dataclass(frozen=True, eq=False)
class Labels:
    """A column, or several joined, that may name units or periods. With none, rows count from 1."""

    table: Table
    positions: list[int]
    is_given: bool = False

    @property
    def titles(self) -> list[str]:
        return [self.table.header[place] for place in self.positions]

    @property
    def title(self) -> str:
        return " ".join(self.titles)

    @cached_property
    def text(self) -> pd.Series:
        if not self.positions:
            rows = self.table.cells.index
            return pd.Series(np.arange(1, len(rows) + 1), rows).astype(TEXT)
        *groups, labels = map(self.table.text, self.positions)
        for group in reversed(groups):
            labels = group.where(labels == "", _carried_down(group)) + " " + labels
        labels = labels.str.strip()
        if contains(labels, "[^ -~]|  ").any():  # Names that look the same must be the same.
            labels = labels.str.normalize("NFC").str.replace("[ \u00a0]+", " ", regex=True)
        return labels

    @cached_property
    def carried(self) -> pd.Series:
        """The text where merged cells, or a pivot table, name each block in its first row only."""
        is_filled = self.text != ""
        is_blocked = not is_filled.all() and self.text[is_filled].nunique() >= 0.8 * is_filled.sum()
        return _carried_down(self.text) if is_blocked else self.text

    @cached_property
    def codes(self) -> Ints:
        return pd.factorize(self.carried.mask(self.carried == ""))[0]

    @cached_property
    def head(self) -> list[str]:
        first_rows = self.table.text(self.positions[0], HEAD_ROWS)
        return [text for text in first_rows.tolist() if text]

    @cached_property
    def is_words(self) -> bool:
        return holds_text(self.table.text(self.positions[0], 10 * HEAD_ROWS))

    @property
    def is_whole(self) -> bool:
        return sum(text.removesuffix(".0").isdecimal() for text in self.head) > 0.7 * len(self.head)

    @cached_property
    def is_called_id(self) -> bool:
        return is_called_id(self.title) and not is_called_time(self.title)

    @property
    def looks_like_names(self) -> bool:
        return self.is_given or self.is_called_id or self.is_words

    @property
    def may_label(self) -> bool:
        return self.is_whole or self.is_time or self.looks_like_names

    @property
    def is_early(self) -> bool:
        return sum(map(bool, self.table.header[: self.positions[0]])) < 3

    @cached_property
    def spells_time(self) -> bool:
        return spells_time(self.head)

    @cached_property
    def is_time(self) -> bool:
        return is_called_time(self.title) or (self.spells_time and not self.is_called_id)

    @property
    def is_distinct(self) -> bool:
        return bool(self.codes.max() + 1 > 0.75 * len(self.codes))

    @property
    def starts_distinct(self) -> bool:
        rows = min(len(self.table.cells), HEAD_ROWS)
        return len(set(self.head)) >= max(0.8 * len(self.head), rows / 2)

    @property
    def is_serial(self) -> bool:
        """Numbers that only count the units, though some may have been taken out."""
        numbers = [float(text) for text in self.head if re.fullmatch(r"\d+(\.0?)?", text)]
        most = 3 * len(self.table.cells)
        return 2 * len(numbers) > len(self.head) and max(numbers) <= most


class Naming(NamedTuple):
    units: Labels
    periods: Labels | None = None

    @property
    def labels(self) -> pd.Series:
        return self.units.text if self.periods is None else self.units.carried


class _Pair(NamedTuple):
    """Names that repeat, and a column that tells the repeats apart."""

    units: Labels
    periods: Labels
    crossing: Crossing

    @property
    def is_credible(self) -> bool:
        """Amounts and regions repeat by chance, but fill no grid."""
        if self.units.is_given or self.units.is_called_id:
            return True
        if self.units.is_words:
            return not self.crossing.clashing or self.crossing.fill >= 0.85
        return self.fills_grid

    @property
    def fills_grid(self) -> bool:
        return not self.crossing.clashing and self.crossing.fill >= 0.65

    @property
    def is_balanced(self) -> bool:
        return self.fills_grid and self.crossing.fill >= 0.9 and self.crossing.pairs > 8

    @property
    def is_plain_panel(self) -> bool:
        """Units may come and go over the years, but dates of their own are no common periods."""
        crossing = self.crossing
        has_turnover = self.periods.is_whole and 3 * crossing.periods <= crossing.pairs
        return crossing.returning_share >= 0.5 and (crossing.fill >= 0.5 or has_turnover)

    @property
    def doubt(self) -> tuple[float, ...]:
        fit = self.crossing.clashing, -round(self.crossing.fill, 1)
        look = not self.units.looks_like_names, self.units.is_serial, self.units.positions[0]
        return *fit, *look, not self.periods.spells_time


def find_naming(
    table: Table, ids: list[int], periods: list[int] | None, taken: Collection[int], notify: Notify
) -> Naming:
    """From the columns that the user named, and those not `taken`. No panel has `periods=[]`."""
    ids = [place for place in ids if place not in (periods or [])]
    unused = sorted(set(range(len(table.header))) - {*taken, *ids, *(periods or [])})
    columns = (Labels(table, [place]) for place in unused[:_SPARE_COLUMNS])
    spare = [each for each in columns if each.head and each.may_label]
    plain = Labels(table, ids, is_given=True) if ids else _obvious_id(table, spare)
    names = [plain] if ids else [each for each in spare if not each.is_time]
    if periods:
        declared = Labels(table, periods)
        pairs = [] if ids else _pairs(names, [declared])
        likely = (pair.units for pair in pairs if pair.is_credible or not plain.positions)
        return Naming(next(likely, plain), declared)
    if periods is None and (pair := _recognised(names, spare, plain)):
        return Naming(pair.units, pair.periods)
    if not (plain.positions and plain.is_distinct):
        times = (each for each in spare if each.is_time and each.spells_time)
        shared = (each.title for each in times if 0 < each.codes.max() < len(each.codes) / 3)
        if (time := next(shared, None)) and plain.positions and periods is None:
            raise Unclear(
                f"The names in {plain.title!r} repeat even within one {time!r}. For a panel, "
                + phrase(
                    "give {period=} and all the columns that name a unit as {id=...}. ", period=time
                )
                + phrase("To pool the rows, give {id=}.", id=[*plain.titles, time])
            )
        if time:
            notify(
                f"The rows of all periods in {time!r} are pooled. "
                + phrase("To keep the periods apart, give {period=}.", period=time)
            )
    return Naming(plain)


def _obvious_id(table: Table, spare: list[Labels]) -> Labels:
    """The first column that names the units. Names beat serial numbers and dates."""
    named = [each for each in spare if each.looks_like_names]
    distinct = [each for each in named if each.starts_distinct]
    full = [each for each in distinct if len(each.head) >= 0.9 * min(len(table.cells), HEAD_ROWS)]
    best = [each for each in full if not each.is_serial and not each.is_time]
    repeating = [each for each in named if each.is_called_id]
    return [*best, *distinct, *repeating, Labels(table, [])][0]


def _pairs(names: list[Labels], periods: list[Labels]) -> list[_Pair]:
    """The likeliest first. Bare numbers name units only in the columns where users put names."""
    pairs = [
        _Pair(name, period, Crossing.of(name.codes, period.codes))
        for period in periods
        for name in names
        if name is not period
        and (name.looks_like_names or name.is_early or name.positions[0] == period.positions[0] - 1)
    ]
    return sorted((pair for pair in pairs if pair.crossing.tells_apart), key=lambda p: p.doubt)


def _recognised(names: list[Labels], spare: list[Labels], plain: Labels) -> _Pair | None:
    """The units and periods of a plain panel. For a possible one, a question."""
    times = [each for each in spare if each.is_time]
    is_name = plain.is_given or (plain.positions and not (plain.is_serial or plain.is_time))
    is_named = is_name and plain.is_distinct
    if is_named and not times:
        return None
    pairs = _pairs(names, times)
    if len(times) > 1 and all(pair.crossing.clashing for pair in pairs):  # as year and quarter
        year_first = sorted(times[:2], key=lambda each: not re.match(r"\d{4}", each.head[0]))
        joined = Labels(plain.table, [each.positions[0] for each in year_first])
        pairs = _pairs(names, [joined]) or pairs
    pairs = [pair for pair in pairs if pair.is_credible]
    if is_named:  # Beside distinct names, a few regions and years may differ by chance.
        pairs = [pair for pair in pairs if pair.units is plain or pair.is_balanced]
    if sure := [pair for pair in pairs if pair.is_plain_panel]:
        best = sure[0]
        equals = (
            pair for pair in sure if pair.units is best.units and pair.doubt[:2] == best.doubt[:2]
        )
        rivals = [
            pair for pair in equals if Crossing.of(pair.periods.codes, best.periods.codes).returning
        ]
        if rivals:
            raise _question([best, *rivals])
        return best
    possible = [pair for pair in pairs if pair.crossing.returning_share >= 0.2]
    others = [each for each in spare if not each.is_time and (each.is_words or each.is_serial)]
    if not is_named:
        possible += [pair for pair in _pairs(names[:10], others[:10]) if pair.fills_grid]
    if possible := [pair for pair in possible if pair.crossing.returning > 2]:
        raise _question([pair for pair in possible if pair.units is possible[0].units])
    return None


def _question(pairs: list[_Pair]) -> Unclear:
    units, periods, _ = pairs[0]
    choices = [phrase("{period=}", period=",".join(pair.periods.titles)) for pair in pairs]
    return Unclear(
        f"The names in {units.title!r} repeat, and "
        f"{listing((repr(pair.periods.title) for pair in pairs), last='or')} tells the repeats "
        "apart. If this is a panel, give "
        + listing(choices, last="or")
        + ". "
        + pooling_advice(Naming(units, periods))
    )


def pooling_advice(naming: Naming) -> Message:
    titles = [title for each in naming if each for title in each.titles]
    return phrase("If each row is a unit of its own, give {id=}.", id=titles)


def _carried_down(text: pd.Series) -> pd.Series:
    return text.mask(text == "").ffill().fillna("")


def distinct_labels(labels: pd.Series, notify: Notify, may_repeat: bool = False) -> pd.Series:
    """Peers are reported by name, so no two units may share one."""
    unclear = labels == "" if may_repeat else labels.duplicated(keep=False) | (labels == "")
    if not unclear.any():
        return labels
    notify(
        f"The unit's name is empty or repeated in {row_list(labels.index[unclear])} (first: "
        f"{labels[unclear].iloc[0]!r}). Each row counts as a unit, with its row number added."
    )
    numbered = (labels + " (row " + labels.index.to_series().astype(TEXT) + ")").str.lstrip()
    return labels.mask(unclear, numbered)
