"""Find sums, means and other statistics among the rows by their numbers alone.

Small whole numbers often add up by chance, so a match counts only if it has enough digits.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import run_steps
from frontrank.data.shapes import standardised

CHANCE = 5e-4  # that one kind of search finds something in a table of true units
COLUMNS = 24  # more add nothing to the evidence
PASSES = 10  # each finds totals of totals, or what another statistic hid
LONGEST_BLOCK = 4096  # under a mean of a part of the table
MOST_ROWS = 20_000  # above a closing block of statistics


def summary_rows(
    values: Floats, known: Flags, is_suspect: Flags, periods: Ints | None, n_jobs: int | None = 1
) -> Flags:
    """The `known` rows and those that sum up others. For a suspect, any close match is enough."""
    found, values = known.copy(), values[:, :COLUMNS]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of empty columns
        every = _Rows.of(values, is_suspect, periods)
        for _ in range(PASSES):
            rest = every.take(np.flatnonzero(~found)) if found.any() else every
            if len(rest.values) < 3 or not values.size or not len(new := rest.summaries(n_jobs)):
                break
            found[new] = True
    return found


@dataclass(frozen=True)
class _Rows:
    values: Floats  # (rows, columns), with NaN for gaps
    places: Ints  # (rows,): where each stands in the table
    is_suspect: Flags  # (rows,)
    periods: Ints | None  # (rows,)
    steps: Floats  # (columns,): what all of a column's numbers are multiples of
    freedom: Floats  # (columns,): the share of a column's spread that earlier ones leave open

    @classmethod
    def of(cls, values: Floats, is_suspect: Flags, periods: Ints | None) -> Self:
        head = np.nan_to_num(values[:1000])
        steps = np.gcd.reduce(np.round(np.clip(head, -1e12, 1e12) * 1e6).astype(np.int64)) / 1e6
        shapes = standardised(np.arcsinh(head / np.maximum(steps, 1e-6)))[0]
        # A product of matrices would wake BLAS's threads.
        correlations = np.einsum("ij,ik", shapes, shapes) / len(head) + 1e-4 * np.eye(len(steps))
        freedom = np.diag(np.linalg.cholesky(correlations)).astype(float)
        return cls(values, np.arange(len(values)), is_suspect, periods, steps, freedom)

    def take(self, rows: Any) -> Self:
        return replace(
            self,
            values=self.values[rows],
            places=self.places[rows],
            is_suspect=self.is_suspect[rows],
            periods=None if self.periods is None else self.periods[rows],
        )

    def summaries(self, n_jobs: int | None) -> Ints:
        """A statistic may stand below its units or above them."""
        upwards = self.take(slice(None, None, -1))
        groupings = (np.zeros(len(self.values), dtype=int), self.periods)
        searches: list[Callable[[], Ints]] = [
            self._closing_block,
            *(partial(self._of_groups, groups) for groups in groupings if groups is not None),
            *(search for rows in (self, upwards) for search in (rows._sums, rows._means)),
        ]
        return np.concatenate(run_steps(searches, len(self.values), n_jobs))

    def _columns(self) -> Iterator[Floats]:
        """With 0 for gaps. On a long table, a column at a time saves most of the time."""
        return (np.nan_to_num(each) if np.isnan(each).any() else each for each in self.values.T)

    def _of_groups(self, groups: Ints) -> Ints:
        """The rows that are the sum or the mean of all others in their group."""
        moments = [
            [np.bincount(groups, each) for each in (~np.isnan(given), column, column**2)]
            for given, column in zip(self.values.T, self._columns(), strict=True)
        ]
        counts, sums, squares = np.transpose(moments, (1, 2, 0))
        means, sizes = sums / counts, np.bincount(groups)[groups]
        is_edge = np.ones(len(groups), dtype=bool)
        is_edge[1:-1] = (groups[1:-1] != groups[:-2]) | (groups[1:-1] != groups[2:])
        tries = np.where(is_edge, 1, sizes) * len(sums)

        limits = zip(self._columns(), 0.4 * sums.T, strict=True)
        is_high = np.any([column > limit[groups] for column, limit in limits], axis=0)
        rows = np.flatnonzero(is_high & (sizes > 2))
        others = sums[groups[rows]] - np.nan_to_num(self.values[rows])
        # Hardly a true unit is as large as six others or more in half of its columns.
        is_large = (sizes[rows] > 6) & (len(moments) > 1) & (len(sums) == 1)
        totals = self._passing(rows, others, others, np.where(is_large, 0, tries[rows]), 0.5)

        pairs = zip(self._columns(), means.T, strict=True)
        is_near = np.array(
            [np.abs(own - mean[groups]) <= 0.15 * np.abs(own) for own, mean in pairs]
        )
        rows = np.flatnonzero((is_near.any(axis=0) & self.is_suspect) | is_near.all(axis=0))
        rows = rows[sizes[rows] > 2]
        widths = _width(means, np.sqrt(squares / counts - means**2))[groups[rows]]
        return np.r_[totals, self._passing(rows, means[groups[rows]], widths, tries[rows], 1)]

    def _sums(self) -> Ints:
        """The rows that are the sum of two or more right above them."""
        columns = [*self._columns()]
        is_after_summary = np.abs(np.diff(self.places, prepend=self.places[0] - 2)) > 1
        found = [self.places[:0]]
        # Prices and rates do not add up. In the columns that do, sums stand out most.
        for place in np.argsort([-column.max() / np.abs(column).mean() for column in columns])[:2]:
            own = np.maximum(columns[place], 0)
            before = np.r_[0, own.cumsum()]
            starts = np.searchsorted((before[1:] + before[:-1]) / 2, before[:-1] - own)
            is_near = np.abs(before[:-1] - before[starts] - own) < 0.02 * own
            rows = np.flatnonzero(is_near & (starts < np.arange(len(own)) - 1))
            starts = starts[rows]
            running = (np.r_[0, column].cumsum() for column in columns)
            sums = np.column_stack([each[rows] - each[starts] for each in running])
            tries = np.where(is_after_summary[starts], 1, len(own))
            found.append(self._passing(rows, sums, sums, tries, 0.5))
        return np.concatenate(found)

    def _means(self) -> Ints:
        """The rows that are the mean of those since the last such row, from the top."""
        found, start, size = [], 0, 64
        while size <= LONGEST_BLOCK and len(block := self.values[start : start + size]) > 2:
            counts = np.cumsum(~np.isnan(block), axis=0)[1:-1]
            means, squares = (np.nancumsum(each, 0)[1:-1] / counts for each in (block, block**2))
            rows, widths = np.arange(2, len(block)), _width(means, np.sqrt(squares - means**2))
            if len(hits := self._passing(start + rows, means, widths, 3 * rows, 1)):
                found.append(hits[0])
                start, size = start + rows[self.places[start + rows] == hits[0]][0] + 1, 64
            else:
                size = 8 * size if len(block) == size else LONGEST_BLOCK + 1
        return np.array(found, dtype=int)

    def _closing_block(self) -> Ints:
        """The last rows, where they are statistics of all above: extremes, spreads and so on."""
        longest = min(8, len(self.values) - 4) if len(self.values) <= MOST_ROWS else 0
        for count in range(longest, 0, -1):
            units, last = self.values[:-count], self.values[-count:, None]
            mean, spread = np.nanmean(units, axis=0), np.nanstd(units, axis=0, ddof=1)
            exact = [each(units, axis=0) for each in (np.nanmin, np.nanmax, np.nanmedian)]
            whole_spread = np.nanstd(units, axis=0)
            statistics = np.array([*exact, mean, spread, whole_spread, np.nansum(units, axis=0)])
            ties = np.array([(units == each).mean(axis=0) for each in statistics])
            chances = self._chances(last, statistics, _width(statistics, spread), 1, ties)
            # In a series, the last row is often near the largest, or a copy of it.
            is_copy = [(units == each).all(axis=1).any() for each in exact]
            is_exact = np.isclose(last, exact, rtol=1e-9).all(axis=2)
            chances[:, :3] = np.where(is_exact, np.maximum(chances[:, :3], is_copy), np.inf)
            chances = len(statistics) * chances.min(axis=1)
            matches = np.isfinite(chances)
            if matches[0] and matches.mean() > 0.7 and chances[matches].prod() < CHANCE:
                return self.places[-count:][matches]
        return self.places[:0]

    def _passing(self, rows: Ints, due: Floats, widths: Floats, tries: Any, share: float) -> Ints:
        """The places of those rows that match what is `due`, in a `share` of the columns."""
        values, is_suspect = self.values[rows], self.is_suspect[rows]
        errors = np.abs(values - due) / np.abs(due)
        close = (errors <= 5e-3).sum(axis=1)
        half = values.shape[1] / 2
        passes = (is_suspect & (close >= half)) | ((tries == 0) & (close >= max(2, half)))
        near = np.flatnonzero(((errors <= 0.2) | (values == due)).mean(axis=1) >= share)
        chances = np.full(len(rows), np.inf)
        chances[near] = self._chances(values[near], due[near], widths[near], share)
        passes |= chances * np.maximum(tries, 1) < np.where(is_suspect, 0.01, CHANCE)
        return self.places[rows[passes]]

    def _chances(
        self, values: Floats, due: Floats, widths: Floats, share: float, least: Any = 0
    ) -> Floats:
        """How likely a true unit, anywhere within `widths`, comes as near to what is `due`."""
        leading = 10.0 ** np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))
        grains = 1e-11 * leading
        for power in 10.0 ** np.arange(-10, 1):  # to the last digit that each number shows
            digits = values / leading / power
            grains = np.where(np.abs(digits - digits.round()) < 1e-4, power * leading, grains)
        errors, sizes = np.abs(values - due), np.abs(due)
        matches = errors <= np.clip(2 * np.minimum(grains, 1), 1e-3 * sizes, 0.15 * sizes)
        chances = (6 * errors + np.maximum(grains, self.steps)) / np.abs(widths * self.freedom)
        chances = np.where(matches, np.fmin(np.maximum(chances, least), 1), 4)
        return np.where(matches.mean(axis=-1) >= share, chances.prod(axis=-1), np.inf)


def _width(centres: Floats, spreads: Floats) -> Floats:
    """The span over which units lie. In skewed columns, the spread overstates it."""
    return np.minimum(2 * np.abs(centres), 2.5 * np.nan_to_num(spreads))
