"""Who is compared with whom."""

from typing import Any, NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.data.dataset import Dataset
from frontrank.units.measures.measure import Details
from frontrank.units.scoring import Scores


class PeerLinks(NamedTuple):
    """One entry for each row and peer, by row and then from the heaviest peer down."""

    row: Ints
    peer: Ints  # a row of the reference set
    weight: Floats
    abated: Floats | None


def peer_links(scores: Scores, data: Dataset, statuses: Any) -> PeerLinks | None:
    if (details := scores.details) is None or scores.model.technology.is_fitted:
        return None
    if scores.reference is data and not scores.model.leave_out:
        details = _with_own_peer(details, statuses == "efficient")
    peers, weights, abated = details.peers, details.weights, details.abated
    if abated is not None:
        weights, abated = _once_each(peers, weights, abated)
    places = np.argsort(-weights, axis=1, kind="stable")
    places += np.arange(0, weights.size, weights.shape[1])[:, None]
    places = places[weights.take(places) > 0]
    return PeerLinks(
        places // weights.shape[1],
        peers.take(places),
        weights.take(places),
        None if abated is None else abated.take(places),
    )


def _once_each(peers: Ints, weights: Floats, abated: Floats) -> Floats:
    """A peer may stand twice, at work and idle. Both amounts are summed in its first place."""
    row, place = np.nonzero(weights > 0)
    pairs = row * (peers.max() + 1) + peers[row, place]
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    sums = np.zeros((2, *weights.shape))
    sums[:, row[first], place[first]] = [
        np.bincount(pair, each[row, place]) for each in (weights, abated)
    ]
    return sums


def _with_own_peer(details: Details, efficient: Any) -> Details:
    """An efficient unit is its own peer, even where a twin or a mixture would do as well."""
    peers, weights = details.peers.copy(), details.weights.copy()
    weights[efficient] = 0.0
    peers[efficient, 0], weights[efficient, 0] = np.flatnonzero(efficient), 1.0
    abated = None if details.abated is None else details.abated * ~efficient[:, None]
    return details._replace(peers=peers, weights=weights, abated=abated)
