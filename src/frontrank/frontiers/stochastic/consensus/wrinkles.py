"""What all the forms miss, which would otherwise pass for noise or inefficiency.

No form lets the best mix change with size, and few let three inputs interact. So the best form is
fitted again with *wrinkles*: the leading terms of a Gaussian process in the drivers and the mix.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from frontrank.core.arrays import Floats
from frontrank.data.shapes import standardised
from frontrank.frontiers.stochastic.averaged.ensemble import Ensemble, refit
from frontrank.frontiers.stochastic.averaged.mix import Mix
from frontrank.frontiers.stochastic.averaged.projection import orthonormal, unexplained
from frontrank.frontiers.stochastic.averaged.sample import Sample
from frontrank.frontiers.stochastic.even_steps import evenly

MOST_TERMS, ROWS_PER_TERM, LANDMARKS_PER_TERM = 48, 3, 3
# A long table gets fewer terms, so that they have at most so many entries in all.
MOST_CELLS = 1_000_000
# The process's length scale, in root mean square distances of a row from the centre.
LENGTH = 2.0
# Its standard deviation, in those of the gaps.
DEPTHS = 2.0 ** np.arange(-3.5, 0.5, 0.5)
# In log evidence: what least squares must promise, and what the wrinkled fits must then gain.
LEAST_PROMISE, HANDICAP = 0.5, 3.0
SMALL_SHARE = 0.01
# A row's distance to its nearest neighbour, over that to a far one, is typically 0.2 or more among
# unrelated rows on a plane, and more still in more dimensions.
FAR_NEIGHBOUR, CLUMPED, MOST_CHECKED_ROWS = 12, 0.12, 100


def wrinkles(sample: Sample, mix: Mix | None, units_recur: bool) -> Floats | None:
    """(rows, terms), if the table may have any."""
    # A unit's rows lie close together, so wrinkles would follow its own inefficiency.
    if units_recur or _come_in_clumps(places := _places(sample, mix)):
        return None
    return _terms(sample, places)


def with_wrinkles(ensemble: Ensemble, terms: Floats) -> Ensemble:
    """They are the first shifts of the further fits."""
    best = ensemble.best
    sample, gaps = best.sample, best.gaps[0].mean
    lengths = (terms**2).sum(axis=0)
    odds = DEPTHS[:, None] ** 2 * lengths
    pulls = (standardised(gaps[:, None])[0][:, 0] @ terms) ** 2 / lengths
    promises = (pulls * odds / (1 + odds) - np.log1p(odds)).sum(axis=1) / 2
    if promises.max() < LEAST_PROMISE:
        return ensemble
    shifts = np.hstack([terms * DEPTHS[promises.argmax()] * gaps.std(), sample.shifts])
    name, handicap = f"{best.candidate.name}, wrinkled", best.candidate.handicap + HANDICAP
    wrinkled = replace(best, candidate=best.candidate._replace(name=name, handicap=handicap))
    return replace(ensemble, fits=ensemble.fits + refit(wrinkled, replace(sample, shifts=shifts)))


def _places(sample: Sample, mix: Mix | None) -> Floats:
    places = standardised(sample.logs)[0]
    if mix is not None:
        ratios = np.log(mix.shares + SMALL_SHARE)
        ratios -= ratios.mean(axis=1, keepdims=True)
        ratios -= ratios.mean(axis=0)
        # A mix of two amounts counts as much as one driver.
        spread = max(ratios.std(), SMALL_SHARE) / (1 - 1 / ratios.shape[1]) ** 0.5
        places = np.hstack([places, ratios / spread])
    return places


def _come_in_clumps(places: Floats) -> bool:
    """As a unit's rows do, even under other labels."""
    far = min(FAR_NEIGHBOUR, len(places) // 2)
    checked = places[evenly(places[:, 0], MOST_CHECKED_ROWS)]
    distances = KDTree(places, balanced_tree=False).query(checked, far + 1)[0]
    is_close = distances[:, 1] < CLUMPED * distances[:, far]
    return places.shape[1] > 1 and is_close.mean() > 0.5


def _terms(sample: Sample, places: Floats) -> Floats:
    """(rows, terms), orthogonal to each other and to straight terms, by Nyström's method.

    With standard normal coefficients, their sum has a mean square of 1.
    """
    count = max(min(MOST_TERMS, len(sample) // ROWS_PER_TERM, MOST_CELLS // len(sample)), 1)
    landmarks = evenly(sample.target, LANDMARKS_PER_TERM * count)
    distances = cdist(places, places[landmarks]) * (3 / places.var(axis=0).sum()) ** 0.5 / LENGTH
    matern = (1 + distances) * np.exp(-distances)
    values, vectors = np.linalg.eigh(matern[landmarks])
    whitening = vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])
    straight = orthonormal(np.column_stack([np.ones(len(sample)), sample.logs, sample.shifts]))
    terms = unexplained((matern @ whitening).T, straight).T
    values, vectors = (each[..., -count:] for each in np.linalg.eigh(terms.T @ terms))
    # Where rows take few distinct places, straight terms may leave nothing.
    kept = values > 1e-6
    return terms @ vectors[:, kept] * np.sqrt(len(sample) / max(values[kept].sum(), 1e-6))
