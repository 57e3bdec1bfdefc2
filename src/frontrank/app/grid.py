"""A table to sort, search and page through. Only the rows in view are turned into text."""

from collections.abc import Callable, Collection
from typing import Self

import numpy as np
import pandas as pd

from frontrank.app.views import PAGE_ROWS, Page, View
from frontrank.core.caching import cached_property
from frontrank.output.columns import Column, readable
from frontrank.output.document import Table

# A browser takes seconds over a hundred rows of a wide table.
PAGE_CELLS, LEAST_PAGE_ROWS = 5_000, 5
# With more, a search passes over columns of fractions.
MOST_SEARCHED_CELLS = 1_000_000
ROWS_THAT_SET_DIGITS = 300


class Grid:
    """`values` decide the order. `written` turns any part of them into what is shown."""

    def __init__(
        self, values: pd.DataFrame, written: Callable[[pd.DataFrame], list[Column]]
    ) -> None:
        self._values, self._written = values, written

    @classmethod
    def of(cls, table: Table, theirs: Collection[str]) -> Self:
        """With the report's headings and digits. `theirs` has the user's own names of columns."""
        values = table.rows.reset_index(drop=True).rename(columns=str)
        spread = values.iloc[:: len(values) // ROWS_THAT_SET_DIGITS + 1]

        def written(part: pd.DataFrame) -> list[Column]:
            """Above rows from all over the table, so that its pages agree on their digits."""
            rows = pd.concat([part, spread[part.columns].drop(part.index, errors="ignore")])
            columns = readable(table._replace(rows=rows), theirs)
            return [each._replace(texts=each.texts[: len(part)]) for each in columns]

        return cls(values, written)

    def page(self, view: View) -> Page:
        rows = self._values.index
        for word in view.search.split() if len(rows) else []:
            cells = (each for _, each in self._searched.loc[rows].items())
            hits = (each.str.contains(word, case=False, regex=False) for each in cells)
            rows = rows[np.any([each.to_numpy(bool) for each in hits], axis=0)]
        if view.column is not None and view.column < len(self._heads):
            keys = self._values.loc[rows, self._heads[view.column].name]
            keys = keys if self._heads[view.column].is_number else self._in_reading_order(keys)
            rows = keys.sort_values(ascending=not view.is_descending, kind="stable").index
        size = min(max(PAGE_CELLS // max(len(self._heads), 1), LEAST_PAGE_ROWS), PAGE_ROWS)
        start = max(0, min(view.start, (len(rows) - 1) // size * size))
        shown = self._written(self._values.loc[rows[start : start + size]])
        return Page(
            titles=[each.title for each in shown],
            numeric=[each.is_number for each in shown],
            rows=[*zip(*(each.texts for each in shown), strict=True)],
            start=start,
            size=size,
            matching=len(rows),
            total=len(self._values),
            units={},
        )

    @cached_property
    def _heads(self) -> list[Column]:
        return self._written(self._values.head(1))

    @cached_property
    def _searched(self) -> pd.DataFrame:
        values = self._values
        if values.size > MOST_SEARCHED_CELLS:
            floats = values.select_dtypes("floating").items()
            values = values.drop(columns=[name for name, each in floats if (each % 1 > 0).any()])
        return self._texts(values)

    def _in_reading_order(self, cells: pd.Series) -> pd.Series:
        """Farm 2 comes before Farm 10, and empty cells come last."""
        texts = self._texts(cells.to_frame()).iloc[:, 0].str.casefold()
        padded = texts.str.replace(r"\d+", lambda found: found[0].zfill(20), regex=True)
        return padded.mask(texts == "")

    def _texts(self, part: pd.DataFrame) -> pd.DataFrame:
        texts = {each.name: each.texts for each in self._written(part)}
        return pd.DataFrame(texts, part.index, dtype="string")
