"""DEA and consensus in one analysis."""

import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from tests.noise.worlds import farm_panel, farms


@pytest.mark.parametrize("model", ["dea", "consensus", "sfa"])
@pytest.mark.parametrize(("orientation", "best"), [("input", np.max), ("output", np.min)])
def test_each_unit_gets_the_best_of_the_models_own_scores(model, orientation, best):
    X, y, _ = farms(40)
    analysis = fr.analyse(X, y, "ecm", model=model, orientation=orientation)
    alone = {
        name: fr.efficiency(X, y, name, orientation=orientation).table
        for name in (model, "dea", "consensus")
    }
    shown = analysis.details["Side by side"]
    for name, table in alone.items():
        np.testing.assert_allclose(shown[name], table["score"])
        np.testing.assert_allclose(analysis.table["score" if name == model else name], shown[name])
    np.testing.assert_allclose(analysis.table["best"], best(shown[[*alone]], axis=1))
    pd.testing.assert_frame_equal(shown[["lower", "upper"]], alone["consensus"][["lower", "upper"]])


def test_the_sentence_follows_the_noise():
    def share(noise):
        findings = fr.analyse(*farms(300, noise=noise)[:2], "ecm", orientation="output").findings
        (sentence,) = (each for each in findings if "looks like noise" in each)
        return int(sentence.split()[1].rstrip("%"))

    assert share(0) < 5 < 50 < share(0.4)


def test_a_panel_has_one_moving_frontier_and_a_chart():
    X, y, _ = farm_panel()
    analysis = fr.analyse(X, y, period="year")
    expected = fr.efficiency(X, y, "consensus", period="year").table["score"]
    np.testing.assert_allclose(analysis.table["consensus"], expected)
    assert analysis.plot("Side by side").axes[0].has_data()


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (8, {}, "Too few units"),
        (30, {"measure": "sbm"}, 'measure="sbm"'),
        (30, {"super_efficiency": True}, "super-efficiency"),
        (30, {"group": pd.Series(np.arange(30) % 2)}, "each group"),
    ],
)
def test_where_consensus_has_no_meaning_the_analysis_says_why(rows, options, reason):
    analysis = fr.analyse(*farms(rows)[:2], **options)
    assert "best" not in analysis.table
    assert any("consensus" in each and reason in each for each in analysis.findings)
