"""The whole selection beside another release, and the training of a GRU against PyTorch.

    python scripts/benchmarks/forecast.py PYTHON

That Python has release 0.1.0. PyTorch is not a dependency: install it, or put its folder on
PYTHONPATH, for the comparison.
"""

import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from measure import print_table, run_release, seconds

from frontrank.core.blas import one_blas_thread
from frontrank.forecast import training
from frontrank.forecast.cells import BATCH, GRU, HIDDEN_UNITS
from frontrank.forecast.networks import initial_weights, predict
from frontrank.studies.forecast.series import TARGET, planted_series

EPOCHS, WINDOW, FEATURES, BATCHES = 1000, 8, 33, 5
FITTED, HELD_OUT = BATCHES * BATCH, 36

rng = np.random.default_rng(7)
WINDOWS = rng.normal(size=(FITTED + HELD_OUT, WINDOW, FEATURES)).astype(np.float32)
LABELS = WINDOWS[:, -2, 0] + rng.normal(size=len(WINDOWS)).astype(np.float32)


def whole_selection(other, periods, features):
    """The better of two runs, since the first may compile."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "series.csv")
        planted_series(periods, features, np.random.default_rng(7)).to_csv(file)
        arguments = ["forecast-features", file, "--target", TARGET, "--jobs=1"]
        before, now = (
            min(run_release(python, arguments) for _ in range(2))
            for python in (other, sys.executable)
        )
    return f"{periods:,} rows × {features} features", *now, *before, before[0] / now[0]


@one_blas_thread()
def train_ours():
    weights = initial_weights("gru", WINDOW, FEATURES, rng)
    moments = np.zeros((2, len(weights)), np.float32)
    strengths = training.penalty_strengths("gru", FITTED)
    for epoch in range(EPOCHS):
        order = rng.permutation(FITTED).reshape(BATCHES, -1)
        training.run_epoch(
            GRU, strengths, weights, moments, epoch * BATCHES, order, WINDOWS, LABELS
        )
        np.mean((predict("gru", weights, WINDOWS[FITTED:]) - LABELS[FITTED:]) ** 2)


def train_with_torch(epochs):
    """The same network, batches and check after each epoch, but spared the penalties."""
    import torch

    torch.set_num_threads(1)
    gru = torch.nn.GRU(FEATURES, HIDDEN_UNITS, batch_first=True)
    readout = torch.nn.Linear(WINDOW * HIDDEN_UNITS, 1)
    optimiser = torch.optim.Adam([*gru.parameters(), *readout.parameters()], 1e-3, fused=True)
    windows, labels = torch.from_numpy(WINDOWS), torch.from_numpy(LABELS)

    def error(rows):
        outputs = readout(gru(windows[rows])[0].flatten(1)).squeeze(1)
        return torch.nn.functional.mse_loss(outputs, labels[rows])

    for _ in range(epochs):
        for rows in torch.randperm(FITTED).reshape(BATCHES, -1):
            optimiser.zero_grad()
            error(rows).backward()
            optimiser.step()
        with torch.no_grad():
            float(error(slice(FITTED, None)))


def main(other):
    print_table(
        ["Selection, with start-up", "CPU s", "MB", "0.1.0: CPU s", "MB", "Times as fast"],
        [whole_selection(other, *shape) for shape in [(213, 8), (273, 33), (2730, 33)]],
    )
    ours = seconds(train_ours, clock=time.process_time)
    print(f"Training a GRU for {EPOCHS:,} epochs: {ours:.2f} CPU s")
    if find_spec("torch") is None:
        print("PyTorch is not installed, so the comparison with it is skipped.")
        return
    train_with_torch(1)
    peer = seconds(lambda: train_with_torch(EPOCHS), 1, warm_up=False, clock=time.process_time)
    print(f"In PyTorch: {peer:.2f} s, or {peer / ours:.1f} times as long; the target is 2")


if __name__ == "__main__":
    main(sys.argv[1])
