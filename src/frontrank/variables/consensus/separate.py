"""A ranking for each output alone, and for each bad output, beside the joint one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats
from frontrank.core.ranks import competition_ranks
from frontrank.frontiers.stochastic.averaged.distance import Distance
from frontrank.frontiers.stochastic.averaged.ensemble import (
    Ensemble,
    descending,
    fit_ensemble,
    fit_like,
)
from frontrank.output.document import Table
from frontrank.variables.consensus.draws import WARY_POOLING
from frontrank.variables.consensus.evidence import (
    HINT_LEVEL,
    HINT_SHARE,
    LEVEL,
    MOST_TESTED_ROWS,
    Evidence,
    gather_evidence,
    is_sizeable,
)
from frontrank.variables.consensus.problem import Problem
from frontrank.variables.consensus.shares import mean_shares, share_limits

BORROWED_FORMS = 2
# Alone, an output also varies with the mix, so the data can rule out only a larger share.
LARGE_SHARE = 0.2
# All outputs together are fitted on at most so many rows, and each on at least so many.
MOST_ROWS_IN_ALL, LEAST_ROWS = 30_000, 500


@dataclass(frozen=True, eq=False)
class Separate:
    """One output's ranking. Arrays have one entry for each input that varies."""

    name: str
    shares: Floats
    limits: Floats
    evidence: Evidence
    is_bad: bool

    @property
    def matters(self) -> Flags:
        return (self.evidence.raises <= LEVEL) & is_sizeable(self.shares)

    @property
    def abates(self) -> Flags:
        return (self.evidence.lowers <= LEVEL) & self.is_bad

    @property
    def may_matter(self) -> Flags:
        return self.limits >= LARGE_SHARE


def for_any(flags: Iterable[Flags], inputs: int) -> Flags:
    return np.any([np.zeros(inputs, dtype=bool), *flags], axis=0)


def rank_separately(
    problem: Problem, joint: Ensemble, rng: np.random.Generator, n_jobs: int | None
) -> list[Separate]:
    """Good outputs borrow the forms that suit them jointly. A bad one has forms of its own."""
    count = max(len(problem.separate) + len(problem.emitted), 1)
    most_rows = min(max(MOST_ROWS_IN_ALL // count, LEAST_ROWS), MOST_TESTED_ROWS)
    rows = problem.joint.sample.some_rows(most_rows, rng)

    def ranked(distances: Mapping[str, Distance], forms: Ensemble) -> Iterator[Separate]:
        samples = forms.alike([each.sample for each in distances.values()], rows)
        usual = fit_like(forms, samples, BORROWED_FORMS, n_jobs=n_jobs)
        wary = fit_like(forms, samples, 1, WARY_POOLING, n_jobs)
        shown = gather_evidence(
            [*distances.values()], rows, forms, problem.distinct_rows, rng, n_jobs
        )
        for name, fitted, refitted, evidence in zip(distances, usual, wary, shown, strict=True):
            shares = mean_shares(fitted)
            limits = np.maximum(share_limits(refitted, rng), shares)
            yield Separate(name, shares, limits, evidence, name in problem.bad)

    found = [*ranked(problem.separate, joint)] if problem.separate else []
    for name, distance in problem.emitted.items():
        found += ranked({name: distance}, fit_ensemble(distance.sample, rng, n_jobs))
    given = [*problem.data.output_names, *problem.data.bad]
    return sorted(found, key=lambda each: given.index(each.name))


def separate_table(problem: Problem, rankings: list[Separate]) -> Table:
    noun, other = problem.side.noun, problem.side.other
    rows = []
    for each in rankings:
        p_values = each.evidence.raises
        cases = {
            "matters": each.matters,
            "lowers it": each.abates,
            "unclear": (p_values <= HINT_LEVEL) | (each.shares >= HINT_SHARE),
        }
        verdicts = np.select([*cases.values()], [*cases], "no evidence")
        ranks = competition_ranks(each.shares)
        columns = problem.names, ranks, each.shares, each.limits, p_values, verdicts
        rows += [(each.name, *(column[k] for column in columns)) for k in descending(each.shares)]
    return Table(
        f"For each {other}",
        pd.DataFrame(
            rows, columns=[other, noun, "rank", "share", "share_at_most", "p_value", "verdict"]
        ),
        f"The {noun}s ranked for each {other} alone. Here one can also matter because it goes with "
        f"a mix that is rich in that {other}.",
    )
