"""Files for the benchmark of the app: each command at four sizes, with its columns marked.

The large ones go with cheap analyses, since what is sought is the cost that the app adds.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from limits import LONG, WIDE, YEARS, arguments

from frontrank.studies.forecast.series import planted_series

SIZES = ("usual", "ten", "long", "wide")
USUAL, TEN = (100, 5, 2), (1000, 5, 2)
SECOND_STAGE = (USUAL, TEN, (25_000, 2, 1), (500, 20, 5))
# By command, its options and its tables as (rows, inputs, outputs), in the order of `SIZES`.
COMMANDS = {
    "analyse": ({}, (USUAL, TEN, (100_000, 5, 2), (2000, 70, 30))),
    "rank-inputs": ({}, (USUAL, TEN, LONG, (2000, 70, 30))),
    "rank-outputs": ({}, ((100, 1, 5), (1000, 1, 5), (1_000_000, 1, 5), (20_000, 1, 100))),
    "efficiency": ({}, (USUAL, TEN, LONG, WIDE)),
    "rank-units": ({}, (USUAL, TEN, (1_000_000, 2, 1), (5000, 70, 30))),
    "productivity": ({"period": "year"}, (USUAL, TEN, (1_000_000, 2, 1), WIDE)),
    "explain": ({"context": "context"}, SECOND_STAGE),
    "returns-test": ({}, SECOND_STAGE),
    "lasso": ({}, ((100, 5, 1), (1000, 5, 1), (5000, 3, 1), (200, 100, 1))),
    "forecast-features": (
        {"target": "target"},
        ((213, 8, 1), (2130, 8, 1), (10_000, 4, 1), (273, 200, 1)),
    ),
}


class Case(NamedTuple):
    command: str
    shape: tuple[int, int, int]
    options: dict[str, str]

    @property
    def label(self) -> str:
        return "{:,} × ({} + {})".format(*self.shape)

    @property
    def is_usual(self) -> bool:
        return self.shape == COMMANDS[self.command][1][0]

    def write(self) -> Path:
        """Into the working folder."""
        self._table().to_csv(path := Path("table.csv").absolute(), index=False)
        return path

    def _table(self) -> pd.DataFrame:
        rows, rng = self.shape[0], np.random.default_rng(0)
        if "target" in self.options:
            return planted_series(rows, self.shape[1], rng).reset_index()
        drawn = arguments("dea", *self.shape)
        years = YEARS if "period" in self.options else 1
        extra = {"year": 2000 + np.arange(rows) % years, "context": rng.normal(size=rows)}
        labels = pd.DataFrame({name: extra[name] for name in self.options.values()}, range(rows))
        labels.insert(0, "unit", "Unit " + (labels.index // years).astype(str))
        return labels.join([drawn["X"].add_prefix("(I)"), drawn["y"].add_prefix("(O)")]).round(6)


def cases(commands: Sequence[str], sizes: Sequence[str]) -> Iterator[Case]:
    for command in commands or COMMANDS:
        options, shapes = COMMANDS[command]
        yield from (Case(command, shapes[SIZES.index(size)], options) for size in sizes)
