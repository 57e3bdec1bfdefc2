from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import frontrank as fr
from frontrank.data.dataset import Dataset
from frontrank.studies.simulation.trial import Trial
from frontrank.units.hypotheses.options import ExplainOptions
from frontrank.units.hypotheses.second_stage import Problem, calibrated, joint_p_value
from frontrank.units.hypotheses.terms import Terms
from frontrank.units.hypotheses.tested import Start
from frontrank.units.hypotheses.truncated import Truncated
from frontrank.units.inference.simulation import Simulation
from tests.inference.support import farms, trials

INTERVALS = ["calibrated", "simar-wilson"]


@pytest.mark.parametrize("mean", [-1.0, 0.5, 40.0])
def test_the_truncated_regression_is_scipys_maximum(mean):
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(400), rng.standard_normal(400)])
    model, levels = Truncated(design, 1e-6), rng.random((1, 400))
    excesses = model.draws(np.array([[mean, 0.4, 1.0]]), levels)

    def law(intercept, slope, sigma):
        means = design @ [intercept, slope]
        return stats.truncnorm(-means / sigma, np.inf, means, sigma)

    np.testing.assert_allclose(excesses, law(mean, 0.4, 1.0).ppf(levels), atol=1e-9)
    found = model.coefficients(model.fitted(excesses))[0]
    best = optimize.minimize(
        lambda each: -law(*each).logpdf(excesses[0]).sum(),
        [mean, 0.4, 1.0],
        method="Nelder-Mead",
        tol=1e-7,
    )
    np.testing.assert_allclose(found, best.x, atol=1e-4)
    assert model.variances(model.fitted(excesses))[0] == pytest.approx(law(*found).var().mean())


def test_a_tail_too_long_for_the_law_ends_at_the_exponential_limit():
    excesses = np.random.default_rng(0).lognormal(0, 1.5, (1, 300))
    model = Truncated.for_excesses(np.ones((300, 1)), excesses)
    ((mean, sigma),) = model.coefficients(model.fitted(excesses))
    assert model.is_stretched(sigma)
    assert -(sigma**2) / mean == pytest.approx(excesses.mean(), rel=0.01)


