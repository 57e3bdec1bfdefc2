"""SFA against the likelihoods as published, and on tables whose truth is known."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import combine_pvalues, norm

import frontrank as fr
from frontrank.frontiers.stochastic.averaged.sample import Units
from frontrank.frontiers.stochastic.swings import same_slopes
from frontrank.units.technologies.sfa import Sfa
from tests.noise.worlds import coverage, farm_panel, farms, mixed_farms, true_scores


def sfa(X, y, orientation="output", **options):
    return fr.efficiency(X, y, "sfa", orientation=orientation, **options)


def estimates(result):
    return result.details["coefficients"].set_index("term")["estimate"]


def truncated_normal(residuals, sigma_u, sigma_v, mu=0.0):
    """Stevenson's log-likelihood, which at mu = 0 is that of Aigner, Lovell and Schmidt."""
    sigma, ratio = np.hypot(sigma_u, sigma_v), sigma_u / sigma_v
    return np.sum(
        norm.logpdf(residuals + mu, scale=sigma)
        + norm.logcdf((mu / ratio - residuals * ratio) / sigma)
        - norm.logcdf(mu / sigma_u)
    )


def exponential(residuals, sigma_u, sigma_v):
    tail = norm.logcdf(-residuals / sigma_v - sigma_v / sigma_u)
    return np.sum(tail + residuals / sigma_u + (sigma_v / sigma_u) ** 2 / 2 - np.log(sigma_u))


@pytest.mark.parametrize("n", [25, 80])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("law", "likelihood"), [("half-normal", truncated_normal), ("exponential", exponential)]
)
def test_a_general_optimiser_finds_nothing_higher(law, likelihood, seed, n):
    X, y, _ = farms(n, seed)
    design, response = np.column_stack([np.ones(n), np.log(X)]), np.log(y.to_numpy())
    result = sfa(X, y, inefficiency=law)
    found, ours = estimates(result).to_numpy(), result.settings["log_likelihood"]

    def loss(point):
        return -likelihood(response - design @ point[:3], *np.exp(point[3:]))

    if found[3] > 0:
        assert -loss([*found[:3], *np.log(found[3:5])]) == pytest.approx(ours, abs=1e-6)
    for noise in (-1.5, -4.0):
        start = [*np.linalg.lstsq(design, response)[0] + [0.2, 0, 0], -1.5, noise]
        bounds = [(-9, 9)] * 3 + [(-6, 1), (-11, 1)]
        assert -minimize(loss, start, bounds=bounds).fun <= ours + 1e-5


