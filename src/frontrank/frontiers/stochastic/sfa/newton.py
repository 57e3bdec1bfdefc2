"""Newton's method within bounds, for a smooth function that need not be concave."""

from typing import NamedTuple, Protocol

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.frontiers.stochastic.sfa.likelihood import RATIO, Curvature, State

MOST_STEPS = 300
TOLERANCE = 1e-10  # on the rise that a further step promises


class Smooth(Protocol):
    def at(self, parameters: Floats) -> State | None: ...

    def curvature(self, state: State) -> Curvature: ...


class Summit(NamedTuple):
    state: State
    information: Floats
    is_free: Flags  # the parameters that no bound holds
    promise: float  # the rise that one more step promises: the check of optimality


def climb(
    function: Smooth, start: Floats, lower: Floats, upper: Floats, tolerance: float = TOLERANCE
) -> Summit:
    """A parameter whose bounds are equal stays there. `start` must lie in the domain."""
    state = function.at(start.clip(lower, upper))
    assert state is not None
    for turn in range(MOST_STEPS + 1):
        gradient, information = function.curvature(state)
        at_lower, at_upper = state.parameters <= lower, state.parameters >= upper
        is_free = ~((at_lower & (gradient <= 0)) | (at_upper & (gradient >= 0)))
        step = _step(gradient, information, is_free)
        while (is_blocked := (at_lower & (step < 0)) | (at_upper & (step > 0))).any():
            is_free &= ~is_blocked
            step = _step(gradient, information, is_free)
        promise = float(gradient @ step) / 2
        if promise < tolerance or turn == MOST_STEPS:
            break
        if (higher := _search(function, state, step, promise, lower, upper)) is None:
            break
        state = higher
    return Summit(state, information, is_free, promise)


def _step(gradient: Floats, information: Floats, is_free: Flags) -> Floats:
    """Where the function bends upwards, the step follows the slope as far as if it bent down."""
    kept = information[is_free][:, is_free]
    scales = 1 / np.sqrt(np.abs(kept.diagonal()) + 1e-14)
    sizes, axes = np.linalg.eigh(kept * scales * scales[:, None])
    step = np.zeros(len(gradient))
    step[is_free] = scales * (axes @ (gradient[is_free] * scales @ axes / (np.abs(sizes) + 1e-14)))
    return step


def _search(
    function: Smooth, state: State, step: Floats, promise: float, lower: Floats, upper: Floats
) -> State | None:
    start, moves = state.parameters, step != 0
    limits = np.where(step > 0, upper, lower)
    if step[RATIO] < 0:  # No inefficiency is always a stationary point, so a step there is final.
        limits[RATIO] = max(lower[RATIO], start[RATIO] / 3)
    room = (limits - start)[moves] / step[moves]
    length = min(1.0, room.min() * (1 + 1e-12), (1 + np.abs(start).max()) / np.abs(step).max())
    while length * promise > 1e-15:
        trial = function.at((start + length * step).clip(lower, upper))
        if trial is not None and np.inf > trial.value > state.value + 1e-3 * length * promise:
            return trial
        length *= 0.4
    return None
