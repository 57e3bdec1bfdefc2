"""The numerics behind consensus scores, against SciPy."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from frontrank.frontiers.stochastic import laws
from frontrank.frontiers.stochastic.consensus.splits import split
from frontrank.frontiers.stochastic.laws import LAWS
from frontrank.frontiers.stochastic.truncated import Truncated


def density_of(law, u):
    usual = stats.gengamma.pdf(np.maximum(u, 1e-12), law.shape / law.power, law.power) * (u >= 0)
    return usual + law.laggards * (stats.norm.pdf(u, law.lag, law.lag / 4) - usual)


@pytest.mark.parametrize("name", LAWS)
def test_moments(name):
    u, law = np.linspace(0, 25, 50_001), LAWS[name]
    mean, square = (integrate.simpson(density_of(law, u) * u**k, x=u) for k in (1, 2))
    assert (law.mean, law.deviation) == pytest.approx((mean, (square - mean**2) ** 0.5), rel=1e-3)


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize(
    ("gap", "blur"), [(0.5, 0.01), (0.01, 0.02), (-2, 0.4), (1.1, 0.3), (2, 3)]
)
def test_quadrature(name, gap, blur):
    u, law = np.linspace(-4, 20, 240_001), LAWS[name]
    joint = density_of(law, u) * stats.norm.pdf(gap, u, blur)
    total, first, second = (integrate.simpson(joint * (gap - u) ** k, x=u) for k in range(3))
    density, rest, square = laws._given_gap(law, float(gap), float(blur**2))
    assert density == pytest.approx(total, rel=5e-3)
    assert rest == pytest.approx(first / total, abs=5e-3 * blur)
    assert square == pytest.approx(second / total, rel=1e-2)


def test_the_half_normal_maximum_is_that_of_a_skew_normal():
    rng, law, ratio = np.random.default_rng(0), LAWS["half-normal"], 2.0
    gaps = stats.zscore(stats.skewnorm.rvs(ratio, size=300, random_state=rng))
    # Our scale is √2 times the usual one.
    angle = np.arctan(1 / (ratio * 2**0.5 * law.deviation))
    _, shift, scale, _ = laws.fit_law(law, angle, gaps, np.zeros(300))
    found = optimize.minimize(
        lambda point: -stats.skewnorm.logpdf(gaps, ratio, -point[0], point[1]).sum(), [1, 1.4]
    )
    ours = [shift, scale / 2**0.5 * np.hypot(1, 1 / ratio)]
    np.testing.assert_allclose(ours, found.x, rtol=0.025)  # Ours allows for outliers.


@pytest.mark.parametrize("name", LAWS)
def test_the_law_and_the_noise_are_learnt(name):
    rng, law = np.random.default_rng(1), LAWS[name]
    grid = np.linspace(0, 15, 15_001)
    u = rng.choice(grid, 3000, p=density_of(law, grid) / density_of(law, grid).sum())
    gaps = u + rng.normal(7, 0.2 * law.deviation, 3000)
    found = split(gaps, np.zeros(3000), 12)
    assert [*LAWS][found.law_chances.argmax()] == name
    assert found.variances[1].mean() ** 0.5 == pytest.approx(0.2 * law.deviation, rel=0.25)
    assert np.abs(found.means.mean(axis=0) - u).mean() < 0.2 * law.deviation


def test_a_truncated_normal_matches_two_moments():
    mean = np.full(5, 0.3)
    variance = (mean / [1.05, 1.4, 3, 11, 500]) ** 2
    moments = Truncated.matching(mean, variance).moments()
    np.testing.assert_allclose([moments.mean, moments.variance], [mean, variance], rtol=1e-3)