def test_context_moves_the_mode_and_errors_come_from_the_hessian():
    X, y, _ = farms(300, scale=0.0)
    rng = np.random.default_rng(4)
    slope = pd.Series(rng.normal(3, 1, 300), name="slope")
    y *= np.exp(-np.abs(rng.normal(0.3 * (slope - 2).clip(0), 0.25)))
    result = sfa(X, y, context=slope, inefficiency="truncated-normal")
    terms = ["intercept", "land", "labour", "sigma_u", "sigma_v", "mu", "mu: slope"]
    table = result.details["coefficients"].set_index("term").loc[terms]

    def value(p):
        residuals = np.log(y) - p[0] - np.log(X) @ p[1:3]
        return truncated_normal(residuals, p[3], p[4], p[5] + p[6] * slope)

    point, steps = table["estimate"].to_numpy(), 1e-4 * np.eye(7)
    assert value(point) == pytest.approx(result.settings["log_likelihood"], abs=1e-8)
    hessian = [
        [sum(i * j * value(point + i * a + j * b) for i in (1, -1) for j in (1, -1)) for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.linalg.inv(np.array(hessian) / -4e-8).diagonal())
    np.testing.assert_allclose(table["standard_error"], errors, rtol=1e-3)
    assert any("rises with slope" in finding for finding in result.findings)


def test_a_panel_with_gaps_has_the_likelihood_of_1992():
    X, y, u = farm_panel(60)
    result = sfa(X, y, period="year")
    found, year = estimates(result), X.index.get_level_values("year").to_numpy()
    residuals = np.log(y) - found["intercept"] - np.log(X) @ found[[*X]]
    residuals -= found["trend"] * (year - 2001)
    path = pd.Series(np.exp(-found["eta"] * (year - 2005)), X.index)
    w = np.linspace(0, 2.5, 20_001)
    total = 0.0
    for _, own in residuals.groupby("farm"):
        noise = own.to_numpy()[:, None] + path[own.index].to_numpy()[:, None] * w
        density = norm.pdf(noise, scale=found["sigma_v"]).prod(axis=0)
        total += np.log(np.trapezoid(density * 2 * norm.pdf(w, scale=found["sigma_u"]), w))
    assert result.settings["log_likelihood"] == pytest.approx(total, abs=1e-4)
    assert found["trend"] == pytest.approx(0.03, abs=0.02)
    assert found["eta"] == pytest.approx(0.1, abs=0.05)
    assert np.abs(1 / result.table["score"] - np.exp(-u)).mean() < 0.04


@pytest.mark.parametrize("orientation", ["input", "output"])
@pytest.mark.parametrize("form", ["cobb-douglas", "translog"])
def test_a_distance_function_ignores_the_columns_order_and_units(form, orientation):
    X, Y, u = mixed_farms(orientation, 300, size=1.0)
    result = sfa(X, Y, orientation, form=form)
    other = sfa(X[["labour", "land"]] * [1e6, 1e-3], Y[["milk", "grain"]], orientation, form=form)
    pd.testing.assert_frame_equal(result.table, other.table, atol=1e-6)
    scaled = X if orientation == "input" else Y
    assert estimates(result)[[*scaled]].sum() == pytest.approx(-1)
    np.testing.assert_allclose(
        result.details["targets"][[*scaled]], scaled.mul(result.table["score"], axis=0)
    )
    if form == "translog":
        assert np.abs(np.log(result.table["score"] / true_scores(u, orientation))).mean() < 0.06
        returns = result.details["elasticities"]["elasticity"].iloc[-1]
        assert returns == pytest.approx(0.8, abs=0.04)


def test_each_units_elasticities_are_the_frontiers_slopes():
    X, y, _ = farms()
    result = sfa(X, y, form="translog")
    moved = sfa(X * [1, np.exp(1e-6)], y, form="translog", reference=(X, y))
    heights = [each.details["residuals"]["frontier"] for each in (result, moved)]
    slopes = result.details["unit_elasticities"]["labour"]
    np.testing.assert_allclose(np.log(heights[1] / heights[0]) / 1e-6, slopes, atol=1e-5)


def test_constant_returns_make_the_orientations_agree():
    X, y, _ = farms(weights=(0.6, 0.4))
    inward, outward = (sfa(X, y, side, rts="crs") for side in ("input", "output"))
    np.testing.assert_allclose(inward.table["score"] * outward.table["score"], 1, atol=1e-6)
    assert estimates(outward)[[*X]].sum() == pytest.approx(1)


def test_a_fixed_input_is_a_regressor_that_keeps_its_value():
    X, y, _ = farms()
    result = sfa(X, y, "input", fixed="land")
    swapped = sfa(X["labour"], pd.concat([y, 1 / X["land"]], axis=1), "input")
    np.testing.assert_allclose(result.table["score"], swapped.table["score"], atol=1e-6)
    np.testing.assert_array_equal(result.details["targets"]["land"], X["land"])


def test_residuals_that_lean_the_wrong_way():
    X, y, u = farms(scale=0.15)
    result = sfa(X, y * np.exp(2 * u))
    assert "lean the wrong way" in result.findings[0]
    assert result.findings[0] in result.warnings
    assert (result.table["score"] == 1).all()
    assert (result.table["upper"] > 1.05).all()
    assert result.table["averaged"].corr(result.details["residuals"]["residual"]) < -0.9


def test_a_table_without_noise_gets_the_deterministic_frontier():
    X, y, u = farms(noise=0.0)
    result = sfa(X, y)
    assert "no noise" in result.warnings[0]
    assert np.abs(np.log(result.table["score"]) - u).mean() < 0.03
    assert result.details["residuals"]["residual"].max() < 1e-5


def test_intervals_cover_in_small_tables():
    covered, ranked = [], []
    for seed in range(30):
        X, y, u = farms(40, seed, noise=0.15)
        table, rank = sfa(X, y).table, u.argsort().argsort() + 1
        covered.append(coverage(table, np.exp(u)))
        ranked.append(((table["rank_best"] <= rank) & (rank <= table["rank_worst"])).mean())
    assert 0.9 < np.mean(covered) < 0.98
    assert 0.92 < np.mean(ranked) < 0.99


def test_zeros_have_a_level_of_their_own():
    X, y, u = farms(200, noise=0.05)
    y[:40] *= 0.7 / X["labour"][:40] ** 0.3
    X.loc[:39, "labour"] = 0.0
    X["organic"] = np.arange(200) % 2
    result = sfa(X, y)
    assert np.abs(np.log(result.table["score"]) - u).mean() < 0.05
    assert {"labour is 0", "organic is 0"} <= {*estimates(result).index}


def test_copies_of_a_column_change_no_score():
    X, y, _ = farms()
    result = sfa(X.assign(acres=2.47 * X["land"]), y)
    np.testing.assert_allclose(result.table["score"], sfa(X, y).table["score"], atol=1e-6)
    assert estimates(result)[["land", "acres", "labour"]].isna().tolist() == [True, True, False]


def test_a_slipped_decimal_is_named():
    X, y, _ = farms(60)
    y[7] *= 100
    result = sfa(X, y)
    assert result.findings[0].startswith("Check 7")
    assert result.table["score_without_suspects"].mean() > 1.1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"land": -1.0}, {}, "negative values in column 'land'"),
        ({"land": 0.0}, {}, "is it a gap"),
        ({"land": 0.0}, {"orientation": "input"}, "the score multiplies"),
        ({}, {"orientation": "directional"}, 'no measure="directional"'),
        ({}, {"rts": "drs"}, 'rts="drs"'),
        ({}, {"super_efficiency": True}, "none can be left out"),
        ({}, {"bootstrap": 200}, "bootstrap"),
        ({}, {"scale_efficiency": True}, "Scale efficiency needs"),
        ({}, {"panel": "decay"}, "needs a panel"),
        ({}, {"panel": "decay", "frontier": "own"}, "through all periods"),
        ({}, {"second_order": "lands"}, "Did you mean 'land'"),
        ({}, {"context": np.ones(120)}, "same for all units"),
    ],
)
def test_refusals(change, options, message):
    X, y, _ = farms()
    for name, value in change.items():
        X.loc[3, name] = value
    with pytest.raises(fr.DataError, match=message):
        sfa(X, y, **options)


