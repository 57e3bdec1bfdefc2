"""Weigh each law of inefficiency at each share of noise, by how well it explains the gaps."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.frontiers.stochastic.even_steps import equally_likely, evenly
from frontrank.frontiers.stochastic.laws import LAWS, Law, fit_law, given_gaps
from frontrank.frontiers.stochastic.rows import by_blocks

# Beforehand. Only the flat law is symmetric, and the others would take its gaps for noise.
LAW_WEIGHTS = dict.fromkeys(LAWS, 1.0) | {
    "bell": 0.4,
    "flat": 1.5,
    "two camps, fewer behind": 0.25,
    "two camps, more behind": 0.25,
}
# The sine of an angle is noise's part of the standard deviation. Beforehand, all parts are about as
# likely, but they crowd near no noise, which is what DEA assumes.
ANGLES = np.pi / 2 * ((np.arange(33) + 0.5) / 33) ** 1.3
ANGLE_CHANCES = np.cos(ANGLES) / np.cos(ANGLES).sum()
# Every fourth angle is tried, and those between only if a neighbour's log evidence is so close.
STRIDE, WORTH_A_LOOK = 4, 8.0
MOST_WEIGHED_ROWS = 2000
LEAST_DEVIATION = 1e-9


class Splits(NamedTuple):
    """Equally likely accounts of some gaps, from the least inefficiency to the most.

    `means` and `doubts` are (accounts, rows): the mean and variance of each u. `variances` is
    (2, accounts): those of inefficiency and of noise among the rows.
    """

    means: Floats
    doubts: Floats
    variances: Floats
    law_chances: Floats
    outlier_chances: Floats


def split(
    gaps: Floats, doubts: Floats, count: int, absence: float = 0.0, n_jobs: int | None = 1
) -> Splits:
    """`gaps` is (rows,), known but for a common shift, and `doubts` has their error variances.

    Beforehand, they are noise alone with the chance `absence`. The last angle stands for that.
    """
    deviation = max(float(gaps.std()), LEAST_DEVIATION)
    gaps, doubts = (gaps - gaps.mean()) / deviation, doubts / deviation**2
    weighed = evenly(gaps, MOST_WEIGHED_ROWS)
    laws, law_chances = [*LAWS.values()], [*LAW_WEIGHTS.values()]
    evidence, shifts, scales, shift_variances = _fit_laws(
        laws, gaps[weighed], doubts[weighed], jobs_for(len(gaps), n_jobs)
    )
    angle_chances = (1 - absence) * ANGLE_CHANCES + absence * (ANGLES[-1] == ANGLES)
    weights = np.exp(evidence - evidence.max()) * np.outer(law_chances, angle_chances)
    weights /= weights.sum()

    levels = scales * np.array([[law.mean] for law in laws])
    order = np.argsort(levels, axis=None, kind="stable")
    chosen = order[equally_likely(weights.flat[order], count)]
    distinct, places = np.unique(chosen, return_inverse=True)
    cells = [*zip(*np.divmod(distinct, len(ANGLES)), strict=True)]

    def given(rows: slice) -> Floats:
        """The means, the doubts and the chances of an outlier, in one column for each row."""
        found = np.empty((len(cells), 3, len(gaps[rows])))
        for cell, own in zip(cells, found, strict=True):
            law, angle = laws[cell[0]], ANGLES[cell[1]]
            given_gaps(law, angle, shifts[cell], scales[cell], gaps[rows], doubts[rows], own)
            # The frontier's height is in doubt too, which moves units near it less.
            own[1] += shift_variances[cell] * np.minimum(own[0] / levels[cell], 1) ** 2
        means, variances, chances = found[places].swapaxes(0, 1)
        return np.vstack([means * deviation, variances * deviation**2, chances.mean(axis=0)])

    found = by_blocks(given, (2 * count + 1, len(gaps)), n_jobs)
    spreads = (deviation * scales * np.array([[law.deviation] for law in laws])).flat[chosen]
    variances = np.array([spreads, spreads * np.tan(ANGLES[chosen % len(ANGLES)])]) ** 2
    return Splits(found[:count], found[count:-1], variances, weights.sum(axis=1), found[-1])


def _fit_laws(laws: Sequence[Law], gaps: Floats, doubts: Floats, n_jobs: int | None) -> Floats:
    """(4, laws, angles): what `fit_law` finds."""
    found = np.full((len(laws), len(ANGLES), 4), [-np.inf, 0.0, 0.0, 0.0])

    def fit(cell: tuple[int, int]) -> None:
        found[cell] = fit_law(laws[cell[0]], ANGLES[cell[1]], gaps, doubts)

    run_tasks(fit, [*product(range(len(laws)), range(0, len(ANGLES), STRIDE))], n_jobs)
    is_close = found[:, ::STRIDE, 0] > found[:, :, 0].max() - WORTH_A_LOOK
    stretches = np.argwhere(is_close[:, :-1] | is_close[:, 1:])
    between = [
        (law, STRIDE * place + step) for law, place in stretches for step in range(1, STRIDE)
    ]
    run_tasks(fit, between, n_jobs)
    return found.transpose(2, 0, 1)
