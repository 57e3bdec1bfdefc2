"""Choose λ by how well the frontier's shape predicts units that it has not seen."""

from collections.abc import Callable
from functools import partial
from operator import call
from typing import Any

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import report_progress, run_tasks
from frontrank.frontiers.cnls.envelope import CappedEnvelope
from frontrank.frontiers.cnls.model import falling_output
from frontrank.variables.lasso.design import MOST_CELLS, Design
from frontrank.variables.lasso.path import Path, Penalty, is_large

# On the largest tables, these take about a second. Smaller ones get more, or threads would wait.
STEPS_PER_TASK = 6
VALIDATING = "Cross-validating"
# In standard errors. The customary 1 loses relevant inputs in small samples; 0 keeps idle ones.
TOLERATED_ERRORS = 0.25


def cross_validate(
    design: Design,
    penalty: Penalty,
    start_path: Callable[[], tuple[Path, list[float]]],
    folds: int,
    rng: np.random.Generator,
    n_jobs: int,
) -> tuple[Path, list[float], tuple[Floats, Floats]]:
    """The path and its values of λ; and at each, the held-out units' error and its standard error.

    The path of all units is started and followed beside the folds' paths, so that no core waits.
    """
    units = len(design.output)
    folds = min(folds, units - 1)
    fold_of = _deal(design, folds, rng)
    threads = n_jobs if is_large(design.inputs) else 1
    tasks: list[Callable[[], Any]] = [start_path]
    tasks += [partial(_Fold, design, penalty, fold_of == fold) for fold in range(folds)]
    (path, strengths), *parts = run_tasks(call, tasks, threads, "Preparing the paths")
    fitted, in_order = np.empty((len(strengths), units)), strengths[penalty.direction]
    stride = STEPS_PER_TASK * MOST_CELLS[penalty.kind] // design.inputs.size
    for first in range(0, len(strengths), stride):
        report_progress(VALIDATING, first, len(strengths))
        steps = slice(first, first + stride)
        tasks = [partial(path.weights, in_order[steps])]
        tasks += [partial(part.predict, in_order[steps]) for part in parts]
        for part, heights in zip(parts, run_tasks(call, tasks, threads)[1:], strict=True):
            fitted[steps, part.held_out] = heights
    report_progress(VALIDATING, len(strengths), len(strengths))
    return path, strengths, _errors(design, fitted[penalty.direction], fold_of >= 0)


def _errors(design: Design, fitted: Floats, was_held_out: Flags) -> tuple[Floats, Floats]:
    """For each λ, the variance of the held-out units' shortfalls, and its standard error.

    Their mean is left out. It is mostly inefficiency, and any input lowers it by letting the
    frontier sag towards the units, so a plain squared error would keep irrelevant inputs.

    Where the output's own amounts are all positive, shortfalls are in logarithms. A few large
    units would otherwise make all the error, and one input would seem to do as well as any.
    """
    amounts = design.data.outputs[:, 0]
    shortfalls = fitted[:, was_held_out] - design.output[was_held_out]
    if amounts.min() > 0:
        actual = amounts[was_held_out]
        predicted = actual + shortfalls * (np.ptp(amounts) / np.ptp(design.output))
        # Below its smallest unit, a frontier can fall to 0.
        shortfalls = np.log(np.maximum(predicted, actual.min() / 2) / actual)
    errors = (shortfalls - shortfalls.mean(axis=1, keepdims=True)) ** 2
    return errors.mean(axis=1), errors.std(axis=1, ddof=1) / np.sqrt(was_held_out.sum())


def simplest_good_step(errors: Floats, standard_errors: Floats, keeps_input: Flags) -> int | None:
    """The largest λ whose error is hardly above the least, among those that keep an input.

    None, if a flat frontier does as well.
    """
    flat, errors = errors[~keeps_input].min(initial=np.inf), np.where(keeps_input, errors, np.inf)
    best = errors.argmin()
    step = np.argmax(errors <= errors[best] + TOLERATED_ERRORS * standard_errors[best] + 1e-9)
    return int(step) if errors[step] < flat else None


def _deal(design: Design, folds: int, rng: np.random.Generator) -> Ints:
    """Each unit's fold. Dealt by output, every fold has all sizes, whatever the rows' order.

    The largest output gets −1, for no fold. No frontier rises above its own units, so that one
    could only be mispredicted, and in skewed data its error would drown the rest.
    """
    falling = falling_output(design.inputs, design.output)[1:]
    rounds = np.tile(np.arange(folds), (-(-len(falling) // folds), 1))
    fold_of = np.full(len(design.output), -1)
    fold_of[falling] = rng.permuted(rounds, axis=1).ravel()[: len(falling)]
    return fold_of


class _Fold:
    """Adaptive factors are found again, so that held-out units have no say in them."""

    def __init__(self, whole: Design, penalty: Penalty, held_out: Flags) -> None:
        self.held_out = held_out
        inputs = whole.inputs[~held_out]
        self._path = Path(inputs, whole.output[~held_out], penalty)
        self._envelope = CappedEnvelope(inputs, whole.inputs[held_out])
        # The squared shortfalls and the l1 penalty grow with the units; the group penalty does not.
        self._scale = len(inputs) / len(held_out) if penalty.kind == "group" else 1.0

    def predict(self, strengths: list[float]) -> Floats:
        """(strengths, held-out units): the frontier's heights."""
        heights = np.empty((len(strengths), self.held_out.sum()))
        for step, strength in enumerate(strengths):
            fit = self._path.solver.solve(strength * self._scale)
            caps = fit.slopes.max(axis=0)
            heights[step] = self._path.lowest_planes(self._envelope, fit, caps).heights
        return heights