def test_what_only_models_with_noise_take():
    X, y, _ = farms(10)
    for options in ({"form": "translog"}, {"context": y}, {"frontier": "shifting"}):
        with pytest.raises(fr.DataError, match='model="sfa"'):
            fr.efficiency(X, y, **options)
    with pytest.raises(fr.DataError, match="Too few units"):
        sfa(X, y, form="translog")
    with pytest.raises(fr.DataError, match="passes through every unit"):
        sfa(X, X.prod(axis=1))


def test_analyse_takes_a_panel_with_context():
    X, y, u = farm_panel()
    context = pd.Series(u, X.index, name="slope").round(1)
    result = fr.analyse(X, y, model="sfa", period="year", context=context, keep=1)
    alone = sfa(X, y, "input", period="year", context=context)
    pd.testing.assert_frame_equal(*(each.table[["score", "lower"]] for each in (result, alone)))
    assert not any("not measured" in finding for finding in result.findings)


def test_swinging_harvests_do_not_turn_size_into_lasting_waste():
    rng = np.random.default_rng(5)
    index = pd.MultiIndex.from_product([range(60), range(8)], names=["farm", "year"])
    size = pd.Series(np.repeat(rng.lognormal(0, 0.8, 60), 8), index)
    land = size * rng.lognormal(0, 0.05, 480) * np.exp(rng.exponential(0.1, 480))
    crop = size * rng.lognormal(0, 0.3, 480)
    default, asked = (
        sfa(land.rename("land"), crop.rename("crop"), "input", period="year", **options)
        for options in ({}, {"panel": "decay"})
    )
    assert np.corrcoef(np.log(size), asked.table["score"])[0, 1] < -0.8
    assert any("may pass for lasting inefficiency" in each for each in asked.warnings)
    assert default.settings["swings"] == "set no slopes"
    assert abs(np.corrcoef(np.log(size), default.table["score"])[0, 1]) < 0.15
    assert default.settings["panel"] == "independent"
    assert default.table["score"].mean() > 0.8


