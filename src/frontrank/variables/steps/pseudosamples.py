"""Pseudosamples: how far the frontier moves along one input while the others stay."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.data.dataset import Dataset
from frontrank.frontiers.splits import holdout
from frontrank.variables.elimination import Round, eliminate
from frontrank.variables.options import RankingOptions
from frontrank.variables.result import Ranking
from frontrank.variables.steps.averaged import Ensemble, Member, evenly_picked
from frontrank.variables.steps.procedures import ranker
from frontrank.variables.steps.published import tuner_for

MOST_MOVED_UNITS = 128


def _averaged(data: Dataset, options: RankingOptions) -> Ranking:
    """The score is the mean gap in log output that the input makes between two units.

    Each unit moves only from the quantile under it to that above, and the rises add up along the
    input (accumulated local effects). So the frontier is never asked about a unit unlike any.
    """

    def score(remaining: Dataset) -> Round:
        ensemble = Ensemble.of(remaining, options)
        units = ensemble.points[evenly_picked(len(ensemble.points), MOST_MOVED_UNITS)]
        moved, weights = _local_moves(units, min(options.quantiles, len(units)))

        def heights(member: Member) -> Floats:
            training = ensemble.points[member.split.train]
            return ensemble.predict(member, training, ensemble.slopes, moved)

        lower, upper = np.mean(ensemble.for_each(heights), axis=0).reshape(2, *weights.shape)
        gaps = ((upper - lower) * weights).sum(axis=1)
        return Round(gaps, [gaps], ensemble.hyperparameters)

    return eliminate(data, score)


def _local_moves(units: Floats, quantiles: int) -> tuple[Floats, Floats]:
    """Each unit with each input at both ends of its bin, and the rises' weights (inputs, units)."""
    n_units, n_inputs = units.shape
    places: Ints = np.arange(quantiles) * (n_units - 1) // (quantiles - 1)
    moved, weights = np.tile(units, (2, n_inputs, 1, 1)), np.empty((n_inputs, n_units))
    for column, values in enumerate(units.T):
        edges = np.unique(np.sort(values)[places])
        bins = np.searchsorted(edges[1:-1], values, side="right")
        moved[:, column, :, column] = edges[[bins, np.minimum(bins + 1, len(edges) - 1)]]
        # Two units lie on different sides of a bin's middle with this chance.
        middles = moved[:, column, :, column].mean(axis=0)
        under = np.searchsorted(np.sort(values), middles + 1e-12) / n_units
        weights[column] = 2 * under * (1 - under) / np.bincount(bins)[bins]
    return moved.reshape(-1, n_inputs), weights


def _published(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    tuner, split = tuner_for(options, options.n_jobs), holdout(len(data.inputs), rng)
    size = np.abs(data.outputs).max()

    def score(remaining: Dataset) -> Round:
        inputs, outputs = remaining.inputs, remaining.outputs
        tuned = tuner(inputs, outputs, split)
        predicted = tuned.predict(inputs, outputs, _beside_means(inputs, options.quantiles))
        predicted = predicted.reshape(inputs.shape[1], options.quantiles, -1)
        deviation = np.abs(predicted - np.median(predicted, axis=1, keepdims=True))
        median, mean = np.median(deviation, axis=1).sum(axis=1), deviation.mean(axis=1).sum(axis=1)
        return Round(median, [median / size, mean / size], tuned.hyperparameters)

    return eliminate(data, score)


def _beside_means(inputs: Floats, quantiles: int) -> Floats:
    """For each input in turn, its quantiles beside the means of the others."""
    along = np.quantile(inputs, np.arange(quantiles) / quantiles, axis=0)
    is_varied = np.eye(inputs.shape[1], dtype=bool)[:, None, :]
    points = np.where(is_varied, along, inputs.mean(axis=0)).reshape(-1, inputs.shape[1])
    # A mean or quantile that equals an observed value must not fall under it by rounding error.
    return points + 1e-12 * np.abs(inputs).max(axis=0)


rank = ranker(_averaged, _published)
