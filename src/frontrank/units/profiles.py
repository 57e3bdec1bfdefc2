"""Each unit's story: where it stands, what it could save, and whom it can learn from."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.core.messages import Caution, listing
from frontrank.data.dataset import Dataset
from frontrank.data.reading.cells import cell_text
from frontrank.data.source import role_names
from frontrank.output.profile import PERCENT, SCORE, Grid, Profile, Profiles
from frontrank.output.text import amount_text
from frontrank.units.findings import group_name
from frontrank.units.peers import PeerLinks
from frontrank.units.savings import gains
from frontrank.units.scoring import Scores
from frontrank.units.standing import Standing, shortfalls

# What fits on one page.
MOST_PEERS, MOST_LINES, LEAST_PERIODS = 6, 36, 5
FURTHER_SCORES = {
    "score_without_suspects": "Score without the suspect units",
    "common_score": "Score against all groups",
    "technical": "Technical part",
    "allocative": "Allocative part",
    "scale_efficiency": "Scale efficiency",
    "averaged": "Averaged over the doubt about noise",
    "dea": "Score by DEA",
    "best": "Best of the models",
}
SIZES = {"increasing": "too small", "decreasing": "too large", "constant": "most productive"}
STANDINGS = {
    "efficient": "It is on the frontier: no unit is shown to do better.",
    "weakly efficient": "It is on the frontier, but could still improve single inputs or outputs.",
    "super-efficient": "It lies beyond the frontier, so its targets show how far it could slip.",
    "infeasible": "The other units cannot match it, so it has no finite score.",
    "unbounded": "It has no finite score, as some unit makes output from no input.",
}
DOUBTED = Caution("The analysis has warnings, which may bear on these figures. Read them first.")


class _Roster(NamedTuple):
    numbers: dict[str, int]  # of the units, by name
    rows: Ints  # by unit, and then from the earliest period on
    bounds: Ints  # (units + 1,): where each unit's rows start, and the last one's end


@dataclass(frozen=True, eq=False, repr=False)
class UnitProfiles(Profiles):
    """A panel's profile is of the unit's latest period, with the earlier ones as its history.

    `growth` has the change in productivity up to each row of the data.
    """

    data: Dataset
    scores: Scores
    table: pd.DataFrame
    standing: Standing
    links: PeerLinks | None
    confidence: float | None
    is_doubted: bool
    growth: Floats | None = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._roster.numbers)

    def __len__(self) -> int:
        return len(self._roster.numbers)

    def __contains__(self, name: object) -> bool:
        return str(name) in self._roster.numbers

    def __getitem__(self, name: object) -> Profile:
        number, bounds = self._roster.numbers[str(name)], self._roster.bounds
        rows = self._roster.rows[bounds[number] : bounds[number + 1]].tolist()
        row = rows[-1]
        grids = [self._targets(row), self._peers(row), self._history(rows)]
        periods, values = self._columns.get("period", ()), self._columns["score"]
        return Profile(
            name=str(name),
            scope=self._scope(row),
            facts=self._facts(row),
            findings=[*self._findings(row), *[DOUBTED] * self.is_doubted],
            grids=[grid for grid in grids if grid],
            history=[(cell_text(periods[each]), values[each]) for each in rows]
            if len(rows) > 1
            else (),
        )

    @property
    def by_need(self) -> Sequence[str]:
        numbers, rows, bounds = self._roster
        lags = shortfalls(self.scores, self.table)[rows[bounds[1:] - 1]]
        return np.fromiter(numbers, object)[np.argsort(-lags, kind="stable")].tolist()

    @cached_property
    def row_names(self) -> list[str]:
        """The profile of each row. Outside a panel, a name that repeats gets a number."""
        names = [str(unit) for unit in self.data.units.tolist()]
        if self.data.periods is not None or len(taken := set(names)) == len(names):
            return names
        seen: Counter[str] = Counter()
        for row, name in enumerate(names):
            seen[name] += 1
            if seen[name] > 1:
                while f"{name} ({seen[name]})" in taken:
                    seen[name] += 1
                names[row] = f"{name} ({seen[name]})"
        return names

    @cached_property
    def _roster(self) -> _Roster:
        numbers: dict[str, int] = {}
        codes = np.array([numbers.setdefault(name, len(numbers)) for name in self.row_names])
        rows = np.concatenate([*self.data.rows_by_period().values()])
        rows = rows[np.argsort(codes[rows], kind="stable")]
        return _Roster(numbers, rows, np.append(0, np.bincount(codes).cumsum()))

    @cached_property
    def _columns(self) -> dict[str, list[Any]]:
        return {str(name): column.tolist() for name, column in self.table.items()}

    @cached_property
    def _model(self) -> str:
        return self.scores.model.describe(self.data)

    @property
    def _interval(self) -> str:
        return f"{self.confidence * 100:g}% interval" if self.confidence else "Interval"

    def _scope(self, row: int) -> str:
        cells = self._columns
        words = [cell_text(cells["period"][row])] if "period" in cells else []
        words += [group_name(cells["group"][row])] if "group" in cells else []
        return " · ".join([*words, self._model])

    def _facts(self, row: int) -> dict[str, str]:
        cell = {name: column[row] for name, column in self._columns.items()}
        rank, rivals, ties = (int(each[row]) for each in self.standing)
        facts = {"Score": _score(cell["score"])}
        if rank:
            facts["Rank"] = f"{rank:,} of {rivals:,}" + f", with {ties:,} more" * bool(ties)
        if math.isfinite(cell.get("corrected", math.nan)):
            facts["Corrected score"] = _score(cell["corrected"])
        if not math.isnan(cell.get("lower", math.nan)):
            facts[self._interval] = f"{_score(cell['lower'])} to {_score(cell['upper'])}"
        if not pd.isna(cell.get("rank_best")):
            facts["Interval of the rank"] = f"{cell['rank_best']:,} to {cell['rank_worst']:,}"
        if math.isfinite(cell.get("consensus", math.nan)):
            low, high = (_score(cell[f"consensus_{side}"]) for side in ("lower", "upper"))
            facts["Allowing for noise"] = f"{_score(cell['consensus'])} ({low} to {high})"
        further = {label: cell[name] for name, label in FURTHER_SCORES.items() if name in cell}
        facts |= {label: _score(value) for label, value in further.items() if math.isfinite(value)}
        if cell.get("returns") in SIZES:
            facts["Size"] = SIZES[cell["returns"]]
        for money in ("cost", "revenue", "profit"):
            if math.isfinite(best := cell.get(f"best_{money}", math.nan)):
                facts |= {money.title(): amount_text(cell[money])}
                facts |= {f"Best {money}": amount_text(best)}
        return facts

    def _findings(self, row: int) -> Iterator[str]:
        status, model = self._columns["status"][row], self.scores.model
        is_noisy = model.technology.is_stochastic
        if status == "inefficient":
            opening = "Noise apart, it could" if is_noisy else "It could"
            yield f"{opening} {model.measure.gain(self._columns['score'][row], self.data)}."
        elif status == "undefined":
            yield f"It has no score, as {model.measure.wording(self.data).undefined}."
        elif is_noisy and status == "efficient":
            yield "The best fit finds no inefficiency in it; the interval shows what is possible."
        else:
            yield STANDINGS[status]
        if names := dict.fromkeys(self.row_names[each] for each in self._followers(row)):
            yield f"It is a peer of {listing(names)}."

    def _followers(self, row: int) -> list[int]:
        """The other rows that have it for a peer, from the one with the most weight."""
        if (links := self.links) is None or not self._is_followed[row]:
            return []
        own = np.flatnonzero(links.peer == row)
        rows = links.row[own[np.argsort(-links.weight[own], kind="stable")]]
        return [*rows[rows != row].tolist()]

    @cached_property
    def _is_followed(self) -> Flags:
        found = np.zeros(len(self.data), bool)
        if (links := self.links) is not None and self.scores.reference is self.data:
            found[links.peer[links.row != links.peer]] = True
        return found

    @cached_property
    def _amounts(self) -> Floats:
        """(rows, variables, 4): actual, target, gain and per cent. Without targets, the first."""
        if self.scores.details is None:
            return self.data.values[:, :, None]
        targets = self.scores.details.targets
        return np.stack([self.data.values, targets, *gains(self.data, targets)], axis=2)

    @cached_property
    def _variables(self) -> list[tuple[str, str]]:
        return list(zip(self.data.variable_names, role_names(self.data), strict=True))

    def _targets(self, row: int) -> Grid:
        amounts = self._amounts[row].tolist()
        rows = [[*named, *each] for named, each in zip(self._variables, amounts, strict=True)]
        if len(amounts[0]) == 1 or math.isnan(amounts[0][1]):
            return Grid("Data", ["Variable", "Role", "Actual"], [each[:3] for each in rows])
        caption = "A saving is less of an input or a bad output, or more of a good output."
        header = ["Variable", "Role", "Actual", "Target", "Saving", "Saving, %"]
        return Grid("Targets", header, rows, caption, [*[""] * 5, PERCENT])

    @cached_property
    def _known(self) -> tuple[list[str], Floats]:
        """The names and values of the rows that may be peers."""
        reference, is_same_period = self.scores.reference, self.scores.model.frontier == "own"
        if reference is self.data and (is_same_period or self.data.periods is None):
            return self.row_names, reference.values
        return [str(name) for name in reference.row_names.tolist()], reference.values

    def _peers(self, row: int) -> Grid | None:
        if self.links is None:
            return None
        start, stop = self.links.row.searchsorted([row, row + 1])
        peers, weights = self.links.peer[start:stop].tolist(), self.links.weight[start:stop]
        is_own = self.scores.reference is self.data
        if not peers or (is_own and peers == [row]):
            return None
        (names, values), shown = self._known, peers[:MOST_PEERS]
        caption = "The units that it is compared with. A peer's weight is its part in the targets."
        if len(peers) > MOST_PEERS:
            rest = zip(peers[MOST_PEERS:], weights[MOST_PEERS:], strict=True)
            lighter = listing(f"{names[peer]} ({weight:.3f})" for peer, weight in rest)
            caption += f" Further peers: {lighter}."
        own = self._amounts[row, :, 0].tolist()
        rows = zip(self.data.variable_names, own, values[shown].T.tolist(), strict=True)
        return Grid(
            "Peers",
            ["Variable", "This unit", *(names[peer] for peer in shown)],
            [
                *([name, actual, *theirs] for name, actual, theirs in rows),
                ["Weight", math.nan, *weights[:MOST_PEERS].tolist()],
            ],
            caption,
            units={names[peer]: self.row_names[peer] for peer in shown} if is_own else {},
        )

    def _history(self, rows: list[int]) -> Grid | None:
        if len(rows) < 2:
            return None
        room = max(MOST_LINES - 2 * len(self._variables), LEAST_PERIODS)
        cells, shown = self._columns, rows[-room:]
        columns: dict[str, tuple[Sequence[Any], str]] = {
            "Period": ([cell_text(cells["period"][row]) for row in shown], ""),
            "Score": ([cells["score"][row] for row in shown], SCORE),
        }
        if "lower" in cells:
            columns |= {
                side.title(): ([cells[side][row] for row in shown], SCORE)
                for side in ("lower", "upper")
            }
        columns["Rank"] = [rank or math.nan for rank in self.standing.ranks[shown].tolist()], ""
        if self.growth is not None:
            columns["Productivity, % change"] = (100 * self.growth[shown] - 100).tolist(), PERCENT
        values, formats = zip(*columns.values(), strict=True)
        caption = f"The last {len(shown)} of its {len(rows):,} periods." * (len(shown) < len(rows))
        return Grid("History", list(columns), list(zip(*values, strict=True)), caption, formats)


def _score(value: float) -> str:
    return "none" if math.isnan(value) else format(value, SCORE if abs(value) < 1000 else ",.0f")