@pytest.mark.parametrize("years", [4, 7, 10])
@pytest.mark.parametrize("growth", [0.0, 0.02])
def test_inputs_that_never_swing_leave_the_frontier_to_the_units_means(years, growth):
    X, y, u = farms(40, noise=0.0, size=1.0)
    index = pd.MultiIndex.from_product([X.index, range(years)], names=["farm", "year"])
    X = X.reindex(index, level="farm").mul(np.exp(growth * index.codes[1].astype(float)), axis=0)
    y = y.reindex(index, level="farm") * np.random.default_rng(1).lognormal(0, 0.02, len(index))
    result = sfa(X, y, "input", period="year")
    assert result.settings["swings"] == "set no slopes"
    assert np.abs(result.table["score"] - np.exp(-u / 0.8).repeat(years)).mean() < 0.06


def test_too_few_units_to_test_their_swings_get_no_lasting_inefficiency():
    rng = np.random.default_rng(5)
    index = pd.MultiIndex.from_product([range(4), range(10)], names=["farm", "year"])
    size = pd.Series(np.repeat([1.0, 2.0, 4.0, 8.0], 10), index)
    X = pd.DataFrame({name: size * rng.lognormal(0, 0.05, 40) for name in ("land", "labour")})
    crop = (size * rng.lognormal(0, 0.15, 40)).rename("crop")
    default, asked = (sfa(X, crop, "input", period="year", panel=each) for each in (None, "decay"))
    assert asked.table["score"].min() < 0.4 < 0.6 < default.table["score"].min()
    assert default.settings["panel"] == "independent"
    assert any("so few units" in each for each in default.findings)
    assert not any("so few units" in each for each in asked.findings)


@pytest.mark.parametrize("form", ["cobb-douglas", "translog"])
@pytest.mark.parametrize("units", [5, 6, 8, 12])
def test_a_lasting_inefficiency_by_default_has_had_its_swings_tested(form, units):
    rng = np.random.default_rng(units)
    index = pd.MultiIndex.from_product([range(units), range(8)], names=["farm", "year"])
    X = pd.DataFrame(rng.lognormal(0, 0.5, (8 * units, 2)), index, ["land", "labour"])[1:]
    crop = (X.prod(axis=1) ** 0.4 * rng.lognormal(0, 0.1, len(X))).rename("crop")
    lasting = np.exp(-abs(rng.normal(0, 0.5, units))).repeat(8)[1:]
    result = sfa(X, crop * lasting, period="year", form=form)
    is_tested = result.details["tests"]["hypothesis"].str.startswith("same slopes").any()
    assert is_tested == (result.settings["panel"] == "decay")


def utilities(seed, swing, several_inputs=False):
    """Cost follows the usual customers and energy, which grow. The weather moves energy alone."""
    rng = np.random.default_rng(seed)
    index = pd.MultiIndex.from_product([range(40), range(6)], names=["firm", "year"])
    usual = rng.lognormal(0, 1, (40, 1, 1)) * rng.lognormal(0, 0.4, (40, 1, 2))
    usual = usual * np.exp(0.03 * np.arange(6))[:, None] * rng.lognormal(0, 0.01, (40, 6, 2))
    usual, u = usual.reshape(-1, 2), abs(rng.normal(0, 0.2, 40)).repeat(6)
    seen = pd.DataFrame(usual * rng.lognormal(0, [0, swing], (240, 2)), index, ["a", "b"])
    size = pd.Series(np.sqrt(usual.prod(axis=1)), index, name="size")
    waste = np.exp(u + rng.normal(0, 0.03, 240))
    return (seen.mul(waste, axis=0), size, u) if several_inputs else (size * waste, seen, u)