def test_the_plain_regression_is_rs(reference_data):
    folder = reference_data / "reference-models"
    rice = pd.read_csv(folder / "data/riceProdPhil.csv")
    schools = pd.read_csv(reference_data / "efficiency/charnes1981.csv")
    tables = {
        "riceProdPhil": (
            rice[["AREA", "LABOR", "NPK"]],
            rice["PROD"],
            rice[["AGE", "EDYRS", "BANRAT"]],
        ),
        "charnes1981": (
            schools.filter(regex=r"^x\d"),
            schools.filter(regex=r"^y\d"),
            schools["pft"],
        ),
    }
    rows = pd.read_csv(folder / "simar_wilson_truncreg.csv").query("method == 'NR'")
    for (name, rts, side), expected in rows.groupby(["data", "rts", "orientation"]):
        options = {"rts": rts, "orientation": side, "bootstrap": 50, "interval": "simar-wilson"}
        found = fr.explain(*tables[name], **options).details["plain_regression"]["estimate"]
        expected = expected.iloc[[*range(1, len(found) - 1), 0, -1]]
        np.testing.assert_allclose(found, expected["scipy_estimate"], rtol=0, atol=1e-6)
        # R stops earlier, and its own tolerance is wider.
        np.testing.assert_allclose(found, expected["estimate"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("interval", INTERVALS)
@pytest.mark.parametrize("orientation", ["input", "output"])
def test_the_coefficients_of_simar_and_wilsons_model_are_found(orientation, interval):
    rng = np.random.default_rng(0)
    z, x = rng.normal(2, 2, 300), rng.uniform(6, 16, 300)
    distance = stats.truncnorm.rvs(0.5 - z / 2, np.inf, 0.5 + z / 2, random_state=rng)
    X, y = (x * distance, x**0.75) if orientation == "input" else (x, x**0.75 / distance)
    found = fr.explain(X, y, z, orientation=orientation, interval=interval, bootstrap=200)
    table = found.table.assign(true=[0.5, 0.5, 1.0])
    assert table.eval("lower < true < upper and lower < estimate < upper").all()
    assert table["upper"][0] - table["lower"][0] < 0.6
    assert table["effect"][0] == pytest.approx(np.polyfit(z, distance, 1)[0], abs=0.04)
    scores = found.details["scores"][["score", "corrected"]] ** (
        -1 if orientation == "input" else 1
    )
    plain, corrected = scores.sub(distance, axis=0).mean()
    assert abs(corrected) < abs(plain)


@pytest.mark.parametrize(
    "design",
    [
        {"orientation": "input", "errors_in": "output"},
        {"setup": {"groups": 3}},
        {"setup": {"periods": 5}, "n": 100},
    ],
)
def test_context_that_goes_with_size_is_not_taken_for_an_effect(design):
    found = trials("explain", 10, **design)
    assert found["rejected"].sum() <= 2


def test_groups_dealt_at_random_have_uniform_p_values():
    X, y, _ = farms(45)
    rng, regions = np.random.default_rng(0), np.repeat(["east", "north", "west"], 15)
    data = Dataset.of_arrays(X.to_numpy(), y.to_numpy()[:, None])
    frontiers = Start.of(data, ExplainOptions(orientation="output", n_jobs=1)).frontiers
    simulation, observed = Simulation(frontiers, np.ones((45, 1)), rng, 1), frontiers.observed()

    def p_value():
        terms = Terms.of(replace(data, groups=pd.Categorical(rng.permutation(regions))), 99)
        problem = Problem(frontiers, terms.design, observed, 99, rng, 1)
        return joint_p_value(calibrated(problem, simulation).pivots)

    assert stats.kstest([p_value() for _ in range(50)], "uniform").pvalue > 0.01


@pytest.mark.parametrize("errors_in", ["input", "output"])
def test_the_side_on_which_units_fall_short_is_told_from_an_effect(errors_in):
    scenario = {"n": 150, "weights": [0.6, 0.4], "input_distribution": "log-uniform"}
    settings = {"scenario": scenario, "orientation": "output", "errors_in": errors_in}
    for effect in -0.15, 0.15:
        trial = Trial.drawn(settings | {"setup": {"effect": effect}}, np.random.default_rng(0))
        found = fr.explain(trial.explained, orientation="output", bootstrap=99).table.iloc[0]
        assert found["lower"] < effect < found["upper"]
        # Large units that waste inputs look much like any units that fall short in output.
        assert found["p_value"] <= 0.05 or (errors_in, effect) == ("input", 0.15)


@pytest.mark.parametrize("frontier", ["own", "sequential"])
@pytest.mark.parametrize("interval", INTERVALS)
def test_a_period_with_one_unit_is_named_and_left_out(interval, frontier):
    rows = pd.MultiIndex.from_tuples(
        [(2000, 0), *product([2001, 2002], range(30))], names=["year", "farm"]
    )
    X, y, Z = (each.set_axis(rows) for each in farms(61, effect=0.5))
    options = {"period": "year", "frontier": frontier, "interval": interval, "bootstrap": 60}
    found = fr.explain(X, y, Z, **options)
    assert "too few others in their period: 0 (2000)." in found.warnings[0]
    assert list(found.details["scores"]["corrected"].isna()) == [True] + [False] * 60
    assert found.table["upper"][0] < 0


def test_repeating_each_unit_in_a_panel_adds_no_certainty():
    X, y, Z = farms(50, effect=0.3)
    repeated = [
        pd.concat(dict.fromkeys(range(4), each), names=["year", "farm"]) for each in (X, y, Z)
    ]
    once, often = (
        fr.explain(*tables, orientation="output", bootstrap=400, **options).table.iloc[1]
        for tables, options in [((X, y, Z), {}), (repeated, {"period": "year"})]
    )
    assert often["p_value"] == pytest.approx(once["p_value"], abs=0.12)
    assert often["upper"] - often["lower"] > 0.6 * (once["upper"] - once["lower"])


def test_findings_and_charts():
    X, y, Z = farms(100, effect=0.5)
    found = fr.explain(X, y, context=Z, orientation="output", bootstrap=300)
    assert found.findings[0].startswith("Units with more rain are more efficient (p = 0.00")
    assert found.findings[1] == "No clear link with efficiency: age."
    assert found.table["effect"][0] == pytest.approx(-0.5, abs=0.15)
    tested = found.table.dropna()
    assert ((tested["lower"] * tested["upper"] > 0) == (tested["p_value"] <= 0.05)).all()
    assert all(chart().axes for chart in found.charts().values())


def test_a_group_that_lags_is_found_with_its_gap():
    X, y, _ = farms(120)
    region = pd.Series(np.tile(["east", "north", "west"], 40))
    y = y * np.where(region == "west", 0.7, 1.0)
    found = fr.explain(X, y, group=region, orientation="output", bootstrap=200)
    assert [*found.table["term"][:3]] == ["(all groups)", "group: north", "group: west"]
    assert list(found.table["p_value"][:3] < 0.05) == [True, False, True]
    assert found.findings[0].startswith("The groups differ")
    groups = found.details["groups"]
    assert groups["mean_gap"][2] == pytest.approx(0.7, abs=0.05)
    assert groups["gap_by_chance"].between(0.85, 1).all()
    scored = fr.efficiency(X, y, group=region, orientation="output").details["groups"]
    np.testing.assert_allclose(groups["mean_gap"], scored["mean_gap"])
    assert all(chart().axes for chart in found.charts().values())


@pytest.mark.parametrize("interval", INTERVALS)
def test_the_order_of_rows_and_the_threads_change_nothing(interval):
    tables, options = farms(40), {"bootstrap": 80, "interval": interval}
    first = fr.explain(*tables, n_jobs=1, **options)
    second = fr.explain(*(each[::-1] for each in tables), n_jobs=2, **options)
    pd.testing.assert_frame_equal(first.table, second.table)
    np.testing.assert_allclose(
        first.details["scores"]["corrected"][::-1], second.details["scores"]["corrected"]
    )


def test_units_without_a_score_are_named_and_left_out():
    X, y, Z = farms(40)
    X.loc[3], y[5] = 0.0, 0.0
    found = fr.explain(X, y, Z, orientation="output", bootstrap=80)
    assert "all inputs are 0: 3." in " ".join(found.warnings)
    assert "no usable score: 5." in " ".join(found.warnings)
    assert np.isfinite(found.table["estimate"]).all()


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        (lambda Z: {}, "nothing to explain"),
        (lambda Z: {"context": Z.assign(flat=3)}, "'flat' never varies"),
        (lambda Z: {"context": Z.assign(dry=1 - Z["rain"])}, "'dry' never varies or follows"),
        (lambda Z: {"group": Z["age"] * 0}, "at least two groups"),
        (lambda Z: {"context": "farm " + Z["age"].astype(str)}, "29 terms for 30 units"),
        (lambda Z: {"context": Z, "bootstrap": 10}, "at least 40"),
    ],
)
def test_refusals(roles, message):
    X, y, Z = farms(30)
    with pytest.raises(fr.DataError, match=message):
        fr.explain(X, y, **roles(Z))
