import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import shap
from scipy.stats import spearmanr

from frontrank.forecast import cells, shapley, training, trees
from frontrank.forecast.cells import BATCH, HIDDEN_UNITS
from frontrank.forecast.networks import CELLS, initial_weights, layers, predict
from frontrank.forecast.ranking import Importances, leading, rank_features
from frontrank.forecast.windows import Training


def random_network(kind, features, window=3, examples=6):
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.3, len(initial_weights(kind, window, features, rng)))
    return np.float32(weights), np.float32(rng.normal(size=(examples, window, features)))


def parts(kind, weights, features):
    inputs, recurrent, readout = layers(CELLS[kind].gates, features, weights)
    return inputs[:-1], inputs[-1], recurrent, readout, weights[-1]


def textbook_output(kind, weights, window):
    return equations(kind, parts(kind, weights, window.shape[1]), window.astype(float), np)


def equations(kind, parts, window, xp):
    inputs, bias, recurrent, readouts, output = parts
    hidden = memory = xp.zeros(HIDDEN_UNITS)
    for values, readout in zip(window, readouts, strict=True):
        x = (values @ inputs + bias).reshape(-1, HIDDEN_UNITS)
        h = (hidden @ recurrent).reshape(-1, HIDDEN_UNITS)
        gates = 1 / (1 + xp.exp(-x - h))
        if kind == "rnn":
            hidden = xp.tanh(x[0] + h[0])
        elif kind == "gru":
            hidden = (1 - gates[1]) * xp.tanh(x[2] + gates[0] * h[2]) + gates[1] * hidden
        else:
            memory = gates[1] * memory + gates[0] * xp.tanh(x[2] + h[2])
            hidden = gates[3] * xp.tanh(memory)
        output = output + readout @ hidden
    return output


def test_tanh_is_near_the_c_librarys_everywhere():
    points = np.float32([*np.linspace(-12, 12, 4001), 1e-20, 1e30, -np.inf])
    np.testing.assert_allclose([*map(cells.tanh, points)], np.tanh(points), rtol=1e-6)


@pytest.mark.parametrize("kind", CELLS)
def test_training_agrees_with_automatic_differentiation_and_optax(kind):
    weights, windows = random_network(kind, 4, examples=50)
    rng = np.random.default_rng(1)
    labels, order = np.float32(rng.normal(size=50)), rng.integers(50, size=(6, BATCH))
    strengths, adam = training.penalty_strengths(kind, 50), optax.adam(1e-3)

    def loss(theirs, windows, labels):
        inputs, _, recurrent, readout, _ = theirs
        outputs = jax.vmap(lambda window: equations(kind, theirs, window, jnp))(windows)
        lassos = [jnp.linalg.norm(each, axis=1).sum() for each in (inputs, readout)]
        penalties = jnp.array([*lassos, (recurrent**2).sum()])
        return ((outputs - labels) ** 2).mean() + strengths @ penalties

    @jax.jit
    def update(theirs, state, windows, labels):
        change, state = adam.update(jax.grad(loss)(theirs, windows, labels), state)
        return optax.apply_updates(theirs, change), state

    theirs = parts(kind, weights.copy(), 4)
    state, moments = adam.init(theirs), np.zeros((2, len(weights)), np.float32)
    for rows in order:
        theirs, state = update(theirs, state, windows[rows], labels[rows])
    for done in (0, 3):
        batches = order[done : done + 3]
        gates = CELLS[kind].gates
        training.run_epoch(gates, strengths, weights, moments, done, batches, windows, labels)
    # Adam's steps hide the gradient's size, which its running mean shows.
    for ours, expected in [(weights, theirs), (moments[0], state[0].mu)]:
        np.testing.assert_allclose(ours, np.hstack([each.ravel() for each in expected]), atol=2e-6)


@pytest.mark.parametrize("kind", ["rnn", "lstm", "gru"])
def test_cells_follow_their_equations(kind):
    weights, windows = random_network(kind, 4, examples=BATCH + 5)
    expected = [textbook_output(kind, weights, window) for window in windows]
    np.testing.assert_allclose(predict(kind, weights, windows), expected, atol=1e-5)


