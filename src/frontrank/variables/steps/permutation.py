"""Permutation importance: the rise in test error when one input is shuffled before fitting."""

from typing import Any

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.parallel import run_tasks
from frontrank.core.ranks import competition_ranks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.splits import even_shuffle, holdout
from frontrank.variables.elimination import SAME_CRITERION
from frontrank.variables.options import RankingOptions
from frontrank.variables.result import Ranking
from frontrank.variables.steps.averaged import Ensemble, Member
from frontrank.variables.steps.procedures import ranker
from frontrank.variables.steps.published import held_out_error, tuner_for


def _averaged(data: Dataset, options: RankingOptions) -> Ranking:
    ensemble, repeats = Ensemble.of(data, options), options.permutations

    def errors(member: Member) -> Floats:
        training, test = (ensemble.points[side] for side in member.split)
        found = np.zeros(1 + training.shape[1])
        found[0] = ensemble.held_out_error(member, training, test)
        for repeat in range(repeats):
            shuffled = training[even_shuffle(len(training), member.number * repeats + repeat)]
            for column, is_shuffled in enumerate(np.eye(training.shape[1], dtype=bool), start=1):
                spoilt = np.where(is_shuffled, shuffled, training)
                found[column] += ensemble.held_out_error(member, spoilt, test) / repeats
        return found

    return _by_rise(np.mean(ensemble.for_each(errors), axis=0), 1.0, ensemble.hyperparameters)


def _published(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    """Each shuffled table is tuned again, as in the authors' code."""
    inputs, outputs = data.inputs, data.outputs
    tuner, split = tuner_for(options, 1), holdout(len(inputs), rng)
    # Every input gets the same shuffles, so that luck in drawing them favours none.
    shuffles = [rng.permutation(split.train) for _ in range(options.permutations)]

    def errors(column: int | None) -> tuple[float, list[dict[str, Any]]]:
        shuffled, total, chosen = inputs.copy(), 0.0, []
        for shuffle in (orders := [split.train] if column is None else shuffles):
            shuffled[split.train, column or 0] = inputs[shuffle, column or 0]
            tuned = tuner(shuffled, outputs, split)
            total += held_out_error(tuned.predict, shuffled, outputs, split)
            chosen += tuned.hyperparameters
        return total / len(orders), chosen

    found = run_tasks(errors, [None, *range(inputs.shape[1])], options.n_jobs, "Shuffling inputs")
    hyperparameters = [each for _, chosen in found for each in chosen]
    return _by_rise(np.array([e for e, _ in found]), np.square(outputs).max(), hyperparameters)


def _by_rise(errors: Floats, size: float, hyperparameters: list[dict[str, Any]]) -> Ranking:
    """`errors` begins with that of the table as it is; `size` is the scale of an error."""
    rise = errors[1:] - errors[0]
    return Ranking(
        ranks=competition_ranks(rise / size, tolerance=SAME_CRITERION / 100),
        # A frontier can hit every test unit, and a percentage of no error has no meaning.
        scores=100 * rise / max(errors[0], 1e-9 * size),
        hyperparameters=hyperparameters,
    )


rank = ranker(_averaged, _published)
