"""The paper's five comparators. Each ranks the series by their likeness to the target."""

import os
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from dtaidistance import dtw
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from frontrank.core.arrays import Floats, Ints, Singles
from frontrank.core.caching import cached_property
from frontrank.core.ranks import competition_ranks
from frontrank.forecast.resnet import embed, load_resnet
from frontrank.forecast.windows import Training

PIXELS, MARGIN, LINE_WIDTH = 224, 4, 2
WARP_SHARE, MOST_WARP = 0.1, 500  # how far warping may shift a period


def comparator_ranks(
    training: Training,
    methods: Sequence[str],
    resnet: str | os.PathLike[str] | None,
    n_jobs: int | None = 1,
) -> dict[str, Ints]:
    likeness = Likeness(training.levels, training.target, resnet)
    measures: dict[str, Callable[[], Floats]] = {
        "pearson": likeness.correlation,
        "image-mse": likeness.pixels,
        "dtw": likeness.warping,
        "img2vec": partial(likeness.embedding, n_jobs),
    }
    needed = measures if "ensemble" in methods else methods
    ranks = {name: competition_ranks(measures[name]()) for name in needed}
    if "ensemble" in methods:
        ranks["ensemble"] = competition_ranks(
            -np.sum(list(ranks.values()), axis=0), -ranks["pearson"]
        )
    return {name: ranks[name] for name in methods}


class Likeness:
    """How much each column of `levels` is like the target's, four ways. Larger is more alike."""

    def __init__(
        self, levels: Floats, target: int, resnet: str | os.PathLike[str] | None = None
    ) -> None:
        self._series = np.ascontiguousarray(
            ((levels - levels.min(axis=0)) / np.ptp(levels, axis=0)).T
        )
        self._target, self._resnet = target, resnet

    @cached_property
    def _scores(self) -> Floats:
        centred = self._series - self._series.mean(axis=1, keepdims=True)
        return centred / centred.std(axis=1, keepdims=True)

    @cached_property
    def _pictures(self) -> Singles:
        return np.array([draw(series) for series in self._series])

    def correlation(self) -> Floats:
        return np.abs(self._scores @ self._scores[self._target]) / self._scores.shape[1]

    def pixels(self) -> Floats:
        return -np.mean(
            (self._pictures - self._pictures[self._target]) ** 2, axis=(1, 2), dtype=float
        )

    def warping(self) -> Floats:
        band = min(int(WARP_SHARE * self._scores.shape[1]), MOST_WARP) + 1
        target = self._scores[self._target]
        distances = [
            dtw.distance_fast(each, target, window=band, use_pruning=False) for each in self._scores
        ]
        return -np.array(distances)

    def embedding(self, n_jobs: int | None = 1) -> Floats:
        vectors = embed(load_resnet(self._resnet), self._pictures, n_jobs)
        directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return directions @ directions[self._target]


def draw(series: Floats) -> Singles:
    """A series between 0 and 1 as a black line on white, whatever the user's matplotlib style."""
    renderer = RendererAgg(PIXELS, PIXELS, dpi=72)
    pen = renderer.new_gc()
    pen.set_linewidth(LINE_WIDTH)
    pen.set_snap(False)
    line = Path(np.column_stack([np.linspace(0, 1, len(series)), series]))
    line.should_simplify = False
    onto_canvas = Affine2D().scale(PIXELS - 2 * MARGIN).translate(MARGIN, MARGIN)
    renderer.draw_path(pen, line, onto_canvas)
    ink = np.asarray(renderer.buffer_rgba())[:, :, 3]
    return (1 - ink / 255).astype(np.float32)