@pytest.mark.parametrize("several_inputs", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_one_swinging_column_does_not_bend_the_frontier(seed, several_inputs):
    X, Y, u = utilities(seed, 0.06, several_inputs)
    result, published = (sfa(X, Y, "input", period="year", panel=p) for p in (None, "decay"))
    assert np.abs(published.table["score"] - np.exp(-u)).mean() > 0.07
    assert np.abs(result.table["score"] - np.exp(-u)).mean() < 0.04
    assert abs(estimates(result)["trend"]) < 0.01
    np.testing.assert_allclose(estimates(result)[["a", "b"]].abs(), 0.5, atol=0.1)
    assert any("rests on those differences" in each for each in result.findings)


def test_what_is_left_of_wide_swings_in_a_units_mean_is_no_lasting_waste():
    held = []
    for seed in range(8):
        X, Y, u = utilities(seed, 0.4)
        held.append(coverage(sfa(X, Y, "input", period="year").table, np.exp(-u)))
    assert np.mean(held) > 0.88


def test_a_units_interval_is_the_same_whoever_else_is_scored():
    X, y, _ = farm_panel()
    few, many = (sfa(X[:n], y[:n], period="year", reference=(X, y)).table for n in (12, 100))
    pd.testing.assert_frame_equal(*(each[["lower", "upper"]][:4] for each in (few, many)))


def test_the_test_of_swings_has_its_size():
    rng, units, times = np.random.default_rng(0), Units(np.arange(160) // 4), np.arange(160.0) % 4
    p_values = []
    for _ in range(400):
        x = rng.normal(size=(40, 3)).repeat(4, axis=0) + rng.normal(0, [0, 0.1, 1], (160, 3))
        y = x.sum(axis=1) + times + abs(rng.normal(size=40)).repeat(4) + rng.normal(0, 0.3, 160)
        p_values.append(same_slopes(np.column_stack([y, x]), times[:, None], units).p_value)
    assert 0.025 < np.mean(np.array(p_values) < 0.05) < 0.075


def test_a_panel_whose_swings_tell_and_whose_inefficiency_lasts_gets_the_published_scores():
    X, y, _ = farm_panel()
    default, published = (sfa(X, y, period="year", panel=each) for each in (None, "decay"))
    pd.testing.assert_series_equal(default.table["score"], published.table["score"])
    assert any("about it look like noise" in each for each in default.findings)
    assert not any("Battese" in each for each in default.findings)


def returns_and_test(result):
    returns, error = result.details["elasticities"].iloc[-1][["elasticity", "standard_error"]]
    tests = result.details["tests"].set_index("hypothesis")
    return returns, error, tests.loc["constant returns to scale"]


def unlike_farms(seed, units=30):
    """Constant returns. Farms differ for good in more than their inefficiency."""
    rng = np.random.default_rng([seed, 5])
    index = pd.MultiIndex.from_product([range(units), range(6)], names=["farm", "year"])
    X = rng.lognormal(0, 1, (units, 2)).repeat(6, axis=0) * rng.lognormal(0, 0.1, (6 * units, 2))
    lasting = (rng.normal(0, 0.15, units) - abs(rng.normal(0, 0.3, units))).repeat(6)
    y = np.sqrt(X.prod(axis=1)) * rng.lognormal(lasting, 0.05)
    return pd.DataFrame(X, index, ["land", "labour"]), pd.Series(y, index, name="crop")


@pytest.mark.parametrize("case", ["few rows", "many rows", "panel", "published"])
def test_the_test_of_returns_is_their_estimate_over_its_error(case):
    if case.endswith("rows"):
        (X, y, _), options = farms(15 if case == "few rows" else 200), {}
    else:
        (X, y), options = unlike_farms(0), {"period": "year"}
        options["panel"] = "decay" if case == "published" else None
    returns, error, test = returns_and_test(sfa(X, y, **options))
    assert test["statistic"] == pytest.approx(((returns - 1) / error) ** 2)
    held = returns_and_test(sfa(X, y, rts="crs", **options))[2]
    assert held["p_value"] == pytest.approx(test["p_value"], rel=1e-4)


def test_a_translog_has_constant_returns_only_at_all_sizes():
    X, y, _ = farms(300, weights=(0.6, 0.4), size=1.0)
    sizes = np.log(X).mean(axis=1)
    result = sfa(X, y * np.exp(-0.1 * (sizes - sizes.mean()) ** 2), form="translog")
    returns, error, test = returns_and_test(result)
    assert abs(returns - 1) < 2 * error
    assert test["p_value"] < 0.001


@pytest.mark.parametrize(("units", "tolerance"), [(30, 0.05), (90, 0.1)])
def test_a_panels_errors_are_those_of_leaving_out_each_unit(units, tolerance):
    X, y = unlike_farms(1, units)
    default = sfa(X, y, period="year")
    assert "swings" not in default.settings
    data = default.scores.spans[0].frontier.points
    model = Sfa(orientation="output", trend=True, panel="decay")
    found = []
    for unit in range(units):
        fit = model.fitted(data.take(np.flatnonzero(data.units != unit)), None, 1).fit
        found.append(fit.estimated(fit.terms.published())[0])
    errors = default.details["coefficients"]["standard_error"][1:4]
    np.testing.assert_allclose(errors, np.std(found, axis=0)[1:] * (units - 1) ** 0.5, tolerance)


def test_the_order_of_units_with_the_same_inputs_does_not_change_a_panels_errors():
    X, y = unlike_farms(2, units=150)
    X = np.ceil(np.log(X.groupby("farm").transform("mean")).abs())
    order = np.random.default_rng(0).permutation(len(y))
    one, other = (
        sfa(X.iloc[rows], y.iloc[rows], period="year", slacks=False)
        for rows in (slice(None), order)
    )
    assert one.settings["standard_errors"] == "jackknife of units"
    errors = (each.details["coefficients"]["standard_error"] for each in (one, other))
    np.testing.assert_allclose(*errors, rtol=1e-4)


def test_a_rate_of_decay_that_runs_away_is_not_reported_as_known():
    land = [54, 59, 340, 238, 166, 129, 34, 24, 98, 159, 40, 73, 29, 26]
    labour = np.repeat([65, 103, 259, 148, 121, 200, 153], 2)
    crop = [50, 49, 162, 173, 157, 138, 51, 60, 98, 79, 96, 88, 58, 48]
    index = pd.MultiIndex.from_product([range(7), range(2)], names=["farm", "year"])
    X = pd.DataFrame({"land": land, "labour": labour}, index)
    result = sfa(X, pd.Series(crop, index), "input", period="year")
    eta = result.details["coefficients"].set_index("term").loc["eta"]
    assert eta["estimate"] < -10
    assert eta["p_value"] > 0.5
    assert "a rate that these data cannot tell" in " ".join(result.findings)


def test_a_panels_errors_hold_where_noise_lasts_too():
    misses = []
    for seed in range(30):
        results = (sfa(*unlike_farms(seed), period="year", panel=p) for p in (None, "decay"))
        misses.append([returns_and_test(each)[2]["p_value"] < 0.05 for each in results])
    ours, published = np.mean(misses, axis=0)
    assert ours <= 0.1 < published


def test_a_lasting_context_is_not_credited_with_all_that_lasts():
    p_values = []
    for seed in range(12):
        X, y = unlike_farms(seed)
        slope = pd.Series(np.random.default_rng(seed).normal(size=30).repeat(6), X.index, name="z")
        tests = sfa(X, y, period="year", context=slope).details["tests"].set_index("hypothesis")
        p_values.append(tests.loc["context has no effect", "p_value"])
    assert np.median(p_values) > 0.25


@pytest.mark.parametrize("form", ["cobb-douglas", "translog"])
def test_the_states_own_trends_do_not_bend_their_frontier(form):
    states = fr.load_example("us_states_1970_1986").set_index("year", append=True)
    X, y = states.drop(columns="gross_product"), states["gross_product"]
    result = sfa(X, y, period="year", form=form)
    means = np.log(states).groupby("state").mean()
    slopes = np.linalg.lstsq(means[[*X]].assign(one=1), means["gross_product"])[0]
    assert returns_and_test(result)[0] == pytest.approx(slopes[:-1].sum(), abs=0.02)
    assert result.table["score"].max() < 2
    assert "Tests at the 5% level chose" in result.methodology[0]
    assert "jackknife" in result.methodology[0]


def partly_lasting(seed, lasting, passing):
    index = pd.MultiIndex.from_product([range(40), range(6)], names=["farm", "year"])
    X, y, _ = farms(240, seed, 0.07, 0.0, size=1.0)
    rng = np.random.default_rng([seed, 2])
    u = abs(rng.normal(0, lasting, 40)).repeat(6) + abs(rng.normal(0, passing, 240))
    return X.set_axis(index), (y * np.exp(-u)).set_axis(index), u


@pytest.mark.parametrize(
    ("lasting", "passing", "words"),
    [(0.0, 0.3, "Each row has its own"), (0.2, 0.25, "The rest comes and goes")],
)
def test_a_panel_learns_how_much_inefficiency_lasts(lasting, passing, words):
    errors, held = [], []
    for seed in range(4):
        X, y, u = partly_lasting(seed, lasting, passing)
        default, published = (sfa(X, y, period="year", panel=each) for each in (None, "decay"))
        assert any(words in each for each in default.findings)
        tables = default.table, published.table
        errors.append([np.abs(1 / each["score"] - np.exp(-u)).mean() for each in tables])
        held.append(coverage(default.table, np.exp(u)))
        # The frontier leaves the noise a mean of 0.
        residuals = default.details["residuals"]
        assert abs((residuals["residual"] + residuals["inefficiency"]).mean()) < 0.01
    ours, theirs = np.mean(errors, axis=0)
    assert ours < min(0.06, theirs / 2)
    assert np.mean(held) > 0.92


def test_the_test_of_inefficiency_is_not_the_one_that_chose_the_model():
    X, y, _ = partly_lasting(0, 0.2, 0.25)
    found = sfa(X, y, period="year").details["tests"].set_index("hypothesis")["p_value"]
    tests = [sfa(X, y, period="year", panel=p).details["tests"] for p in ("decay", "independent")]
    joined = combine_pvalues([each["p_value"][0] for each in tests]).pvalue
    assert found["no inefficiency"] == pytest.approx(joined, rel=1e-6, abs=0)


def test_a_reference_scores_passing_inefficiency_too():
    X, y, _ = partly_lasting(0, 0.2, 0.25)
    whole = sfa(X, y, period="year")
    some = sfa(X[:30], y[:30], period="year", reference=(X, y))
    assert whole.settings["lasting_share"] == pytest.approx(0.2 / 0.45, abs=0.15)
    pd.testing.assert_series_equal(some.table["score"], whole.table["score"][:30])


@pytest.mark.parametrize("seed", [6, 73])
def test_an_outlier_at_the_edge_of_context_does_not_close_the_intervals(seed):
    X, y, u = farms(40, seed, 0.25, 0.1)
    slope = pd.Series(np.random.default_rng([seed, 3]).random(40), name="slope")
    extra = 0.3 * (slope == slope.max())
    table = sfa(X, y * np.exp(-extra), context=slope).table
    assert np.exp(u + extra).between(table["lower"], table["upper"]).mean() > 0.8


def test_context_does_not_take_all_inefficiency_by_chance():
    biases = []
    for seed in range(12):
        X, y, u = farms(50, seed, noise=0.2)
        slope = pd.Series(np.random.default_rng([seed, 3]).normal(size=50), name="slope")
        y, u = y * np.exp(u), u * np.exp(0.3 * slope)
        default = sfa(X, y * np.exp(-u), context=slope)
        if "random_part" in default.settings:
            free = sfa(X, y * np.exp(-u), context=slope, inefficiency="truncated-normal")
            assert "random_part" not in free.settings
            assert any("almost wholly to context" in each for each in default.findings)
            biases.append(
                [(1 / each.table["score"] - np.exp(-u)).mean() for each in (default, free)]
            )
    ours, theirs = np.median(biases, axis=0)
    assert abs(ours) < theirs - 0.04


def test_inefficiency_that_context_really_sets_stays_with_it():
    X, y, _ = farms(200, noise=0.05, scale=0.0)
    slope = pd.Series(np.random.default_rng(1).normal(size=200), name="slope")
    u = (0.2 * slope).clip(0)
    scores = sfa(X, y * np.exp(-u), context=slope).table["score"]
    assert np.abs(1 / scores - np.exp(-u)).mean() < 0.02


def test_by_default_some_unit_comes_near_the_frontier():
    rng = np.random.default_rng(8)
    x, z = rng.lognormal(0, 1, 40), rng.random(40)
    y = x * np.exp(rng.normal(0, 0.1, 40) - abs(rng.normal(0, 0.25, 40)) * (0.5 + z))
    given = {"orientation": "input", "context": pd.Series(z, name="z")}
    assert sfa(x, y, inefficiency="truncated-normal", **given).table["score"].max() < 0.7
    found = sfa(x, y, **given)
    assert found.settings["typical_mode"] == 0
    assert found.table["score"].max() > 0.9


@pytest.mark.parametrize(("mode", "n", "is_held"), [(0.0, 100, True), (0.3, 400, False)])
def test_with_context_the_frontier_rises_only_on_clear_evidence(mode, n, is_held):
    X, y, _ = farms(n, 7, noise=0.03 if mode else 0.2, scale=0.0)
    rng = np.random.default_rng(7)
    slope = pd.Series(rng.random(n), name="slope")
    u = abs(rng.normal(mode * (0.5 + slope), 0.25 - mode / 3))
    default, free = (
        sfa(X, y * np.exp(-u), context=slope, inefficiency=law)
        for law in (None, "truncated-normal")
    )
    bias = [(1 / each.table["score"] - np.exp(-u)).mean() for each in (default, free)]
    assert ("typical_mode" in default.settings) == is_held
    assert abs(bias[0]) < 0.05
    assert bias[1] < -0.1 if is_held else bias[1] == bias[0]


@pytest.mark.parametrize("model", ["sfa", "stoned"])
@pytest.mark.parametrize("law", ["exponential", "uniform"])
def test_intervals_hold_under_another_law(model, law):
    held, trusting = [], []
    for seed in range(3):
        X, y, _ = farms(250, seed, noise=0.03, scale=0.0)
        rng = np.random.default_rng(seed)
        u = rng.exponential(0.25, 250) if law == "exponential" else rng.uniform(0, 0.7, 250)
        default, named = (
            fr.efficiency(X, y * np.exp(-u), model, orientation="output", inefficiency=each).table
            for each in (None, "half-normal")
        )
        pd.testing.assert_series_equal(default["score"], named["score"])
        held.append(coverage(default, np.exp(u)))
        trusting.append(coverage(named, np.exp(u)))
    assert np.mean(held) > max(0.9, np.mean(trusting) + 0.02)


def test_a_panels_intervals_follow_bends_too():
    X, y, u = farms(80, noise=0.0)
    y *= np.exp(-0.3 * np.log(X["land"] / X["labour"]) ** 2)
    index, rows = (
        pd.MultiIndex.from_product([X.index, range(4)], names=["farm", "year"]),
        np.arange(80).repeat(4),
    )
    X, y, u = X.iloc[rows].set_axis(index), y.iloc[rows].set_axis(index), u[rows]
    y *= np.random.default_rng(1).lognormal(0, 0.05, len(y))
    assert coverage(sfa(X, y, period="year").table, np.exp(u)) > 0.9


def test_intervals_follow_bends_that_the_form_lacks():
    X, y, u = farms(1200, noise=0.02)
    y *= np.exp(-0.3 * np.log(X["land"] / X["labour"]) ** 2)
    table = sfa(X, y).table
    errors = [np.abs(1 / table[name] - np.exp(-u)).mean() for name in ("averaged", "score")]
    assert errors[0] < errors[1] / 3
    assert coverage(table, np.exp(u)) > 0.92
    assert table["score"].rank().between(table["rank_best"], table["rank_worst"]).all()


@pytest.mark.parametrize(("rows", "has_room"), [(11, False), (12, True)])
def test_a_translog_is_advised_only_if_it_can_be_fitted(rows, has_room):
    X, y, _ = farms(rows, noise=0.01, scale=0.01)
    warnings = sfa(X, y * np.exp(-(np.log(X["land"] / X["labour"]) ** 2))).warnings
    (bends,) = (each for each in warnings if "bends more" in each)
    assert ("translog" in bends) == has_room
    with nullcontext() if has_room else pytest.raises(fr.DataError, match="Too few units"):
        sfa(X, y, form="translog")


def test_a_share_beside_the_rest_is_never_all():
    X, y, _ = partly_lasting(0, 3.0, 0.0)
    findings = " ".join(sfa(X, y, period="year").findings)
    assert "over 99% is inefficiency and the rest noise" in findings
    assert "A test finds lasting inefficiency (p < 0.001)" in findings
