"""Train one network with Adam, group penalties and early stopping."""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Ints, Singles
from frontrank.core.kernels import vector_kernel
from frontrank.forecast.cells import BATCH, ONE, ZERO
from frontrank.forecast.networks import (
    CELLS,
    backward,
    blank_trace,
    forward,
    initial_weights,
    layers,
    predict,
)

LEARNING_RATE, MEAN_DECAY, SQUARE_DECAY, EPSILON = map(np.float32, [1e-3, 0.9, 0.999, 1e-8])
FOLDS = 5
# Each is divided by the root of the number of examples, as a chance correlation is.
FEATURE_PENALTY, PERIOD_PENALTY, RECURRENT_PENALTY = 3.0, 0.3, 0.1
# Training stops once this many updates, and this many epochs, have brought no gain.
PATIENT_UPDATES, PATIENT_EPOCHS = 250, 3
LEAST_GAIN = 1e-3  # in variances of the label


class Run(NamedTuple):
    """One network: its cell, the block of training windows that stops it, and its seed."""

    kind: str
    fold: int
    seed: int


def train(run: Run, windows: Singles, labels: Singles, most_epochs: int) -> Singles:
    """Return the weights of the epoch with the least error on the held-out block."""
    rng = np.random.default_rng(run.seed)
    block = len(labels) // FOLDS
    held_out = np.arange(block) + len(labels) - (run.fold + 1) * block
    fitted = np.setdiff1d(np.arange(len(labels)), held_out)
    batches = -(-len(fitted) // BATCH)
    patience = max(PATIENT_UPDATES // batches, PATIENT_EPOCHS)

    windows = np.ascontiguousarray(windows)
    check_windows, check_labels = windows[held_out], labels[held_out]
    gates, strengths = CELLS[run.kind].gates, penalty_strengths(run.kind, len(fitted))
    weights = initial_weights(run.kind, windows.shape[1], windows.shape[2], rng)
    moments = np.zeros((2, len(weights)), np.float32)
    wrapped = np.arange(batches * BATCH).reshape(batches, BATCH) % len(fitted)
    best, best_epoch, best_error = weights.copy(), 0, np.inf
    for epoch in range(1, most_epochs + 1):
        order, updates = rng.permutation(fitted)[wrapped], (epoch - 1) * batches
        run_epoch(gates, strengths, weights, moments, updates, order, windows, labels)
        misses = predict(run.kind, weights, check_windows) - check_labels
        if (error := float(misses @ misses) / block) < best_error - LEAST_GAIN:
            best, best_epoch, best_error = weights.copy(), epoch, error
        elif epoch - best_epoch >= patience:
            break
    return best


def penalty_strengths(kind: str, examples: int) -> Singles:
    """Of the group lassos on features and periods, and of the ridge on the recurrence.

    A cell with less gain needs larger weights for the same effect. Charged as much for them, an
    LSTM would lose weak drivers, while an RNN kept noise.
    """
    strengths = [FEATURE_PENALTY * CELLS[kind].gain, PERIOD_PENALTY, RECURRENT_PENALTY]
    return np.array(strengths, np.float32) / examples**0.5


@vector_kernel
def run_epoch(
    gates: int,
    strengths: Singles,
    weights: Singles,
    moments: Singles,  # (mean or square, weight)
    updates: int,  # so far
    order: Ints,  # (batch, example)
    windows: Singles,
    labels: Singles,
) -> None:
    """One update of `weights` and `moments` for each row of `order`."""
    _, periods, features = windows.shape
    trace = blank_trace(gates, periods, features)
    gradient, by_outputs = np.empty(len(weights), np.float32), np.empty(BATCH, np.float32)
    for batch in range(len(order)):
        for example in range(BATCH):
            row = order[batch, example]
            for period in range(periods):
                for feature in range(features):
                    trace.inputs[period, feature, example] = windows[row, period, feature]
        forward(gates, weights, trace)
        for example in range(BATCH):
            by_outputs[example] = (
                2 * (trace.outputs[example] - labels[order[batch, example]]) / BATCH
            )
        _penalty_gradient(gates, features, strengths, weights, gradient)
        backward(gates, weights, trace, by_outputs, gradient)
        _adam(weights, moments, gradient, updates + batch + 1)


@vector_kernel
def _penalty_gradient(
    gates: int, features: int, strengths: Singles, weights: Singles, gradient: Singles
) -> None:
    inputs, recurrent, readout = layers(gates, features, weights)
    of_inputs, of_recurrence, of_readout = layers(gates, features, gradient)
    gradient[:] = 0
    _group_lasso(strengths[0], inputs[:features], of_inputs)
    _group_lasso(strengths[1], readout, of_readout)
    ridge = strengths[2] + strengths[2]
    for unit in range(len(recurrent)):
        for column in range(recurrent.shape[1]):
            of_recurrence[unit, column] = ridge * recurrent[unit, column]


@vector_kernel
def _group_lasso(strength: np.float32, weights: Singles, gradient: Singles) -> None:
    """The rows' norms, summed: it switches off a feature, or a period, that explains too little."""
    for row in range(len(weights)):
        squares = ZERO
        for column in range(weights.shape[1]):
            squares += weights[row, column] * weights[row, column]
        pull = strength / np.sqrt(squares + EPSILON)
        for column in range(weights.shape[1]):
            gradient[row, column] = pull * weights[row, column]


@vector_kernel
def _adam(weights: Singles, moments: Singles, gradient: Singles, update: int) -> None:
    rate = np.float32(LEARNING_RATE / (1 - MEAN_DECAY ** float(update)))
    unbiased = np.float32(1 / (1 - SQUARE_DECAY ** float(update)))
    for index in range(len(weights)):
        slope = gradient[index]
        mean = MEAN_DECAY * moments[0, index] + (ONE - MEAN_DECAY) * slope
        square = SQUARE_DECAY * moments[1, index] + (ONE - SQUARE_DECAY) * slope * slope
        moments[0, index], moments[1, index] = mean, square
        weights[index] -= rate * mean / (np.sqrt(square * unbiased) + EPSILON)
