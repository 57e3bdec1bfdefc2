"""Weigh each law of inefficiency at each share of noise, by how well it explains the gaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.belief import equally_likely
from frontrank.frontiers.stochastic.laws import LAWS, Law, fit_law, given_gaps
from frontrank.frontiers.stochastic.rows import evenly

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


def split(gaps: Floats, doubts: Floats, count: int, absence: float = 0.0) -> Splits:
    """`gaps` is (rows,), known but for a common shift, and `doubts` has their error variances.

    Beforehand, they are noise alone with the chance `absence`. The last angle stands for that.
    """
    deviation = max(float(gaps.std()), LEAST_DEVIATION)
    gaps, doubts = (gaps - gaps.mean()) / deviation, doubts / deviation**2
    weighed = evenly(gaps, MOST_WEIGHED_ROWS)
    laws, law_chances = [*LAWS.values()], [*LAW_WEIGHTS.values()]
    evidence, shifts, scales, shift_variances = _fit_laws(laws, gaps[weighed], doubts[weighed])
    angle_chances = (1 - absence) * ANGLE_CHANCES + absence * (ANGLES[-1] == ANGLES)
    weights = np.exp(evidence - evidence.max()) * np.outer(law_chances, angle_chances)
    weights /= weights.sum()

    levels = scales * np.array([[law.mean] for law in laws])
    order = np.argsort(levels, axis=None, kind="stable")
    chosen = order[equally_likely(weights.flat[order], count)]
    distinct, places = np.unique(chosen, return_inverse=True)
    found, variances = np.empty((len(distinct), 3, len(gaps))), np.empty((2, len(distinct)))
    for place, cell in enumerate(zip(*np.divmod(distinct, len(ANGLES)), strict=True)):
        law, angle, scale = laws[cell[0]], ANGLES[cell[1]], scales[cell]
        given_gaps(law, angle, shifts[cell], scale, gaps, doubts, found[place])
        # The frontier's height is in doubt too, which moves units near it less.
        found[place, 1] += (
            shift_variances[cell] * np.minimum(found[place, 0] / levels[cell], 1) ** 2
        )
        variances[:, place] = (law.deviation * scale * np.array([1, np.tan(angle)])) ** 2
    return Splits(
        found[places, 0] * deviation,
        found[places, 1] * deviation**2,
        variances[:, places] * deviation**2,
        weights.sum(axis=1),
        found[places, 2].mean(axis=0),
    )


def _fit_laws(laws: Sequence[Law], gaps: Floats, doubts: Floats) -> Floats:
    """(4, laws, angles): what `fit_law` finds."""
    found = np.full((len(laws), len(ANGLES), 4), [-np.inf, 0.0, 0.0, 0.0])
    for law, along in zip(laws, found, strict=True):
        along[::STRIDE] = [fit_law(law, angle, gaps, doubts) for angle in ANGLES[::STRIDE]]
    is_close = found[:, ::STRIDE, 0] > found[:, :, 0].max() - WORTH_A_LOOK
    for law, stretch in np.argwhere(is_close[:, :-1] | is_close[:, 1:]):
        for place in range(STRIDE * stretch + 1, STRIDE * (stretch + 1)):
            found[law, place] = fit_law(laws[law], ANGLES[place], gaps, doubts)
    return found.transpose(2, 0, 1)
