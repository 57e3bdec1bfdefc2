"""The published procedure: one frontier on the data's own scale, tuned on one random split."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.data.dataset import Dataset
from frontrank.frontiers.hulls.fdh import fdh_outputs
from frontrank.frontiers.splits import Split
from frontrank.frontiers.svf.tuning import Search, tune
from frontrank.variables.options import RankingOptions

# From the inputs and outputs to fit, and points, to the frontier at those.
Predict = Callable[[Floats, Floats, Floats], Floats]


class Tuned(NamedTuple):
    predict: Predict
    hyperparameters: list[dict[str, Any]]


Tuner = Callable[[Floats, Floats, Split], Tuned]


def search_for(options: RankingOptions) -> Search:
    return Search.of(options.C, options.epsilon, options.d, options.solver)


def tuner_for(options: RankingOptions, n_jobs: int | None) -> Tuner:
    if options.method.startswith("fdh"):
        return lambda *_: Tuned(fdh_outputs, [])
    search = search_for(options)

    def tuned(inputs: Floats, outputs: Floats, split: Split) -> Tuned:
        tuning = tune(inputs, outputs, [split], search, n_jobs)
        return Tuned(tuning.predict, [tuning.hyperparameters])

    return tuned


def scaled(data: Dataset, options: RankingOptions) -> Dataset:
    return data.with_scaled_outputs() if options.scale else data


def held_out_error(predict: Predict, inputs: Floats, outputs: Floats, split: Split) -> float:
    """The mean squared error on the test rows, added over the outputs."""
    predicted = predict(inputs[split.train], outputs[split.train], inputs[split.test])
    return float(np.square(predicted - outputs[split.test]).sum() / len(predicted))
