"""Scores from the averaged frontiers, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from tests.noise.worlds import coverage, farm_panel, farms, mixed_farms, true_scores


def scored(X, y, orientation="output", **options):
    return fr.efficiency(X, y, "consensus", orientation=orientation, **options)


def error(result, u):
    """In logs, so that both orientations read alike."""
    return np.abs(np.abs(np.log(result.table["score"].to_numpy())) - u).mean()


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_several_columns_on_both_sides(orientation):
    X, Y, u = mixed_farms(orientation)
    result = scored(X, Y, orientation)
    table = result.table
    assert (table["score"] < 1).all() if orientation == "input" else (table["score"] > 1).all()
    assert error(result, u) < 0.75 * error(fr.efficiency(X, Y, orientation=orientation), u)
    assert coverage(table, true_scores(u, orientation)) > 0.88
    assert pd.Series(u).rank().between(table["rank_best"], table["rank_worst"]).mean() > 0.9


@pytest.mark.parametrize(("noise", "low", "high"), [(0, 0, 0.03), (0.1, 0.1, 0.4), (0.4, 0.6, 1)])
def test_the_share_of_noise_is_learnt(noise, low, high):
    X, y, _ = farms(600, noise=noise)
    assert low <= scored(X, y).details["split"]["estimate"][0] <= high


def test_a_bottleneck_is_not_taken_for_noise():
    X, _, u = farms(200)
    y = X.min(axis=1) * np.exp(-u)
    formula = fr.efficiency(X, y, "sfa", orientation="output")
    assert error(scored(X, y), u) < 0.4 * error(formula, u)


def test_the_best_mix_may_change_with_size():
    rng = np.random.default_rng(0)
    size, mix = rng.uniform(-1, 1, (2, 300))
    u = np.abs(rng.normal(0, 0.2, 300))
    X = np.exp((size + 0.4 * size * mix + u)[:, None] + np.outer(mix, [1, -1]))
    result = scored(X, np.exp(size), "input")
    assert result.details["shapes"]["shape"][0].endswith("wrinkled")
    assert error(result, u) < 0.04


def test_units_in_two_camps():
    X, y, _ = farms(400, noise=0.08, scale=0)
    rng = np.random.default_rng(1)
    u = np.abs(rng.normal(0.5 * (rng.random(400) < 0.5), 0.1))
    result = scored(X, y * np.exp(-u))
    assert error(result, u) < 0.06
    assert coverage(result.table, np.exp(u)) > 0.85


def test_units_and_the_order_of_columns_change_nothing():
    X, Y, _ = mixed_farms("input", 60)
    moved = scored(X.iloc[:, ::-1] * [1e6, 1e-3], Y.iloc[:, ::-1] * 7, "input")
    pd.testing.assert_frame_equal(scored(X, Y, "input").table, moved.table, rtol=1e-5)


def test_a_cost_frontier_allows_for_prices():
    table, _, u = farms(150, weights=(1, 1, 1), size=0)
    prices, crop = table.iloc[:, :2], table.iloc[:, 2]
    cost = (crop**0.8 * prices["land"] ** 0.7 * prices["labour"] ** 0.3 * np.exp(u)).rename("cost")
    result = scored(cost, crop, "input", prices=prices)
    assert error(result, u) < 0.03 < 0.08 < error(scored(cost, crop, "input"), u)
    np.testing.assert_allclose(result.table["best_cost"], cost * result.table["score"])


def test_a_fixed_input_is_not_scaled():
    X, y, u = farms(150, noise=0, scale=0)[:2] + farms(150, 1)[2:]
    X["labour"] *= np.exp(u)
    result = scored(X, y, "input", fixed="land")
    assert error(result, u) < 0.03
    np.testing.assert_array_equal(result.details["targets"]["land"], X["land"])


def test_constant_returns_count_a_poor_size_and_agree_between_the_sides():
    X, y, u = farms(150, noise=0.02, weights=(0.6, 0.4))
    by_input, by_output = (scored(X, y, each, rts="crs") for each in ("input", "output"))
    np.testing.assert_allclose(by_input.table["score"], 1 / by_output.table["score"])
    assert error(by_input, u) < 0.035
    size = np.log(X).mean(axis=1)
    crowded = y * np.exp(-0.4 * size)
    assert scored(X, crowded, rts="crs").table["score"].corr(size) > 0.5
    assert abs(scored(X, crowded).table["score"].corr(size)) < 0.25


@pytest.mark.parametrize("columns_with_zeros", [1, 3])
def test_constant_returns_take_outputs_that_some_units_lack(columns_with_zeros):
    rng = np.random.default_rng(0)
    outputs = rng.lognormal(0, 1, (150, 1)) * rng.lognormal(0, 0.5, (150, 3))
    for column in range(columns_with_zeros):
        outputs[column::7, column] = 0
    u = np.abs(rng.normal(0, 0.25, 150))
    cost = outputs @ [1, 2, 0.5] * np.exp(u + rng.normal(0, 0.03, 150))
    scores = fr.analyse(cost, outputs, rts="crs").table["consensus"]
    assert np.abs(scores - np.exp(-u)).mean() < 0.04
    rescaled = fr.efficiency(cost, outputs * [1000, 1, 0.1], model="consensus", rts="crs")
    np.testing.assert_allclose(rescaled.table["score"], scores, atol=1e-4)


def test_context_is_not_held_against_a_unit():
    X, y, u = farms(200, noise=0.03)
    hills = pd.Series(np.arange(200) % 2, name="hills")
    y *= np.exp(-0.4 * hills)
    assert error(scored(X, y, context=hills), u) < 0.4 * error(scored(X, y), u)


def test_a_panel_tells_what_lasts_from_noise():
    X, y, u = farm_panel(80, decay=0)
    result, apart = (scored(X, y, period="year", frontier=each) for each in (None, "own"))
    scatter = [(np.log(each.table["score"]) - u).std() for each in (result, apart)]
    assert scatter[0] < 0.8 * scatter[1]
    assert coverage(result.table, np.exp(u)) > 0.85
    shuffled = np.random.default_rng(0).permutation(len(y))
    again = scored(X.iloc[shuffled], y.iloc[shuffled], period="year").table
    pd.testing.assert_frame_equal(again, result.table.iloc[shuffled].reset_index(drop=True))


@pytest.mark.parametrize("lasts", [True, False])
def test_a_panel_shows_how_much_inefficiency_lasts(lasts):
    index = pd.MultiIndex.from_product([range(60), range(8)], names=["farm", "year"])
    errors, parts = [], []
    for seed in range(4):
        X, y, _ = farms(480, seed, scale=0)
        u = np.abs(np.random.default_rng([seed, 1]).normal(0, 0.3, 480))
        u = u[index.codes[0]] if lasts else u
        result = scored(X.set_axis(index), (y * np.exp(-u)).set_axis(index), period="year")
        (sentence,) = (each for each in result.findings if "inefficiency lasts" in each)
        errors.append(error(result, u))
        parts.append(int(sentence.split()[1].rstrip("%")))
    assert np.mean(parts) > 85 if lasts else np.mean(parts) < 10
    assert np.mean(errors) < (0.045 if lasts else 0.1)


def test_a_pooled_panel_does_not_bend_the_frontier_to_each_unit():
    X, y, _ = farms(25)
    index = pd.MultiIndex.from_product([range(25), range(8)], names=["farm", "year"])
    rng, rows = np.random.default_rng(0), index.codes[0]
    X = X.iloc[rows].set_axis(index) * rng.lognormal(0, 0.02, (200, 2))
    y = y.iloc[rows].set_axis(index) * rng.lognormal(0, 0.02, 200)
    declared = scored(X, y, period="year", frontier="pooled")
    for result in declared, scored(X.to_numpy(), y.to_numpy()):
        assert not result.details["shapes"]["shape"].str.endswith("wrinkled").any()


def test_bad_harvests_do_not_make_large_farms_look_wasteful():
    X, y, _ = farms(50, noise=0, scale=0.1, size=1, weights=(0.5, 0.5))
    index = pd.MultiIndex.from_product([range(50), range(6)], names=["farm", "year"])
    rng, rows = np.random.default_rng(0), index.codes[0]
    X = X.iloc[rows].set_axis(index) * rng.lognormal(0, 0.03, (300, 2))
    y = y.iloc[rows].set_axis(index) * rng.lognormal(0, 0.25, 300)
    scores = scored(X, y, "input", period="year").table["score"]
    assert scores.mean() > 0.7
    assert abs(np.corrcoef(scores, np.log(X).sum(axis=1))[0, 1]) < 0.4


def test_outliers_keep_their_places_and_spare_the_rest():
    X, y, u = farms(150, noise=0.05)
    y[:2] *= [30, 1 / 30]
    result = scored(X, y)
    scores = result.table["score"]
    assert (scores.idxmin(), scores.idxmax()) == (0, 1)
    assert np.abs(np.log(scores) - u)[2:].mean() < 0.06
    assert any(each.startswith("Check") for each in result.warnings)


def test_units_that_all_lie_on_one_frontier_score_1():
    X, y, _ = farms(40, noise=0, scale=0)
    np.testing.assert_allclose(scored(X, y).table[["score", "lower", "upper"]], 1, atol=0.01)


def test_a_long_table():
    X, y, u = farms(5000)
    assert 0.92 < coverage(scored(X, y, slacks=False).table, np.exp(u)) < 0.98


X, Y, _ = farms(30)


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (X[:9], Y[:9], {}, "takes 10 rows, not 9"),
        (X, Y * (Y.index > 0), {}, "Every output that the score multiplies is 0"),
        (X, 0 * Y + 1, {}, "do not differ in crop"),
        (0 * X + 1, Y, {}, "do not differ in land and labour"),
        (X, Y, {"rts": "drs"}, "learns the returns to scale"),
        (X["land"], Y, {"rts": "crs"}, "three or more columns"),
        (X.mul(Y.index > 0, axis=0), Y, {"rts": "crs"}, "Every input is 0 for"),
        (X, Y, {"reference": (X, Y)}, "takes no reference"),
    ],
)
def test_refusals(X, y, options, message):
    with pytest.raises(fr.DataError, match=message):
        scored(X, y, **options)
