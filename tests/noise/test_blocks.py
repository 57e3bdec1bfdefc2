"""A long table is worked through in blocks, and from a sample's maximum, to the same answers."""

import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from frontrank.frontiers.stochastic import rows
from frontrank.units.technologies.sfa import Sfa
from tests.noise.worlds import farm_panel, farms

CASES = {
    "pooled": {"frontier": "pooled", "form": "translog"},
    "lasting": {},
    "exponential": {"panel": "constant", "inefficiency": "exponential"},
    "context": {"context": "slope"},
    "consensus": {"model": "consensus"},
}


@pytest.mark.parametrize("case", CASES)
def test_neither_blocks_nor_threads_change_the_answers(case, monkeypatch):
    X, y, u = farm_panel(320)
    rng = np.random.default_rng(0)
    y *= np.exp(-abs(rng.normal(0, 0.2, len(y))))
    options = {"model": "sfa", "orientation": "output", "period": "year"} | CASES[case]
    if "context" in options:
        options["context"] = pd.Series(u + rng.normal(0, 0.3, len(u)), X.index, name="slope")
    whole = fr.efficiency(X, y, **options, n_jobs=1)
    monkeypatch.setattr(rows, "BLOCK_ROWS", 301)
    monkeypatch.setattr(rows, "PILOT_ROWS", 550)
    monkeypatch.setattr(rows, "LEAST_THINNING", 2)
    one, two = (fr.efficiency(X, y, **options, n_jobs=n_jobs) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(one.table, two.table, check_exact=True)
    columns = ["score", "lower", "upper", "averaged"]
    pd.testing.assert_frame_equal(one.table[columns], whole.table[columns], rtol=1e-5)
    assert one.findings == whole.findings


def test_a_panels_rows_may_come_in_any_order():
    X, y, _ = farm_panel()
    order = np.random.default_rng(0).permutation(len(y))
    options = {"orientation": "output", "period": "year", "slacks": False}
    whole = fr.efficiency(X, y, "sfa", **options).table
    for reference in (None, (X, y)):
        mixed = fr.efficiency(X.iloc[order], y.iloc[order], "sfa", reference=reference, **options)
        np.testing.assert_allclose(mixed.table["score"], whole["score"].iloc[order], rtol=1e-6)


@pytest.mark.parametrize(("factor", "fits"), [(1e3, 4), (1 / 12, 3)])
def test_a_sample_tells_whether_an_odd_cell_needs_a_second_whole_fit(factor, fits, monkeypatch):
    X, y, _ = farms(2000, noise=0.2)
    y[7] *= factor
    calls, fitted = [], Sfa.fitted
    monkeypatch.setattr(rows, "PILOT_ROWS", 1000)
    monkeypatch.setattr(rows, "LEAST_THINNING", 2)
    monkeypatch.setattr(Sfa, "fitted", lambda *given: calls.append(given) or fitted(*given))
    result = fr.efficiency(X, y, "sfa", orientation="output")
    assert len(calls) == fits
    assert ("score_without_suspects" in result.table) == (fits == 4)