def test_exact_values_agree_with_the_shap_package():
    weights, windows = random_network("gru", 4)

    def game(masks):
        return np.array([textbook_output("gru", weights, windows[0] * mask) for mask in masks])

    explainer = shap.KernelExplainer(game, np.zeros((1, 4)))
    expected = explainer.shap_values(np.ones(4), l1_reg=False, silent=True)
    values = shapley.shapley_values("gru", weights, windows[:1], shapley.all_coalitions(4))
    np.testing.assert_allclose(values[0], expected, atol=1e-5)


def test_sampled_values_add_up_and_are_near_the_exact_ones():
    weights, windows = random_network("lstm", 11)
    sampled = shapley.choose_coalitions(11, np.random.default_rng(0))
    assert len(sampled.members) < 2**11
    values = shapley.shapley_values("lstm", weights, windows, sampled)
    outputs = np.array([textbook_output("lstm", weights, each) for each in windows])
    at_mean = textbook_output("lstm", weights, 0 * windows[0])
    np.testing.assert_allclose(values.sum(axis=1), outputs - at_mean, atol=1e-5)
    exact = shapley.shapley_values("lstm", weights, windows, shapley.all_coalitions(11))
    assert spearmanr(values.ravel(), exact.ravel()).statistic > 0.99


def test_reversed_orders_make_pairwise_interactions_exact():
    rng = np.random.default_rng(0)
    pairs = rng.normal(size=(12, 12))
    members, shares = shapley.sampled_coalitions(12, rng)
    payoffs = np.einsum("ci,ij,cj->c", members, pairs, members)
    np.testing.assert_allclose(payoffs @ shares, (pairs.sum(axis=0) + pairs.sum(axis=1)) / 2)


def test_tree_importance_adds_up_a_features_lags():
    windows = np.random.default_rng(0).normal(size=(120, 3, 4)).astype(np.float32)
    training = Training(windows, windows[:, 0, 2] - windows[:, 2, 2], np.empty(0), 0)
    importance = trees.tree_importance(training, seed=1)
    booster = trees.fit_resample(training, np.random.default_rng(1))
    by_column = shap.TreeExplainer(booster).shap_values(windows.reshape(120, -1))
    expected = [np.abs(by_column[:, feature::4].sum(axis=1)).mean() for feature in range(4)]
    np.testing.assert_allclose(importance, expected, atol=1e-6)
    assert importance[2] > 5 * np.delete(importance, 2).max()
    assert not np.array_equal(importance, trees.tree_importance(training, seed=2))


def test_the_rank_sum_adds_the_corrected_rank_to_the_networks_ranks():
    # The second feature is most often second, though the third has the better mean rank.
    rankings = np.array([[1, 2, 3, 4, 5]] * 6 + [[1, 5, 3, 4, 2]] * 4)
    scores = 6.0 - rankings
    networks = {kind: np.array([[4.0, 5, 1, 3, 2]]) for kind in ("rnn", "lstm", "gru")}
    table = rank_features(Importances(networks, scores), keep=2)
    assert table["cfr"].tolist() == [1, 2, 3, 4, 5]
    assert table["rank_sum"].tolist() == [7, 5, 18, 13, 17]
    assert table["rank"].tolist() == [2, 1, 5, 3, 4]
    assert table["selected"].tolist() == [True, True, False, False, False]


def test_a_feature_that_no_tree_uses_is_last_and_a_wavering_one_is_unstable():
    fits = np.array([[9.0, 2, 1, 0], [9, 0, 2, 0]])
    table = rank_features(Importances(dict.fromkeys(["rnn", "lstm", "gru"], fits), fits), keep=2)
    assert table["cfr"][3] == 4
    assert table["stability"].tolist() == [1, 0.5, 0.5, 0]
    assert (table["rank_low"][1], table["rank_high"][1]) == (2, 3)


def test_a_tie_across_the_cut_never_selects_more_than_asked():
    assert leading(np.array([2, 1, 2, 4]), keep=2).tolist() == [False, True, False, False]
