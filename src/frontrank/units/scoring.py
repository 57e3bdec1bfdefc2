"""The one quiet function that scores rows against a reference. It neither checks nor narrates."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.core.parallel import Item, Outcome, jobs_for, run_tasks
from frontrank.data.dataset import Dataset, rows_by_label
from frontrank.solvers.simplex.pivoting import INFEASIBLE, OPTIMAL, UNBOUNDED, UNDEFINED
from frontrank.units.measures.measure import Details, Distances
from frontrank.units.model import Model
from frontrank.units.technologies.technology import Span, gathered

NO_INEFFICIENCY = 1e-5  # what a fit without noise leaves of it on its frontier
LABEL, LEAST_WATCHED_ROWS = "Periods and groups", 10_000


@dataclass(frozen=True, eq=False)
class Scores:
    """`values` are inf where a unit is infeasible or unbounded, and NaN where it is undefined.

    Peers are rows of `reference`. A cross-section has one span, and a panel or groups one for each
    frontier.
    """

    values: Floats
    outcomes: Ints
    details: Details | None
    model: Model
    reference: Dataset
    spans: Sequence[Span]
    parts: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def distances(self) -> Distances:
        return Distances(self.values, self.outcomes, self.details, self.parts)

    @property
    def efficiency(self) -> Floats:
        """Radial scores, from 0 to 1 in both orientations."""
        return self.values if self.model.measure.orientation == "input" else 1 / self.values

    def statuses(self) -> NDArray[np.object_]:
        shortfall = self.model.measure.shortfall(self.values)
        has_slack = self.details is not None and (self.details.slacks > 0).any(axis=1)
        cases = {
            "infeasible": self.outcomes == INFEASIBLE,
            "unbounded": self.outcomes == UNBOUNDED,
            "undefined": self.outcomes == UNDEFINED,
            "inefficient": shortfall > 0,
            "super-efficient": shortfall < 0,
            "weakly efficient": has_slack,
        }
        words = np.array([*cases, "efficient"], dtype=object)
        return words[np.select(list(cases.values()), range(len(cases)), len(cases))]


def score(
    data: Dataset,
    model: Model,
    reference: Dataset | None = None,
    *,
    details: bool = False,
    rng: np.random.Generator | None = None,
    n_jobs: int | None = 1,
) -> Scores:
    """Score the rows of `data` against the frontier of `reference`, or else against their own.

    `details` adds peers, targets, slacks and multipliers. Only a fitted technology draws on `rng`.
    """
    known = data if reference is None else reference

    def spanned(comparison: tuple[Ints, Ints]) -> Span:
        rows, known_rows = comparison
        points = _taken(known, known_rows)
        is_own = known is data and len(rows) == len(known_rows)
        scored = points if is_own else _taken(data, rows)
        frontier, estimates = model.technology.span(points, rng, n_jobs), None
        if model.technology.is_stochastic:
            places = np.flatnonzero(np.isin(known_rows, rows)) if known is data else None
            estimates = frontier.estimates(scored, places)
        return Span(rows, scored, frontier, known_rows, estimates)

    pairs = [*comparisons(data, known, model, details)]
    spans = in_turn(spanned, pairs) if model.technology.is_fitted else [*map(spanned, pairs)]
    parts = for_each_frontier(
        lambda span: _distances(span, model, details, n_jobs), spans, len(data), n_jobs
    )
    values, outcomes, found, further = zip(*parts, strict=True)
    joined = found[0] and Details(*(gathered(spans, each) for each in zip(*found, strict=True)))
    columns = {name: gathered(spans, [each[name] for each in further]) for name in further[0]}
    return Scores(
        gathered(spans, values), gathered(spans, outcomes), joined, model, known, spans, columns
    )


def for_each_frontier(
    task: Callable[[Item], Outcome], frontiers: Sequence[Item], rows: int, n_jobs: int | None
) -> list[Outcome]:
    """For quick work that draws nothing. The `rows` are those of all frontiers together."""
    label = LABEL if len(frontiers) > 1 and rows >= LEAST_WATCHED_ROWS else None
    return run_tasks(task, frontiers, jobs_for(rows / len(frontiers), n_jobs), label)


def in_turn(task: Callable[[Item], Outcome], frontiers: Sequence[Item]) -> list[Outcome]:
    """For slow work, so that the time left is that of all frontiers. Tasks may share an `rng`."""
    return run_tasks(task, frontiers, 1, LABEL if len(frontiers) > 1 else None)


def comparisons(
    data: Dataset, known: Dataset, model: Model, details: bool = False
) -> Iterator[tuple[Ints, Ints]]:
    """The rows to score and those that set their frontier."""
    # Where several peers or prices would do, the user's order of the rows must not choose.
    order = data.canonical_rows() if details else np.arange(len(data))
    known_order = (
        order if known is data else known.canonical_rows() if details else np.arange(len(known))
    )
    if not model.by_group or data.groups is None or known.groups is None:
        yield from _by_period(data, order, known, known_order, model.frontier, "")
        return
    members = rows_by_label(known.groups, known_order)
    for group, rows in rows_by_label(data.groups, order).items():
        if group not in members:
            raise DataError(f"The reference set has no rows for the group {group}. Add them.")
        place = f" in the group {group}"
        yield from _by_period(data, rows, known, members[group], model.frontier, place)


def _by_period(
    data: Dataset, order: Ints, known: Dataset, known_order: Ints, frontier: str, place: str
) -> Iterator[tuple[Ints, Ints]]:
    if data.periods is None or known.periods is None or frontier in ("pooled", "shifting"):
        yield order, known_order
        return
    codes, known_codes = data.periods.codes[order], known.periods.codes[known_order]
    periods = data.periods.categories
    matches = (
        range(len(periods)) if known is data else known.periods.categories.get_indexer(periods)
    )
    for code in np.unique(codes):
        match = matches[code]
        chosen = known_codes == match if frontier == "own" else known_codes <= match
        if not chosen.any():
            raise DataError(
                f"The reference set has no rows for {periods[code]}{place}. Add them, or give "
                + phrase("{frontier='pooled'}.")
            )
        yield order[codes == code], known_order[chosen]


def _taken(data: Dataset, rows: Ints) -> Dataset:
    return data if len(rows) == len(data) and (rows[1:] > rows[:-1]).all() else data.take(rows)


def _estimated(data: Dataset, efficiency: Floats, orientation: str, details: bool) -> Distances:
    """A target takes away a unit's inefficiency, and leaves it its noise."""
    efficiency = np.where(efficiency > 1 - NO_INEFFICIENCY, 1.0, efficiency)
    scores = efficiency if orientation == "input" else 1 / efficiency
    outcomes = np.where(np.isnan(scores), INFEASIBLE, OPTIMAL)
    moves = (data.is_input if orientation == "input" else data.is_output) & ~data.is_fixed
    found = None
    # A frontier of cost or revenue does not say in which columns the money is lost.
    if details and not (data.prices and moves.sum() > 1):
        targets, nothing = data.values * scores[:, None] ** moves, np.zeros((len(data), 1))
        found = Details(nothing.astype(np.int64), nothing, targets, nothing, None)
    return Distances(np.where(outcomes == OPTIMAL, scores, np.inf), outcomes, found)


def _distances(span: Span, model: Model, details: bool, n_jobs: int | None) -> Distances:
    if span.estimates is not None:
        return _estimated(span.data, span.estimates.efficiency, model.measure.orientation, details)
    left_out = np.flatnonzero(np.isin(span.known, span.rows)) if model.leave_out else None
    found = model.measure.distances(span.data, span.frontier, left_out, details, n_jobs)
    if found.details is None or model.technology.is_fitted:
        return found
    return found._replace(details=found.details._replace(peers=span.known[found.details.peers]))
