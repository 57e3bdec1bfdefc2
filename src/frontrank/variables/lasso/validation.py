"""Choose λ by how well the frontier's shape predicts units that it has not seen."""

from operator import methodcaller

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import report_progress, run_tasks
from frontrank.frontiers.cnls.envelope import CappedEnvelope
from frontrank.frontiers.cnls.model import falling_output
from frontrank.variables.lasso.path import Path

# Below this many cells a solve is mostly Python, and threads only get in each other's way.
CELLS_FOR_THREADS = 3000
# In standard errors. The customary 1 loses relevant inputs in small samples; 0 keeps idle ones.
TOLERATED_ERRORS = 0.25


def cross_validate(
    path: Path,
    amounts: Floats,
    strengths: list[float],
    folds: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> tuple[Floats, Floats]:
    """For each λ, the variance of the held-out units' shortfalls, and its standard error.

    Their mean is left out. It is mostly inefficiency, and any input lowers it by letting the
    frontier sag towards the units, so a plain squared error would keep irrelevant inputs.

    Where the output's own `amounts` (units,) are all positive, shortfalls are in logarithms. A few
    large units would otherwise make all the error, and one input would seem to do as well as any.
    """
    units = len(path.output)
    folds = min(folds, units - 1)
    fold_of = _deal(path, folds, rng)
    threads = n_jobs if path.inputs.size >= CELLS_FOR_THREADS else 1
    parts = run_tasks(
        lambda fold: _Fold(path, fold_of == fold), range(folds), threads, "Preparing the folds"
    )
    shortfalls = np.empty((len(strengths), units))
    report_progress("Cross-validating", 0, len(strengths))
    for step, strength in enumerate(strengths):
        predictions = run_tasks(methodcaller("predict", strength), parts, threads)
        for part, predicted in zip(parts, predictions, strict=True):
            shortfalls[step, part.held_out] = predicted - path.output[part.held_out]
        report_progress("Cross-validating", step + 1, len(strengths))
    shortfalls = shortfalls[:, fold_of >= 0]
    if amounts.min() > 0:
        actual = amounts[fold_of >= 0]
        predicted = actual + shortfalls * (np.ptp(amounts) / np.ptp(path.output))
        # Below its smallest unit, a frontier can fall to 0.
        shortfalls = np.log(np.maximum(predicted, actual.min() / 2) / actual)
    errors = (shortfalls - shortfalls.mean(axis=1, keepdims=True)) ** 2
    return errors.mean(axis=1), errors.std(axis=1, ddof=1) / np.sqrt(units - 1)


def simplest_good_step(errors: Floats, standard_errors: Floats, keeps_input: Flags) -> int | None:
    """The largest λ whose error is hardly above the least, among those that keep an input.

    None, if a flat frontier does as well.
    """
    flat, errors = errors[~keeps_input].min(initial=np.inf), np.where(keeps_input, errors, np.inf)
    best = errors.argmin()
    step = np.argmax(errors <= errors[best] + TOLERATED_ERRORS * standard_errors[best] + 1e-9)
    return int(step) if errors[step] < flat else None


def _deal(path: Path, folds: int, rng: np.random.Generator) -> Ints:
    """Each unit's fold. Dealt by output, every fold has all sizes, whatever the rows' order.

    The largest output gets −1, for no fold. No frontier rises above its own units, so that one
    could only be mispredicted, and in skewed data its error would drown the rest.
    """
    falling = falling_output(path.inputs, path.output)[1:]
    rounds = np.tile(np.arange(folds), (-(-len(falling) // folds), 1))
    fold_of = np.full(len(path.output), -1)
    fold_of[falling] = rng.permuted(rounds, axis=1).ravel()[: len(falling)]
    return fold_of


class _Fold:
    """Adaptive factors are found again, so that held-out units have no say in them."""

    def __init__(self, whole: Path, held_out: Flags) -> None:
        self.held_out = held_out
        inputs, self._output = whole.inputs[~held_out], whole.output[~held_out]
        self._solver = Path(inputs, self._output, whole.penalty).solver
        self._is_group = whole.penalty.kind == "group"
        self._envelope = CappedEnvelope(inputs, whole.inputs[held_out])
        # The squared shortfalls and the l1 penalty grow with the units; the group penalty does not.
        self._scale = len(inputs) / len(held_out) if self._is_group else 1.0

    def predict(self, strength: float) -> Floats:
        fit = self._solver.solve(strength * self._scale)
        caps = fit.slopes.max(axis=0)
        if self._is_group:  # Its frontier rests on the units without a shortfall.
            return self._envelope.solve(self._output, caps, fit.fitted - self._output).heights
        return self._envelope.solve(fit.fitted, caps).heights
