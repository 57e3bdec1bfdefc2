"""What `explain` and `returns_test` share: the scores that they start from, and their result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import Caution
from frontrank.data.dataset import Dataset
from frontrank.output.document import Chart, Document
from frontrank.result import Result
from frontrank.units.efficiency import assess
from frontrank.units.hypotheses.options import ReturnsOptions
from frontrank.units.inference.calibration import is_small, use_inputs
from frontrank.units.inference.rescoring import LEAST_INSIDE, check_replicates, count_inside
from frontrank.units.inference.simulation import Frontiers
from frontrank.units.methodology import scoring_method
from frontrank.units.model import Model
from frontrank.units.options import ScoringOptions
from frontrank.units.result import Efficiency
from frontrank.units.scoring import Scores, score


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tested(Result):
    """`table` has a row for each term or hypothesis, with its `p_value`."""

    data: Dataset
    model: Model
    account: Callable[[Document, Dataset], str]  # of the test, for a paper
    draw: Callable[[], Sequence[Chart]]

    @property
    def methodology(self) -> list[str]:
        scored = self.data.without(["context", "group"])
        scores = scoring_method(self.model, scored, self.settings, self.citations)
        return [f"{scores} {self.account(self, self.data)}"]

    def own_charts(self) -> Sequence[Chart]:
        return self.draw()


class Start(NamedTuple):
    """`data` has the user's `rows` in canonical order, since draws are dealt by position."""

    data: Dataset
    rows: Ints
    scored: Efficiency  # of those rows, in the user's order
    frontiers: Frontiers
    notes: list[str]

    @classmethod
    def of(cls, given: Dataset, options: ReturnsOptions, **scoring: Any) -> Self:
        check_replicates(options.bootstrap, options.confidence, len(given))
        is_sound, notes = use_inputs(given), []
        if not is_sound.any():
            raise DataError("Every input is 0 for all units.")
        if not is_sound.all():
            notes = [Caution(f"Left out, as all inputs are 0: {given.describe_rows(~is_sound)}.")]
        kept = given.take(is_sound)
        plain = ScoringOptions.within(options, bootstrap=0, slacks=False, **scoring)
        scored = assess(replace(kept, context={}, groups=None), None, plain)
        rows = kept.canonical_rows()
        data = kept.take(rows)
        frontiers = _telling(score(data, scored.scores.model, n_jobs=options.n_jobs))
        if (is_lone := ~frontiers.is_scored).any():
            named = data.describe_rows(is_lone)
            notes.append(Caution(f"Left out, with too few others in their period: {named}."))
        return cls(data, rows, scored, frontiers, [*scored.opening, *notes])

    def in_users_order(self, values: Floats) -> Floats:
        return values[np.argsort(self.rows)]

    def settings(self, options: ReturnsOptions) -> dict[str, Any]:
        own = {"bootstrap": options.bootstrap, "confidence": options.confidence}
        return self.scored.settings | own | {"seed": options.random_state}


def _telling(scores: Scores) -> Frontiers:
    """Without the periods whose few units lead for want of rivals, unless all periods are such."""
    spans = [
        span
        for span, rescorer in zip(scores.spans, Frontiers(scores).rescorers, strict=True)
        if not is_small(rescorer.points)
        or count_inside(rescorer.observed(rescorer.points)) >= LEAST_INSIDE
    ]
    return Frontiers(scores, spans)


def p_value(beyond: Any, replicates: int) -> Any:
    """The table itself counts as one of the replicates, so this is never 0."""
    return (1 + beyond) / (1 + replicates)


def stated(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
