"""Fit all the models of one selection."""

import numpy as np

from frontrank.core.arrays import Flags, Floats, Singles
from frontrank.core.parallel import run_tasks
from frontrank.forecast.networks import CELLS, predict
from frontrank.forecast.ranking import Importances
from frontrank.forecast.shapley import choose_coalitions, shapley_values
from frontrank.forecast.training import FOLDS, Run, train
from frontrank.forecast.trees import tree_importance
from frontrank.forecast.windows import Holdout, Training

MOST_EXPLAINED = 500  # windows, shared out among the networks of one kind


class Models:
    """The models of one training period. Seeds are drawn first, so threads change nothing."""

    def __init__(
        self, training: Training, epochs: int, rng: np.random.Generator, n_jobs: int | None
    ) -> None:
        self._training, self._epochs, self._n_jobs = training, epochs, n_jobs
        self._runs = [
            Run(kind, fold, int(rng.integers(2**63))) for fold in range(FOLDS) for kind in CELLS
        ]
        self._tree_seed = int(rng.integers(2**62))
        self._grus: dict[tuple[bool, ...], list[Singles]] = {}

    def importances(self, repetitions: int) -> Importances:
        # A first run compiles here, where the wait is not taken for the pace of the training.
        train(self._runs[0], self._training.windows[:FOLDS], self._training.labels[:FOLDS], 1)
        outcomes = run_tasks(self._explain, self._runs, self._n_jobs, "Training networks")
        by_kind: dict[str, list[tuple[Singles, Floats]]] = {kind: [] for kind in CELLS}
        for run, outcome in zip(self._runs, outcomes, strict=True):
            by_kind[run.kind].append(outcome)
        everything = (True,) * self._training.windows.shape[2]
        self._grus[everything] = [weights for weights, _ in by_kind["gru"]]
        trees = run_tasks(
            lambda repetition: tree_importance(self._training, self._tree_seed + repetition),
            range(repetitions),
            self._n_jobs,
            "Fitting XGBoost",
        )
        networks = {kind: np.array([each for _, each in fits]) for kind, fits in by_kind.items()}
        return Importances(networks, np.array(trees))

    def forecast(self, used: Flags, holdout: Holdout) -> Floats:
        """The mean forecast of one GRU a fold. Every subset starts from the same seeds.

        A feature that is left out is set to 0, which has the same effect as dropping it and leaves
        the others' first weights as they are.
        """
        subset = tuple(used.tolist())
        if subset not in self._grus:
            windows = self._training.windows * used
            self._grus[subset] = run_tasks(
                lambda run: train(run, windows, self._training.labels, self._epochs),
                [run for run in self._runs if run.kind == "gru"],
                self._n_jobs,
                "Training the forecast",
            )
        outputs = [predict("gru", each, holdout.windows * used) for each in self._grus[subset]]
        return holdout.in_target_units(np.mean(outputs, axis=0))

    def _explain(self, run: Run) -> tuple[Singles, Floats]:
        training = self._training
        weights = train(run, training.windows, training.labels, self._epochs)
        windows = training.spaced_windows(MOST_EXPLAINED)[run.fold :: FOLDS]
        coalitions = choose_coalitions(windows.shape[2], np.random.default_rng([run.seed, 1]))
        return weights, np.abs(shapley_values(run.kind, weights, windows, coalitions)).mean(axis=0)
