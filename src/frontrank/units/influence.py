"""How much the scores hang on single units, and which of those look like mistakes in the data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import run_steps
from frontrank.data.dataset import Dataset
from frontrank.data.odd_cells import Surprises, stray_zeros, surprises
from frontrank.units.measures.directional import Directional
from frontrank.units.measures.measure import Details
from frontrank.units.model import Model
from frontrank.units.scoring import Scores, comparisons, for_each_frontier, score
from frontrank.units.technologies.hulls import Dea, Fdh
from frontrank.units.technologies.technology import Frontier, Span

# Past so many units, influence is estimated from that many, and only where it could matter.
MOST_WITNESSES = 400
# Changes in mean efficiency: enough beside a cell that looks mistyped, enough beside any odd
# cell, and enough alone if no other unit has a third of it.
NOTICEABLE, LARGE, OVERWHELMING = 0.025, 0.045, 0.1
# A slipped decimal is a factor of 10, less the error of the prediction.
ODD_LOG_FACTOR, ODD_DEVIATIONS = np.log(4.5), 4.0
MOST_SUSPECTS, LEAST_UNITS = 3, 5

Followers = tuple[Floats, Ints, Floats]  # some units' scores, peers and weights


class Suspect(NamedTuple):
    row: int
    column: int  # the likeliest cause
    factor: float  # its value over what the rest of the row suggests


class Influence(NamedTuple):
    """By row of the reference set. `rises` is None where they were found under another model."""

    rises: Floats | None  # in the others' mean efficiency, if the row were left out
    suspects: list[Suspect]


def score_with_influence(
    data: Dataset,
    model: Model,
    reference: Dataset | None = None,
    *,
    details: bool = False,
    rng: np.random.Generator | None = None,
    n_jobs: int | None,
) -> tuple[Scores, Callable[[], Influence]]:
    """As `score`, with a further step that gives the influence.

    Where that cannot start from the scores' own peers, it is found beside them, on idle cores.
    """
    known = data if reference is None else reference
    scoring = partial(score, data, model, reference, details=details, rng=rng, n_jobs=n_jobs)
    if details and known is data and _is_own_screen(model, known):
        scores = scoring()
        return scores, partial(_influence, data, known, model, scores, n_jobs)
    beside = partial(_influence, data, known, model, None, n_jobs)
    scores, found = run_steps([scoring, beside], len(data), n_jobs)
    return scores, lambda: found


def _influence(
    data: Dataset, reference: Dataset, scoring: Model, scores: Scores | None, n_jobs: int | None
) -> Influence:
    """In a panel, a row has its largest influence on any one frontier."""
    if scoring.technology.is_stochastic:
        return Influence(None, _odd_cells(reference))
    model = _screening_model(scoring, reference)

    def examine(frontier: tuple[Ints, Span | None]) -> tuple[Ints, Floats, list[Suspect]]:
        (known, span), seen = frontier, None
        if scores and scores.details and span and span.data is (units := span.frontier.points):
            seen = _seen_before(scores.values, scores.details, known[_witnesses(units)], known)
        else:
            known = known[reference.take(known).canonical_rows()]
            units = reference.amounts(known)
        rises, mean = _rises(units, model, seen, n_jobs)
        return known, rises, _all_suspects(units, known, rises, mean, model, n_jobs)

    frontiers: list[tuple[Ints, Span | None]] = (
        [(span.known, span) for span in scores.spans]
        if scores
        else [(known, None) for _, known in comparisons(data, reference, scoring)]
    )
    largest, suspects = np.zeros(len(reference)), dict[int, Suspect]()
    for known, rises, found in for_each_frontier(examine, frontiers, len(reference), n_jobs):
        largest[known] = np.maximum(largest[known], rises)
        suspects |= {each.row: each for each in found}
    return Influence(largest if _is_own_screen(scoring, reference) else None, [*suspects.values()])


def _all_suspects(
    units: Dataset, rows: Ints, rises: Floats, mean: float, model: Model, n_jobs: int | None
) -> list[Suspect]:
    """One mistake can hide another, so look again without those found. They go by `rows`."""
    suspects = []
    for turn in range(MOST_SUSPECTS):
        if turn:
            rises, mean = _rises(units, model, None, n_jobs)
        if not (found := _suspects(units, np.nan_to_num(rises), mean, model, n_jobs)):
            break
        suspects += [each._replace(row=rows[each.row]) for each in found]
        others = np.delete(np.arange(len(units)), [each.row for each in found])
        units, rows = units.amounts(others), rows[others]
    return suspects


def _odd_cells(units: Dataset) -> list[Suspect]:
    """A frontier with noise has no peers to blame, so only a refit tells whether these matter."""
    values = units.values
    zeros = np.argwhere((values == 0) & stray_zeros(values) & ~units.is_output)
    odd = surprises(values)
    deviations = np.abs(odd.standardised) * (np.abs(odd.log_factors) >= ODD_LOG_FACTOR)
    oddest = deviations.max(axis=1)
    by_chance = max(ODD_DEVIATIONS, np.sqrt(2 * np.log(20 * values.size)))
    found = {
        row: Suspect(row, column := deviations[row].argmax(), np.exp(odd.log_factors[row, column]))
        for row in np.argsort(-oddest)[:MOST_SUSPECTS].tolist()
        if oddest[row] >= by_chance
    }
    found |= {row: Suspect(row, column, 0.0) for row, column in zeros.tolist()}
    return [*found.values()]


def _screening_model(model: Model, data: Dataset) -> Model:
    """The nearest one that is quick, has peers, and gives efficiency from 0 to 1."""
    technology = model.technology
    hull = Dea(technology.rts, technology.solver) if technology.is_convex else Fdh()
    general = Directional(disposability="strong") if data.bad else Directional()
    return Model(hull, model.measure if model.is_radial else general, frontier="pooled")


def _is_own_screen(model: Model, data: Dataset) -> bool:
    return _screening_model(model, data) == replace(model, frontier="pooled", by_group=False)


def _witnesses(units: Dataset) -> Ints:
    return np.arange(0, len(units), -(-len(units) // MOST_WITNESSES))


def _efficiency(scores: Floats, model: Model) -> Floats:
    """One without a score, or beyond the frontier, counts as on it."""
    shortfall = np.nan_to_num(model.measure.shortfall(scores), posinf=0.0).clip(0)
    return 1 - shortfall if model.measure.orientation == "input" else 1 / (1 + shortfall)


def _seen_before(values: Floats, details: Details, witnesses: Ints, known: Ints) -> Followers:
    """What the scoring has already found, with the peers counted among the `known` rows."""
    places = np.zeros(known.max() + 1, np.int64)
    places[known] = np.arange(len(known))
    return values[witnesses], places[details.peers[witnesses]], details.weights[witnesses]


def _rises(
    units: Dataset, model: Model, seen: Followers | None, n_jobs: int | None
) -> tuple[Floats, float]:
    """Each unit's influence, and the mean efficiency with all of them.

    Only those who have a unit as a peer gain by its absence, so only they are scored again.
    """
    witnesses, frontier = units.amounts(_witnesses(units)), Frontier(model.technology, units)
    if seen is None:
        found = model.measure.distances(witnesses, frontier, None, True, n_jobs)
        details = cast(Details, found.details)
        seen = found.scores, details.peers, details.weights
    scores, peers, weights = seen
    before = _efficiency(scores, model)
    witness, place = np.nonzero((weights > 0) & (before < 1)[:, None])
    peer, rises = peers[witness, place], np.zeros(len(units))
    if len(witnesses) < len(units):
        at_most = np.bincount(peer, 1 - before[witness], len(units)) / len(witnesses)
        rises[at_most < NOTICEABLE] = np.nan
        witness, peer = (each[at_most[peer] >= NOTICEABLE] for each in (witness, peer))
    if len(peer):
        after = model.measure.distances(witnesses.amounts(witness), frontier, peer, False, n_jobs)
        gains = _efficiency(after.scores, model) - before[witness]
        rises += np.bincount(peer, gains.clip(0), len(units)) / (len(witnesses) - 1)
    return rises, float(before.mean())


def _suspects(
    units: Dataset, rises: Floats, mean: float, model: Model, n_jobs: int | None
) -> list[Suspect]:
    if len(units) < LEAST_UNITS:
        return []
    if zeros := _telling_zeros(units, model, n_jobs):
        return zeros
    odd, flatters = surprises(units.values), -units.signs
    second, first = np.partition(rises, -2)[-2:]
    for row in sorted(np.flatnonzero(rises >= NOTICEABLE).tolist(), key=lambda row: -rises[row]):
        column = (odd.standardised[row] * flatters).argmax()
        size, deviations = (each[row, column] * flatters[column] for each in odd)
        looks_mistyped = size >= ODD_LOG_FACTOR and (
            deviations >= ODD_DEVIATIONS or rises[row] >= LARGE
        )
        if looks_mistyped or rises[row] == first >= max(OVERWHELMING, 3 * second):
            return [Suspect(row, column, np.exp(odd.log_factors[row, column]))]
    return _worth_repairing(units, odd, mean, model, n_jobs)


def _telling_zeros(units: Dataset, model: Model, n_jobs: int | None) -> list[Suspect]:
    """Zeros for gaps hide each other, so those of one input are left out together."""
    for column in np.flatnonzero(stray_zeros(units.values) & ~units.is_output).tolist():
        is_zero = units.usage[:, column] == 0
        others = units.take(~is_zero)
        before, after = (_mean(others, each, model, n_jobs) for each in (units, others))
        if after - before >= NOTICEABLE:
            return [Suspect(row, column, 0.0) for row in np.flatnonzero(is_zero).tolist()]
    return []


def _mean(units: Dataset, reference: Dataset, model: Model, n_jobs: int | None) -> float:
    found = score(units.amounts(_witnesses(units)), model, reference, n_jobs=n_jobs)
    return float(_efficiency(found.values, model).mean())


def _worth_repairing(
    units: Dataset, odd: Surprises, before: float, model: Model, n_jobs: int | None
) -> list[Suspect]:
    """Odd cells that move the mean together, or by pulling their own unit off the frontier."""
    deviations = np.abs(odd.standardised) * (np.abs(odd.log_factors) >= ODD_LOG_FACTOR)
    oddest = deviations.max(axis=1)
    rows = np.flatnonzero(oddest >= ODD_DEVIATIONS)
    if not len(rows := rows[np.argsort(-oddest[rows])[:MOST_SUSPECTS]]):
        return []
    columns = deviations[rows].argmax(axis=1)
    factors, values = np.exp(odd.log_factors[rows, columns]), units.values
    values[rows, columns] /= factors
    repaired = units.with_values(values)
    after = _mean(repaired, repaired, model, n_jobs)
    return [*map(Suspect, rows.tolist(), columns, factors)] if abs(after - before) >= LARGE else []
