"""The Malmquist index and its parts, from each row's level against its own and other frontiers.

A level is a score turned into a share of the frontier's productivity, so that more is better.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import jobs_for, thread_count
from frontrank.data.dataset import Dataset
from frontrank.units.measures.directional import Directional
from frontrank.units.model import Model
from frontrank.units.productivity.links import Links
from frontrank.units.scoring import comparisons, for_each_frontier
from frontrank.units.technologies.hulls import Dea
from frontrank.units.technologies.technology import Frontier

ROUNDING = 1e-10  # a change this close to 1 is none

Question = tuple[Ints, Ints]  # some rows, and the known rows that set their frontier
# For each question, the scores (…, asked) under a model.
Scorer = Callable[[Model, list[Question]], list[Floats]]


class Levels(NamedTuple):
    """Each is (…, links): inf where the row is infeasible, and NaN where it has no level."""

    earlier: Floats  # against its own frontier
    later: Floats
    earlier_on_later: Floats  # the earlier row, against the later row's frontier
    later_on_earlier: Floats

    @property
    def catching_up(self) -> Floats:
        return _ratio(self.later, self.earlier)

    @property
    def change(self) -> Floats:
        """The geometric mean of the change as each of the two frontiers sees it."""
        return np.sqrt(
            _ratio(self.later_on_earlier, self.earlier) * _ratio(self.later, self.earlier_on_later)
        )


class Split(NamedTuple):
    """Under one kind of returns to scale. Each is (…, links)."""

    change: Floats
    catching_up: Floats
    is_infeasible: Flags

    @property
    def frontier_move(self) -> Floats:
        return self.change / self.catching_up


class Indices(NamedTuple):
    columns: dict[str, Floats]  # the change, and the parts that the model has
    is_infeasible: Flags


def benchmark(model: Model) -> Model | None:
    """Only a frontier of constant returns measures productivity. None if the model has none."""
    measure, technology = model.measure, model.technology
    if not technology.is_convex or getattr(measure, "direction", None) == "range":
        return None
    return replace(model, technology=Dea("crs", technology.solver))


def scorer_of(data: Dataset, known: Dataset, n_jobs: int | None) -> Scorer:
    def scores(model: Model, jobs: int | None, question: Question) -> Floats:
        asked, known_rows = question
        points = known.amounts(known_rows)
        is_own = known is data and np.array_equal(asked, known_rows)
        scored, frontier = (
            points if is_own else data.amounts(asked),
            Frontier(model.technology, points),
        )
        return model.measure.distances(scored, frontier, None, False, jobs).scores

    def scorer(model: Model, questions: list[Question]) -> list[Floats]:
        # Where periods keep all cores busy, threads within each would only trade them to and fro.
        threads = thread_count(jobs_for(len(data) / len(questions), n_jobs))
        jobs = 1 if 1 < threads <= len(questions) / 4 else n_jobs
        return for_each_frontier(partial(scores, model, jobs), questions, len(data), n_jobs)

    return scorer


def indices(
    data: Dataset, known: Dataset, links: Links, model: Model, decomposition: str, scorer: Scorer
) -> Indices:
    """`known` sets the frontiers."""
    constant = benchmark(model)
    overall = _split(data, known, links, constant or model, True, scorer)
    own, is_fgnz = overall, decomposition == "fgnz"
    if constant is not None and model.technology.rts != "crs":
        own = _split(data, known, links, model, not is_fgnz, scorer)
    columns = {
        "change": overall.change,
        "efficiency_change": own.catching_up,
        "technical_change": (overall if is_fgnz else own).frontier_move,
    }
    if constant is not None:
        rest = overall.catching_up if is_fgnz else overall.change / own.frontier_move
        columns["scale_change"] = rest / own.catching_up
    columns = {
        name: np.where(np.abs(each - 1) <= ROUNDING, 1.0, each) for name, each in columns.items()
    }
    return Indices(columns, overall.is_infeasible | own.is_infeasible)


def _split(
    data: Dataset, known: Dataset, links: Links, model: Model, with_change: bool, scorer: Scorer
) -> Split:
    is_global = model.frontier == "pooled"
    by_period = replace(model, frontier="own") if is_global else model
    own = whole = _levels(data, known, links, by_period, with_change and not is_global, scorer)
    if is_global and with_change:
        whole = _levels(data, known, links, model, True, scorer)
    return Split(whole.change, own.catching_up, np.logical_or.reduce(np.isinf([*own, *whole])))


def _levels(
    data: Dataset, known: Dataset, links: Links, model: Model, across: bool, scorer: Scorer
) -> Levels:
    """One solve for each frontier: of its own rows and, if `across`, of those linked to them."""
    spans, frontier_of = [*comparisons(data, known, model)], np.empty(len(data), np.int64)
    for number, (rows, _) in enumerate(spans):
        frontier_of[rows] = number
    start, end = frontier_of[links.earlier], frontier_of[links.later]
    crosses, count = (start != end) & across, len(start)
    # The questions are numbered: each row on its own frontier, then the links from either end.
    subjects = np.concatenate([np.arange(len(data)), links.earlier, links.later])
    frontiers = np.concatenate(
        [frontier_of, *(np.where(crosses, each, -1) for each in (end, start))]
    )
    asked = [np.flatnonzero(frontiers == number) for number in range(len(spans))]
    questions = [(subjects[each], span[1]) for each, span in zip(asked, spans, strict=True)]
    found = np.concatenate(scorer(model, questions), -1)
    scores = np.full((*found.shape[:-1], len(subjects)), np.nan)
    scores[..., np.concatenate(asked)] = found
    own, back, forth = np.split(_as_levels(scores, model, data), [len(data), len(data) + count], -1)
    earlier, later, is_one = own[..., links.earlier], own[..., links.later], start == end
    return Levels(earlier, later, np.where(is_one, earlier, back), np.where(is_one, later, forth))


def _as_levels(scores: Floats, model: Model, data: Dataset) -> Floats:
    measure = model.measure
    with np.errstate(divide="ignore", invalid="ignore"):
        if not isinstance(measure, Directional):
            shares = scores if measure.falls_inside else 1 / scores
        elif measure.direction == "range":
            shares = 1 - scores
        else:
            # What the step does to outputs over inputs. With outputs alone, that is Chung's index.
            free = ~data.is_fixed
            inputs_fall = measure.direction != "outputs" and free[data.is_input].any()
            shares = (1 - scores * inputs_fall) / (1 + scores * free[~data.is_input].any())
    return np.where(
        np.isinf(scores), np.inf, np.where((shares > 0) & (shares < np.inf), shares, np.nan)
    )


def _ratio(later: Floats, earlier: Floats) -> Floats:
    is_defined = np.isfinite(later) & np.isfinite(earlier)
    return np.divide(later, earlier, out=np.full(later.shape, np.nan), where=is_defined)
