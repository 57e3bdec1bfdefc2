"""The `lasso` method of `rank_inputs`."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import thread_count
from frontrank.core.ranks import competition_ranks
from frontrank.data.dataset import Dataset
from frontrank.variables.lasso.design import Design
from frontrank.variables.lasso.findings import set_aside
from frontrank.variables.lasso.path import Path, Penalty
from frontrank.variables.lasso.result import citations
from frontrank.variables.options import DEFAULT_LAMBDAS, RankingOptions
from frontrank.variables.result import Ranking


def rank(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    """Score each input by its weight, averaged along the path."""
    chosen = Penalty.chosen(options.penalty, options.adaptive)
    design = Design.of(data, options.penalty, without_strays=chosen.adaptive)
    path = Path(design.inputs, design.output, chosen, thread_count(options.n_jobs))
    weights = path.follow(path.grid(DEFAULT_LAMBDAS))
    scores = design.by_input(weights.mean(axis=0))
    return Ranking(
        ranks=input_ranks(design, path, weights),
        scores=scores,
        findings=[
            f"A score is the frontier's mean slope along a LASSO path with the {chosen}, in "
            "standard deviations of the output for one of the input.",
            *set_aside(design),
        ],
        citations=citations(chosen),
    )


def input_ranks(design: Design, path: Path, weights: Floats) -> Ints:
    """Among inputs that never enter, the first fit's weights decide; constant ones come last.

    The order of entry would be a poor guide: the first to enter is whichever input the unit with
    the largest output happens to use most of.
    """
    criteria = weights.mean(axis=0), 1 / path.factors
    varies = design.column_of >= 0
    return competition_ranks(
        *(np.where(varies, criterion[design.column_of], -1.0) for criterion in criteria),
        tolerance=1e-6,
    )
