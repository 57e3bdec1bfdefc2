import numpy as np
import pytest
from scipy import stats

import frontrank as fr
from frontrank.frontiers.surfaces.fitting import Envelope
from frontrank.frontiers.surfaces.forms import FORMS, surfaces_from
from frontrank.frontiers.surfaces.geometry import crossings, residuals_and_slopes
from frontrank.units.inference.calibration import plausible_worlds
from frontrank.units.inference.laws import LAWS, Lasting
from frontrank.units.inference.rescoring import Rescorer
from frontrank.units.inference.world import true_depths_in
from frontrank.units.model import Model
from tests.inference.support import farms

SPLIT, OUTWARD = 3, np.array([0, 0, 0, 1.0, 1.0, 0])


def points_of(X, Y):
    return np.insert(np.log(np.hstack([X, Y])), [2, 4], 0.0, axis=1)


def drawn_parameters(form, rng, rts="vrs"):
    means, spreads = FORMS[form].priors(2, 2, rts)
    parameters = (means + 0.5 * spreads * rng.standard_normal(means.shape))[None]
    parameters[..., 0] -= np.log(0.5)
    return parameters


@pytest.mark.parametrize("rts", ["vrs", "crs"])
@pytest.mark.parametrize("form", FORMS)
def test_points_on_a_surface_are_efficient_by_dea(form, rts):
    rng = np.random.default_rng(0)
    surface = surfaces_from(drawn_parameters(form, rng, rts), SPLIT)[0][0]
    X, Y = rng.lognormal(0, 0.6, (2, 60, 2))
    points = points_of(X, Y)
    in_logs, plain = (
        crossings(surface, points, SPLIT, np.tile(OUTWARD, (60, 1)), each) for each in (True, False)
    )
    np.testing.assert_allclose(np.exp(in_logs), 1 + plain, rtol=1e-6)
    scores = fr.efficiency(X, Y * np.exp(in_logs)[:, None], rts=rts, orientation="output").table
    np.testing.assert_allclose(scores["score"], 1, atol=1e-3)


@pytest.mark.parametrize("form", FORMS)
def test_slopes_are_the_derivatives_of_the_residuals(form):
    rng = np.random.default_rng(1)
    parameters, points = drawn_parameters(form, rng), points_of(*rng.lognormal(0, 0.5, (2, 8, 2)))

    def residuals(parameters):
        surface = surfaces_from(parameters, SPLIT)[0][0]
        return crossings(surface, points, SPLIT, np.tile(OUTWARD, (8, 1)), True)

    surfaces, derivatives = surfaces_from(parameters, SPLIT)
    found, slopes = residuals_and_slopes(
        surfaces, points, SPLIT, OUTWARD[None], residuals(parameters)[None]
    )
    np.testing.assert_allclose(found[0], residuals(parameters), atol=1e-6)
    nudges = 1e-3 * np.eye(parameters.size).reshape(-1, *parameters.shape)
    expected = [
        (residuals(parameters + each) - residuals(parameters - each)) / 2e-3 for each in nudges
    ]
    np.testing.assert_allclose((slopes[0] * derivatives).reshape(8, -1).T, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("form", "frontier"),
    [("smooth", lambda X: X.prod(axis=1) ** 0.4), ("leontief", lambda X: X.min(axis=1) ** 0.8)],
)
def test_the_right_form_has_the_most_evidence_and_finds_the_frontier(form, frontier):
    rng = np.random.default_rng(0)
    X, shortfall = rng.lognormal(0, 0.7, (150, 2)), np.abs(rng.normal(0, 0.2, 150))
    points = np.insert(
        np.log(np.column_stack([X, frontier(X) / np.exp(shortfall)])), [2, 3], 0.0, axis=1
    )
    path = np.array([[0, 0, 0, 1.0, 0]])
    fits = {
        name: Envelope(each, points, SPLIT, "vrs").fitted(path, rng) for name, each in FORMS.items()
    }
    assert max(fits, key=lambda name: fits[name].evidence[0]) == form
    assert np.std(fits[form].residuals[0] - shortfall) < 0.02


def test_laws_are_the_textbooks():
    levels = np.array([0.01, 0.3, 0.9, 0.99])
    textbook = {
        "half-normal": stats.halfnorm(scale=(np.pi / 2) ** 0.5),
        "gamma": stats.gamma(2, scale=0.5),
    }
    for name, expected in textbook.items():
        amounts = expected.ppf(levels)
        np.testing.assert_allclose(LAWS[name].quantile(levels), amounts, rtol=0.01)
        np.testing.assert_allclose(LAWS[name].level(amounts), levels, rtol=0.01)
        np.testing.assert_allclose(LAWS[name].density(amounts), expected.pdf(amounts), rtol=0.02)


def test_draws_last_as_the_residuals_do():
    rng, owners = np.random.default_rng(0), np.repeat(np.arange(500), 3)
    residuals = np.exp(0.8 * rng.standard_normal(500)[owners] + 0.6 * rng.standard_normal(1500))
    levels = Lasting(owners, residuals).levels(20, rng)
    normal = stats.norm.ppf(levels).reshape(-1, 3)
    assert np.corrcoef(normal.T)[0, 1] == pytest.approx(0.64, abs=0.05)
    assert normal.std() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_dea_finds_in_the_worlds_what_it_found_in_the_table(orientation):
    X, y, _ = farms(150)
    data, rng = fr.as_dataset(X, y), np.random.default_rng(0)
    rescorer = Rescorer(Model.radial_dea("vrs", orientation), data)
    worlds, observed = plausible_worlds(rescorer, rng), rescorer.observed(data)
    tables = np.concatenate([world.drawn(2, rng) for world in worlds])
    found = rescorer.depths(tables, tables)
    assert found.mean() == pytest.approx(observed.mean(), rel=0.05)
    assert (found == 0).mean() == pytest.approx((observed == 0).mean(), abs=0.04)
    true = np.log(X.prod(axis=1) ** 0.4 / y) / (0.8 if orientation == "input" else 1)
    theirs = np.nanmean(true_depths_in(worlds, rescorer, data), axis=0)
    assert np.abs(theirs - true).mean() < np.abs(observed - true).mean() / 2
