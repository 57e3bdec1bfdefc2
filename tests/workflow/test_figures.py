"""Figures of a design with 200 cells stay legible, and fit for a journal."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from frontrank.studies.framework.charts import cells_figure, effects_figure
from frontrank.studies.framework.summary import Summary
from frontrank.studies.ranking.summary import ACCURACY
from tests.workflow.support import plan

METHODS = ["mine+quantile=0.5", "mine+quantile=0.9", "consensus", "log-regression"]
LEVELS = {
    "n": [20, 30, 50, 100, 200],
    "noise": [0, 0.05, 0.1, 0.2, 0.4],
    "irrelevant": [1, 4],
    "technology": ["cobb-douglas", "ces", "translog", "leontief"],
}


@pytest.fixture(scope="module")
def design():
    factors = pd.DataFrame(product(["sweep"], *LEVELS.values()), columns=["design", *LEVELS])
    factors.index = factors.index.astype(str)
    table = pd.DataFrame(product(factors.index, METHODS), columns=["scenario", "method"])
    accuracy, failures = np.random.default_rng(0).random(len(table)), table["method"] == METHODS[0]
    more = {"standard_error": 0.1, "replications": 10, "failures": failures}
    return table.assign(accuracy=accuracy, **more), factors


def test_each_cell_has_its_colour_and_labels_that_do_not_touch(design):
    figure = cells_figure(*design, ACCURACY)
    figure.draw_without_rendering()
    first = figure.axes[0]
    assert [axes.get_title() for axes in figure.axes[:-1]] == METHODS
    np.testing.assert_array_equal(first.images[0].get_array().ravel(), design[0]["accuracy"][::4])
    across, down = first.get_xticklabels(), first.get_yticklabels()
    assert len(across) * len(down) == 200
    boxes = [label.get_window_extent() for label in (*across, *down)]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert max(figure.get_size_inches()) < 12


def test_each_factor_has_a_panel_and_the_legend_counts_failures(design, tmp_path):
    figure = effects_figure(*design, ACCURACY)
    Summary(**vars(plan(tmp_path, only=2)), parts=[]).write_figure("effects", figure)
    ticks = {a.get_xlabel(): [tick.get_text() for tick in a.get_xticklabels()] for a in figure.axes}
    assert ticks == {name: [*map(str, levels)] for name, levels in LEVELS.items()}
    names = [text.get_text() for text in figure.legends[0].get_texts()]
    assert names == [f"{METHODS[0]} (10% failed)", *METHODS[1:]]
    width = imread(tmp_path / "ranking/summary/effects.png").shape[1]
    assert width == pytest.approx(130 * figure.get_figwidth(), abs=1)
    assert b"/Type3" not in (tmp_path / "ranking/summary/effects.pdf").read_bytes()
