"""What an analyst might use in place of a frontier.

Both model the log of the index that consensus does, with its terms for the mix, time and context.
"""

import warnings
from typing import Any

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import jobs_for, run_tasks, thread_count
from frontrank.core.ranks import competition_ranks
from frontrank.data.dataset import Dataset
from frontrank.data.shapes import relative_to_largest, standardised
from frontrank.frontiers.stochastic.averaged.projection import orthonormal, unexplained
from frontrank.variables.consensus.problem import Problem
from frontrank.variables.options import RankingOptions
from frontrank.variables.result import Ranking

TREES, MOST_FOREST_ROWS = 100, 5000
LEVEL = 0.025  # of the one-sided t tests


def log_regression(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    """Least squares on logs: signed standardised slopes, and t tests.

    In a panel, standard errors are clustered by unit.
    """
    from scipy.special import stdtrit

    problem = Problem(data, options.side)
    sample = problem.joint.sample
    known = orthonormal(sample.shifts)
    design = unexplained(standardised(sample.logs)[0].T, known).T
    target = unexplained(sample.target * problem.joint.spread, known)
    inverse = np.linalg.pinv(design.T @ design, 1e-12)
    slopes = inverse @ design.T @ target
    residuals, freedom = target - design @ slopes, len(target) - len(slopes) - known.shape[1] - 1
    variances = residuals @ residuals / max(freedom, 1) * inverse.diagonal()
    if units := sample.units:
        pulls = units.sums(design * residuals[:, None], 0) @ inverse
        correction = len(units) / (len(units) - 1) * (len(target) - 1) / max(freedom, 1)
        variances, freedom = correction * (pulls**2).sum(axis=0), min(len(units) - 1, freedom)
    # Without degrees of freedom the bound is NaN, which no slope passes.
    significant = slopes > stdtrit(freedom, 1 - LEVEL) * np.sqrt(variances)
    scores = problem.for_all(slopes, 0.0)
    columns = {"significant": problem.for_all(significant, False)}
    return Ranking(ranks=competition_ranks(scores), scores=scores, columns=columns)


def random_forest(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    """The rise in each tree's squared error on its unseen units when an input is shuffled."""
    from sklearn.ensemble import RandomForestRegressor

    joint = Problem(data, options.side).joint
    features = np.hstack([relative_to_largest(data.inputs), joint.sample.shifts]).astype(np.float32)
    target = joint.sign * joint.sample.target * joint.spread
    rows = joint.sample.some_rows(MOST_FOREST_ROWS, rng)
    features, target, units, count = features[rows], target[rows], len(rows), len(data.input_names)
    seed, threads = int(rng.integers(2**32)), thread_count(jobs_for(units, options.n_jobs))
    forest = RandomForestRegressor(TREES, random_state=seed, n_jobs=threads)
    with warnings.catch_warnings():  # scikit-learn's threads can leave the filters wiped.
        forest.fit(features, target)
    trials = [
        (tree, unseen, [rng.permutation(unseen) for _ in range(count)])
        for tree, seen in zip(forest.estimators_, forest.estimators_samples_, strict=True)
        if len(unseen := np.flatnonzero(np.bincount(seen, minlength=units) == 0))
    ]

    def rises_of(trial: tuple[Any, Ints, list[Ints]]) -> Floats:
        tree, unseen, shuffles = trial
        tables = np.tile(features[unseen], (count + 1, 1, 1))
        for column, shuffled in enumerate(shuffles):
            tables[column, :, column] = features[shuffled, column]
        predicted = tree.predict(tables.reshape(-1, features.shape[1])).reshape(count + 1, -1)
        errors = ((predicted - target[unseen]) ** 2).mean(axis=1)
        return errors[:-1] - errors[-1]

    rises = sum(run_tasks(rises_of, trials, threads), np.zeros(count))
    return Ranking(ranks=competition_ranks(rises / TREES), scores=rises / TREES)
