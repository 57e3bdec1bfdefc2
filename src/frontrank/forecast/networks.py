"""RNN, LSTM and GRU forecasters: their outputs, and the gradient of their squared error.

The networks are so small that a framework would spend its time on loading and on dispatch.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Singles
from frontrank.core.kernels import vector_kernel
from frontrank.forecast.cells import BATCH, GRU, HIDDEN_UNITS, LSTM, RNN, ZERO, advance, step_back


class Cell(NamedTuple):
    gates: int
    gain: float  # how much of a small input reaches the hidden state, while the gates are half open


CELLS = {"rnn": Cell(RNN, 1.0), "lstm": Cell(LSTM, 0.25), "gru": Cell(GRU, 0.5)}


class Trace(NamedTuple):
    """One batch on its way through a network."""

    inputs: Singles  # (period, feature + 1, example); the last feature is 1, for the bias
    from_inputs: Singles  # (period, gate × unit, example)
    from_hidden: Singles  # likewise
    states: Singles  # (period + 1, hidden or memory, unit, example)
    outputs: Singles  # (example,)


def initial_weights(kind: str, window: int, features: int, rng: np.random.Generator) -> Singles:
    """Input weights start small, so that a feature has no influence but what training gives."""
    width = CELLS[kind].gates * HIDDEN_UNITS
    drawn = (
        rng.normal(0, 0.01, features * width),
        np.zeros(width),
        rng.normal(0, 0.5 / np.sqrt(HIDDEN_UNITS), HIDDEN_UNITS * width),
        rng.normal(0, 0.1, window * HIDDEN_UNITS),
        np.zeros(1),
    )
    return np.concatenate(drawn, dtype=np.float32)


@vector_kernel
def layers(gates: int, features: int, weights: Singles) -> tuple[Singles, Singles, Singles]:
    """Views of the weights, or of their gradient. The intercept follows them.

    They are of the inputs (feature + 1, gate × unit), the recurrence (unit, gate × unit) and the
    read-out (period, unit).
    """
    width = gates * HIDDEN_UNITS
    first, second = (features + 1) * width, (features + 1 + HIDDEN_UNITS) * width
    return (
        weights[:first].reshape((-1, width)),
        weights[first:second].reshape((-1, width)),
        weights[second:-1].reshape((-1, int(HIDDEN_UNITS))),
    )


def predict(kind: str, weights: Singles, windows: Singles) -> Singles:
    """One output for each window; their axes are (example, period, feature)."""
    everyone = np.ones((1, windows.shape[2]), np.float32)
    return predict_coalitions(kind, weights, windows, everyone)[:, 0]


def predict_coalitions(kind: str, weights: Singles, windows: Singles, members: Singles) -> Singles:
    """Each window's output for each row of `members`, whose zeros set features to their mean."""
    outputs = np.empty((len(windows), len(members)), np.float32)
    windows = np.ascontiguousarray(windows)
    fill_outputs(CELLS[kind].gates, weights, windows, members, outputs.ravel())
    return outputs


@vector_kernel
def fill_outputs(
    gates: int, weights: Singles, windows: Singles, members: Singles, outputs: Singles
) -> None:
    _, periods, features = windows.shape
    trace = blank_trace(gates, periods, features)
    for start in range(0, len(outputs), BATCH):
        count = min(BATCH, len(outputs) - start)
        for example in range(count):
            window, coalition = divmod(start + example, len(members))
            for period in range(periods):
                for feature in range(features):
                    value = windows[window, period, feature] * members[coalition, feature]
                    trace.inputs[period, feature, example] = value
        forward(gates, weights, trace)
        for example in range(count):
            outputs[start + example] = trace.outputs[example]


@vector_kernel
def blank_trace(gates: int, periods: int, features: int) -> Trace:
    gate_shape = (periods, gates * HIDDEN_UNITS, BATCH)
    trace = Trace(
        np.empty((periods, features + 1, BATCH), np.float32),
        np.empty(gate_shape, np.float32),
        np.empty(gate_shape, np.float32),
        np.empty((periods + 1, 2, HIDDEN_UNITS, BATCH), np.float32),
        np.empty(BATCH, np.float32),
    )
    trace.inputs.ravel()[:] = 1
    trace.states[0].ravel()[:] = 0
    return trace


@vector_kernel
def forward(gates: int, weights: Singles, trace: Trace) -> None:
    """The output reads the hidden state of every period.

    With a few hundred examples, a network that reads only the last one misses the longer lags.
    """
    inputs, from_inputs, from_hidden, states, outputs = trace
    of_inputs, recurrent, readout = layers(gates, inputs.shape[1] - 1, weights)
    outputs[:] = weights[-1]
    for period in range(len(inputs)):
        np.dot(of_inputs.T, inputs[period], from_inputs[period])
        np.dot(recurrent.T, states[period, 0], from_hidden[period])
        before, after = states[period].ravel(), states[period + 1].ravel()
        advance(gates, from_inputs[period].ravel(), from_hidden[period].ravel(), before, after)
        for unit in range(HIDDEN_UNITS):
            weight = readout[period, unit]
            for example in range(BATCH):
                outputs[example] += weight * after[unit * BATCH + example]


@vector_kernel
def backward(
    gates: int, weights: Singles, trace: Trace, by_outputs: Singles, gradient: Singles
) -> None:
    """Add to `gradient`, by backpropagation through time. This spends the trace."""
    inputs, by_inputs, by_hidden, states, _ = trace
    features = inputs.shape[1] - 1
    _, recurrent, readout = layers(gates, features, weights)
    one_period = np.empty(len(gradient), np.float32)
    of_inputs, of_recurrence, _ = layers(gates, features, one_period)
    of_readout = layers(gates, features, gradient)[2]
    by_state = np.empty((2, HIDDEN_UNITS, BATCH), np.float32)
    by_state.ravel()[:] = 0
    for example in range(BATCH):
        gradient[-1] += by_outputs[example]
    for period in range(len(inputs) - 1, -1, -1):
        before, after = states[period].ravel(), states[period + 1].ravel()
        for unit in range(HIDDEN_UNITS):
            weight, total = readout[period, unit], ZERO
            for example in range(BATCH):
                by_state[0, unit, example] += weight * by_outputs[example]
                total += by_outputs[example] * after[unit * BATCH + example]
            of_readout[period, unit] += total
        opened, from_hidden = by_inputs[period].ravel(), by_hidden[period].ravel()
        step_back(gates, opened, from_hidden, before, after, by_state.ravel())
        np.dot(recurrent, by_hidden[period], by_state[0])
        np.dot(inputs[period], by_inputs[period].T, of_inputs)
        np.dot(states[period, 0], by_hidden[period].T, of_recurrence)
        for index in range(of_inputs.size + of_recurrence.size):
            gradient[index] += one_period[index]
