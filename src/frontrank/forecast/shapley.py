"""Shapley values of a network's forecast, with a feature's whole window as one player."""

from math import comb
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Singles
from frontrank.forecast.networks import predict_coalitions

MOST_EXACT_PLAYERS = 8  # up to here, all coalitions are no more than the sampled ones
PERMUTATIONS = 16


class Coalitions(NamedTuple):
    """Who is in each coalition, and the matrix that turns their payoffs into Shapley values."""

    members: Singles  # (coalition, player)
    shares: Floats  # (coalition, player)


def all_coalitions(players: int) -> Coalitions:
    members = (np.arange(2**players)[:, None] >> np.arange(players)) & 1
    others = members.sum(axis=1, keepdims=True) - members
    chance = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    return Coalitions(members.astype(np.float32), (2 * members - 1) * chance[others])


def sampled_coalitions(players: int, rng: np.random.Generator) -> Coalitions:
    """The beginnings of random orders and their reverses: exact if players interact in pairs."""
    places = rng.permuted(np.tile(np.arange(players), (PERMUTATIONS, 1)), axis=1)
    places = np.concatenate([places, players - 1 - places])[:, None, :]
    sizes = np.arange(players + 1)[None, :, None]
    shares = ((sizes == places + 1).astype(float) - (sizes == places)) / (2 * PERMUTATIONS)
    members = (places < sizes).astype(np.float32)
    return Coalitions(members.reshape(-1, players), shares.reshape(-1, players))


def choose_coalitions(players: int, rng: np.random.Generator) -> Coalitions:
    if players <= MOST_EXACT_PLAYERS:
        return all_coalitions(players)
    return sampled_coalitions(players, rng)


def shapley_values(kind: str, weights: Singles, windows: Singles, coalitions: Coalitions) -> Floats:
    """Each row sums to that window's output less the output with every feature at its mean."""
    return predict_coalitions(kind, weights, windows, coalitions.members) @ coalitions.shares
