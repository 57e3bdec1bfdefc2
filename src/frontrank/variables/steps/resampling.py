"""Bootstrap resampling: how often the SVF's out-of-bag error rises when an input is left out."""

from typing import Any

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.parallel import run_tasks
from frontrank.core.ranks import competition_ranks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.splits import Split, holdout
from frontrank.variables.elimination import SAME_CRITERION
from frontrank.variables.options import RankingOptions
from frontrank.variables.result import Ranking
from frontrank.variables.steps.averaged import Ensemble, Member
from frontrank.variables.steps.procedures import ranker
from frontrank.variables.steps.published import Tuned, held_out_error, tuner_for


def _averaged(data: Dataset, options: RankingOptions) -> Ranking:
    """Half of the units, drawn without replacement, vary as much as a bootstrap sample."""
    ensemble = Ensemble.of(data, options, options.resamples)

    def rises(member: Member) -> Floats:
        training, test = (ensemble.points[side] for side in member.split)
        masks = 1 - np.eye(training.shape[1])
        errors = [ensemble.held_out_error(member, training * kept, test * kept) for kept in masks]
        return np.array(errors) - ensemble.held_out_error(member, training, test)

    return _by_rises(np.array(ensemble.for_each(rises)), 1.0, ensemble.hyperparameters)


def _published(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    inputs, outputs, tuner = data.inputs, data.outputs, tuner_for(options, 1)

    def rises(own_rng: np.random.Generator) -> tuple[Floats, Tuned]:
        bag, inner = draw_resample(len(inputs), own_rng)
        tuned = tuner(inputs, outputs, inner)
        # A constant input has one knot, which is the same as having no such input.
        masks = 1 - np.eye(inputs.shape[1])
        errors = [held_out_error(tuned.predict, inputs * kept, outputs, bag) for kept in masks]
        return np.array(errors) - held_out_error(tuned.predict, inputs, outputs, bag), tuned

    found = run_tasks(rises, rng.spawn(options.resamples), options.n_jobs, "Resampling")
    hyperparameters = [chosen for _, tuned in found for chosen in tuned.hyperparameters]
    return _by_rises(np.array([r for r, _ in found]), np.square(outputs).max(), hyperparameters)


def _by_rises(rises: Floats, size: float, hyperparameters: list[dict[str, Any]]) -> Ranking:
    """The score is the share of resamples in which the error rose; the mean rise settles ties.

    `rises` is (resamples, inputs), and `size` is the scale of an error.
    """
    share = (rises / size > SAME_CRITERION / 100).mean(axis=0)
    return Ranking(
        ranks=competition_ranks(share, rises.mean(axis=0) / size),
        scores=share,
        columns={"mean_rise": rises.mean(axis=0)},
        hyperparameters=hyperparameters,
    )


def draw_resample(n_units: int, rng: np.random.Generator) -> tuple[Split, Split]:
    """The bag against the units left out of it, and the bag's own split for tuning.

    Copies of a unit stay on one side of the inner split, or tuning would reward memorising them.
    """
    while True:
        copies = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)
        drawn = np.flatnonzero(copies)
        if 2 <= len(drawn) < n_units:
            break
    train, test = (np.repeat(drawn[side], copies[drawn[side]]) for side in holdout(len(drawn), rng))
    return Split(np.concatenate([train, test]), np.flatnonzero(copies == 0)), Split(train, test)


rank = ranker(_averaged, _published)
